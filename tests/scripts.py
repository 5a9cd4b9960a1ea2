"""Run a fit's exported script in the current folder."""

from pathlib import Path

import numpy as np

from regress_core.export.script import handover
from regress_core.tables.read import as_table


def run(package, code=None):
    Path(package.data_name).write_bytes(package.data())
    names = {}
    for part in code or [package.script]:
        exec(compile(part, "analysis.py", "exec"), names)
    return names


def assert_script_agrees(fit, frame):
    names = run(handover(fit, as_table(frame), "table.csv", None))
    predicted = fit.predict(frame)["prediction"].to_numpy()[fit.design.train]
    np.testing.assert_allclose(names["predict"](names["train"]), predicted, rtol=1e-5, atol=1e-5)
