"""A learning rate that is shown as the limit is itself stable."""

import numpy as np
import pandas as pd
import pytest

import regress_core as rc
from regress_core.solvers.descent.landscape import shown_limit


@pytest.mark.parametrize(
    ("limit", "shown"),
    [(1.4699, "1.46"), (2, "1.99"), (1, "0.999"), (0.29999, "0.299"), (4.567e-9, "4.56e-09"),
     (987.6, "987")],
)  # fmt: skip
def test_the_limit_is_rounded_down(limit, shown):
    # With one term and no intercept, the limit is 2 / mean(x²).
    frame = pd.DataFrame(
        {"x": np.sqrt(2 / limit) * np.array([0.2, 1.4, -1, -1]), "y": [1, 4, 0, 2]}
    )
    options = {"solver": "bgd", "scale": "none", "intercept": False, "test_size": 0}
    diverged = rc.fit(frame, "y", learning_rate=1.001 * limit, **options)
    assert diverged.status == "diverged"
    assert f"is {shown}." in str(diverged.notes[0])
    assert shown_limit(diverged.design, 4) == float(shown)
    assert rc.fit(frame, "y", learning_rate=float(shown), **options).status == "converged"
