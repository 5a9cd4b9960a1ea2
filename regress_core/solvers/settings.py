"""The solvers' options. Each solver names the ones it reads; None means from the data."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from regress_core.notes import InputError
from regress_core.options import Options
from regress_core.solvers.registry import SOLVERS

MAX_STEPS = 20_000_000
MAX_FOLDS = 100
GRID_POINTS = 100


class Settings(Options):
    solver: str = "ols"
    lam: Literal["cv", "cv-1se"] | Annotated[float, Field(ge=0, le=1e150)] = "cv"
    l1_ratio: float = Field(default=0.5, ge=0, le=1)
    algorithm: Literal["auto", "lars", "cd", "ista", "fista"] = "auto"
    folds: int = Field(default=10, ge=2, le=MAX_FOLDS)
    learning_rate: float | None = Field(default=None, gt=0)
    batch_size: int | None = Field(default=None, ge=1)
    steps: int | None = Field(default=None, ge=1, le=MAX_STEPS)
    tol: float | None = Field(default=None, ge=0)
    optimizer: Literal["plain", "momentum", "adam"] = "plain"
    schedule: Literal["auto", "constant", "decay"] = "auto"
    sampling: Literal["shuffle", "replace"] = "shuffle"
    components: int | None = Field(default=None, ge=1)
    bandwidth: float | None = Field(default=None, ge=1e-100, le=1e100)
    cov: Literal["classical", "hc3"] = "classical"
    select: Literal["backward"] | None = None

    @field_validator("solver")
    @classmethod
    def _registered(cls, name: str) -> str:
        if name not in SOLVERS:
            raise InputError("fit.unknown_solver", name=name, known=list(SOLVERS))
        return name
