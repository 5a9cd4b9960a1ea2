"""Try a workbook in a process of its own, before this one loads it.

The workbook library fills the whole rectangle between a sheet's corners, and copies a text that is
stored once into every cell that shows it. A tiny file can so ask for more memory than there is,
which ends the process.
"""

import os
import subprocess
import sys

from regress_core.notes import InputError
from regress_core.tables import limits

INTERPRETER_MB = 60
_TRIAL = """
import io, sys, python_calamine
raw, cap = sys.stdin.buffer.read(), int(sys.argv[1])
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (cap if most < 0 else min(most, cap), most))
book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
for place in sys.argv[2:]:
    book.get_sheet_by_index(int(place), load_merged_cells=False)
"""


def try_loading(raw: bytes, *sheets: int) -> None:
    """Open the workbook, and then the sheets at these places."""
    limit = limits.unpacked_mb()
    cap = (limit + INTERPRETER_MB) * limits.MB + 3 * len(raw)
    trial = subprocess.run(
        [sys.executable, "-P", "-c", _TRIAL, str(cap), *map(str, sheets)],
        input=raw,
        capture_output=True,
        timeout=30 + 3 * len(raw) / limits.MB,
        env={**os.environ, "RUST_BACKTRACE": "0"},
    )
    # Any other exception, status 1, will be raised again by the caller and explained.
    if trial.returncode not in (0, 1) or b"limit exceeded" in trial.stderr:
        raise InputError("read.sheet_too_big", limit=limit, variable=limits.FILE_VARIABLE)
