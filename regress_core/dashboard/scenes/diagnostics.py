"""The Diagnostics page's scenes."""

from collections.abc import Sequence

from regress_core.dashboard.scenes.scene import PanelBlock, Scene, text
from regress_core.diagnostics.checks import checks_of
from regress_core.diagnostics.influence import influence_of
from regress_core.figures import diagnostics
from regress_core.model.fit import Fit
from regress_core.text import say

TONES = {"fine": "good", "unclear": "plain-tone", "problem": "warning"}


def overview_scene(fit: Fit, _: Sequence[object]) -> Scene:
    influence = influence_of(fit)
    cards = [
        {"title": check.title, "verdict": say(f"check.verdict.{check.verdict}"),
         "tone": TONES[check.verdict], "figure": check.figure, "advice": check.advice}
        for check in checks_of(fit, influence)
    ]  # fmt: skip
    verdicts: PanelBlock = {"kind": "cards", "items": cards} if cards else text(say("check.none"))
    return Scene(diagnostics.overview(fit, influence), above=[verdicts], arrangement="thirds")


def features_scene(fit: Fit, features: Sequence[str]) -> Scene:
    return Scene([diagnostics.feature_chart(fit, name) for name in features], arrangement="thirds")


def added_scene(fit: Fit, terms: Sequence[str]) -> Scene:
    estimated = fit.ols.fitted.working.blueprint.names if fit.ols else []
    charts = [diagnostics.added_variable_chart(fit, estimated.index(term)) for term in terms]
    return Scene(charts, above=[text(say("diagnostics.added"))], arrangement="thirds")
