"""A visitor's analysis. It lives outside the widgets, and the address bar mirrors it."""

from typing import Any

import streamlit as st

from pages.ui import sources, visit
from regress_core.dashboard import link
from regress_core.dashboard.answers import answers_to
from regress_core.dashboard.link import Analysis, Source
from regress_core.dashboard.workspace import Workspace
from regress_core.datasets.samples import SAMPLES
from regress_core.datasets.synthetic import TARGET
from regress_core.model.fit import Fit
from regress_core.model.spec import Spec
from regress_core.notes import InputError, Note
from regress_core.solvers.settings import Settings
from regress_core.tables.table import Table
from regress_core.work import Stopped

PARAMETER = "a"
# A good λ for ridge means nothing to LASSO, nor batch descent's rate to stochastic descent.
PER_SOLVER = ("lam", "learning_rate", "steps", "tol", "components", "bandwidth")
DEFAULTS = {name: option.default for name, option in Settings.model_fields.items()}


def built_in(name: str) -> Analysis:
    if name == "made-up":
        return Analysis.of(source=Source.of(kind=name, name=""), spec=Spec.of(target=TARGET))
    return Analysis.of(source=Source.of(name=name), spec=Spec.of(**SAMPLES[name]))


def analysis() -> Analysis:
    return st.session_state["analysis"]


def spec() -> Spec:
    return analysis().spec


def table() -> Table:
    return sources.table_of(analysis().source)


def workspace(of: Spec | None = None) -> Workspace:
    current = analysis()
    return sources.workspace_of(current.source, (of or current.spec).preparation)


def fit() -> Fit:
    return workspace().fit(spec())


def put(**changes: Any) -> None:
    """Change the analysis without trying it first."""
    st.session_state["analysis"] = analysis().replace(**changes)


def adopt(candidate: Analysis) -> None:
    """Switch to an analysis if its design can be built. If not, say why and keep the old one."""
    try:
        sources.check_still_shared(candidate.source)
        sources.workspace_of(candidate.source, candidate.spec.preparation)
    except (InputError, Stopped) as error:
        # A shared table has no file to read again, and only gap codes can do without one.
        answerable = candidate.source.kind == "upload" or error.note.code == "design.gap_codes"
        if not (answerable and answers_to(error.note, candidate.source.reading)):
            return tell(error.note)
        st.session_state["asked"] = error.note, candidate
    else:
        st.session_state["analysis"] = candidate


def answer(candidate: Analysis, changes: dict[str, Any]) -> None:
    """Carry out a change that waited for a question about the file."""
    source = candidate.source
    adopt(candidate.replace(source=source.replace(reading=source.reading.replace(**changes))))


def start_over(fresh: Analysis) -> None:
    """Another table, with the visitor's language and projector mode kept."""
    # Trying a lesson on another sample is still the lesson, and leaving it restores their work.
    lasting = ("projector",) if fresh.source.kind == "upload" else ("projector", "lesson")
    view = {name: value for name, value in analysis().view.items() if name in lasting}
    adopt(fresh.replace(language=analysis().language, view=view | fresh.view))


def update(**changes: Any) -> None:
    try:
        changed = with_solver(changes.pop("solver", None)).replace(**changes)
    except InputError as error:
        return tell(error.note)
    adopt(analysis().replace(spec=changed))


def with_solver(solver: str | None) -> Spec:
    """The spec under another solver, which gets back the settings that it last had."""
    current = spec()
    if solver in (None, current.solver):
        return current
    earlier = st.session_state.setdefault("per_solver", {})
    earlier[analysis().source, current.solver] = {
        name: getattr(current, name) for name in PER_SOLVER
    }
    own = earlier.get((analysis().source, solver)) or {name: DEFAULTS[name] for name in PER_SOLVER}
    return current.replace(solver=solver, **own)


def chosen(name: str, options: Any, default: Any = None) -> Any:
    """A display choice, so long as it is still among `options`."""
    value = analysis().view.get(name, default)
    return value if value in options else next(iter(options), None)


def set_view(**changes: Any) -> None:
    merged = analysis().view | changes
    put(view={name: value for name, value in merged.items() if value is not None})


def tell(note: Note, tone: str = "error") -> None:
    """Queue a message for the top of the page."""
    st.session_state.setdefault("messages", []).append((note, tone))


def read_address() -> None:
    """Load the analysis from the address, on arrival, Back or Forward. At other times the address
    may lag behind the session."""
    arriving = "analysis" not in st.session_state
    if arriving:
        st.session_state["analysis"] = built_in("abalone")
    token = st.query_params.get(PARAMETER)
    if not token or not (arriving or visit.moved_through_history()):
        return
    try:
        linked = link.decode(token)
    except InputError as error:
        return tell(error.note)
    if sources.is_absent(linked.source):
        st.session_state["analysis"] = linked
    else:
        adopt(linked)


def write_address() -> None:
    token = link.encode(analysis())
    if len(token) > link.MAX_LENGTH:
        # A stale or cut link would show other numbers, so there is none; Share says why.
        token = ""
    if st.query_params.get(PARAMETER) != token:
        st.query_params[PARAMETER] = token
