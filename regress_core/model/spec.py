"""The whole analysis as one frozen value. Pages, links, the command and the API all build this."""

from typing import Any

from regress_core.design.preparation import Preparation
from regress_core.solvers.settings import Settings


class Spec(Settings, Preparation):
    @property
    def preparation(self) -> Preparation:
        """The part that decides the design: equal preparations can share one."""
        shared = {name: self.__dict__[name] for name in Preparation.model_fields}
        return Preparation.model_construct(**shared)


def from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Stored specs leave their defaults out, so those that have changed are written in."""
    spec = {"test_size": 0.2, "category_gaps": "level", **stored}
    # Version 1 left out a column of ones, and always chose a bandwidth from a sample.
    lacks_ones = spec.get("intercept") is False and spec.get("features") is None
    sampled = spec.get("solver") == "lwr" and spec.get("bandwidth") is None
    return spec | {"version": 1 if lacks_ones or sampled else 2}
