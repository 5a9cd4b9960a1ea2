"""The solvers' options. Each solver names the ones it reads; None asks for a value from the data."""

from typing import Annotated, Literal

from pydantic import Field

from regress_core.options import Options

MAX_STEPS = 20_000_000
MAX_FOLDS = 100


class Settings(Options):
    lam: Literal["cv", "cv-1se"] | Annotated[float, Field(ge=0)] = "cv"
    l1_ratio: float = Field(0.5, ge=0, le=1)
    algorithm: Literal["auto", "lars", "cd", "ista", "fista"] = "auto"
    folds: int = Field(10, ge=2, le=MAX_FOLDS)
    learning_rate: float | None = Field(None, gt=0)
    batch_size: int | None = Field(None, ge=1)
    steps: int | None = Field(None, ge=1, le=MAX_STEPS)
    tol: float | None = Field(None, ge=0)
    optimizer: Literal["plain", "momentum", "adam"] = "plain"
    schedule: Literal["auto", "constant", "decay"] = "auto"
    sampling: Literal["shuffle", "replace"] = "shuffle"
    components: int | None = Field(None, ge=1)
    bandwidth: float | None = Field(None, gt=0)
    cov: Literal["classical", "hc3"] = "classical"
    select: Literal["backward"] | None = None
