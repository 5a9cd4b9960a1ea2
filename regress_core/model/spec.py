"""The whole analysis as one frozen value. Pages, links, the command and the API all build this."""

from typing import Literal

from regress_core.design.preparation import Preparation
from regress_core.solvers.settings import Settings


class Spec(Settings, Preparation):
    version: Literal[1] = 1

    @property
    def preparation(self) -> Preparation:
        """The part that decides the design: equal preparations can share one."""
        shared = {name: self.__dict__[name] for name in Preparation.model_fields}
        return Preparation.model_construct(**shared)
