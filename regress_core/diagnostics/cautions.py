"""What a newcomer should hear before trusting a fit's scores."""

import numpy as np
import pandas as pd

from regress_core.design.design import Design, per_design
from regress_core.design.usable_rows import lost_to_feature_gaps
from regress_core.model.scores import evenly
from regress_core.notes import Note

LOST_SHARE, R2_DROP, RANKED_ROWS, FEWEST_RANKED = 0.1, 0.25, 300, 30


def cautions_about(design: Design, metrics: dict[str, dict[str, float]]) -> list[Note]:
    """`metrics` are those of the training rows, and then of rows that the model has not seen."""
    found = list(_cached(design))
    train, unseen = metrics.values()
    if train["r2"] - unseen["r2"] > R2_DROP:
        found.append(Note("model.caution.overfitted"))
    return found


@per_design
def _cached(design: Design) -> tuple[Note, ...]:
    return tuple(_about_the_data(design))


def _about_the_data(design: Design) -> list[Note]:
    found, rows = [], len(design.source.target)
    if lost_to_feature_gaps(design.notes) and len(design.usable) < (1 - LOST_SHARE) * rows:
        found.append(Note("model.caution.lost", count=rows - len(design.usable), total=rows))
    if len(design.features) > 1 and (twin := target_in_disguise(design)):
        found.append(Note("model.caution.twin", column=twin))
    return found


def target_in_disguise(design: Design) -> str | None:
    """A feature that ranks the rows just as the target does, as its logarithm would."""
    rows = evenly(design.train, RANKED_ROWS)
    names = [name for name in design.features if name in design.source.columns.numbers]
    if len(rows) < FEWEST_RANKED or not names or np.ptp(design.source.target[rows]) == 0:
        return None
    values = np.column_stack(
        [design.source.target[rows], *(design.source.columns.numbers[n][rows] for n in names)]
    )
    ranks = pd.DataFrame(values).rank().to_numpy()
    same = (ranks[:, 1:] == ranks[:, :1]).all(axis=0)
    return names[int(same.argmax())] if same.any() else None
