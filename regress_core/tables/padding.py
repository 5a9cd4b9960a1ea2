"""Find codes such as 007 or 0x7, whose spelling would be lost in a whole number."""

from typing import Any

import numpy as np

from regress_core.tables.cells import first_bytes
from regress_core.tables.sweep import each_block


def padded_cell(cells: Any) -> str | None:
    """The first such code among strings."""
    padded = first_bytes(cells, shortest=2) == ord("0")
    return cells[int(padded.argmax())].as_py() if padded.any() else None


def has_padding(text: memoryview, delimiter: str) -> bool:
    """Whether any cell of a text may be one. For many columns, this is quicker than strings."""
    gap = ord(delimiter)

    def padded(block: Any) -> bool:
        before, zero, after = block[:-2], block[1:-1], block[2:]
        # One allocation, since the system takes back two of this size as soon as they are freed.
        found, test = np.empty((2, len(zero)), bool)
        np.less_equal(before, ord(","), found)  # Line ends, blanks, quotes and commas.
        if gap > ord(","):
            found |= np.equal(before, gap, test)
            found &= np.not_equal(after, gap, test)
        found &= np.equal(zero, ord("0"), test)
        found &= np.greater_equal(after, ord("0"), test)
        if not found.any():
            return False
        following = block.take(np.flatnonzero(found) + 3, mode="clip")
        return bool(following.tobytes().translate(None, in_dates))

    in_dates = b"-./:".replace(delimiter.encode(), b"")  # As in 01/02/2024 and 07:30.
    return any(each_block(padded, text))
