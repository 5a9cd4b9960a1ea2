"""One HTML file that holds a whole analysis, opens offline and prints well."""

from importlib import resources
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup

from regress_core.diagnostics.checks import checks_of
from regress_core.diagnostics.influence import influence_of
from regress_core.figures import descent, diagnostics, paths
from regress_core.figures.chart import Chart, to_json
from regress_core.figures.coefficients import coefficient_chart
from regress_core.model import wording
from regress_core.model.fit import Fit
from regress_core.model.sentences import sentences
from regress_core.model.tuning import validation_of
from regress_core.solvers.solver import solver_named
from regress_core.studies.path import path_of
from regress_core.text import language, number, say, show

READINGS = 15


def report_html(fit: Fit, source: str) -> str:
    design, checks, residual_charts = fit.design, [], []
    if fit.solution.model:
        influence = influence_of(fit)
        checks, residual_charts = checks_of(fit, influence), diagnostics.overview(fit, influence)
    model_charts = _model_charts(fit)
    figures = to_json([chart.figure() for chart in (*model_charts, *residual_charts)])
    metrics = {say(f"term.part.{name}"): part for name, part in fit.metrics.items() if part}
    plotly = resources.files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8")
    table = fit.coefficients
    strongest = table["scaled_coef"].abs().nlargest(READINGS).index
    return _template().render(
        language=language.get(),
        fit=fit,
        source=source,
        title=wording.title(fit),
        equation=wording.equation(fit, most=12),
        columns=design.source.table.to_dict()["columns"],
        choices=_choices(fit),
        rows=wording.rows_used(design),
        data_notes=[*fit.offered.reading_notes, *design.notes],
        references=[
            f"{name} = {level}" for name, level in wording.reference_levels(design).items()
        ],
        metrics=pd.DataFrame(metrics).T,
        coefficients=None if np.isnan(fit.solution.coef).all() else table[table["coef"] != 0],
        zeros=int((table["coef"] == 0).sum()),
        sentences={term: text for term, text in sentences(fit).items() if term in strongest},
        checks=checks,
        model_charts=model_charts,
        residual_charts=residual_charts,
        # With no "<" in it, nothing in the JSON can end its script element.
        figures=Markup(figures.replace("<", "\\u003c")),
        plotly=Markup(plotly),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals["say"] = say
    environment.filters["number"] = number
    return environment.get_template("report.html")


def _choices(fit: Fit) -> dict[str, str]:
    """Everything needed to fit it again, as the API spells it."""
    always = {name: getattr(fit.spec, name) for name in ("test_size", "seed", "scale", "missing")}
    chosen: dict[str, Any] = always | fit.offered.preparation.to_dict() | fit.settings
    for name in ("target", "features", "reference", "version"):
        chosen.pop(name, None)
    return {
        say(f"term.option.{name}"): _spelt(value)
        for name, value in chosen.items()
        if value is not None
    }


def _spelt(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(map(_spelt, value.values()))
    if isinstance(value, list | tuple):
        return "; ".join(" × ".join(one) if isinstance(one, list) else _spelt(one) for one in value)
    return f"{value:.6g}" if isinstance(value, float) else show(str(value))


def _model_charts(fit: Fit) -> list[Chart]:
    slopes, charts = fit.solution.scaled_coef[int(fit.spec.intercept) :], []
    if not np.isnan(slopes).all():
        charts.append(coefficient_chart(fit))
    if history := fit.solution.history:
        charts.append(descent.loss_chart(fit.design, history))
    if (hyperparameter := solver_named(fit.spec.solver).hyperparameter) and len(slopes):
        at = fit.settings[hyperparameter.name]
        if hyperparameter.path:
            charts.append(paths.path_chart(path_of(fit.design, fit.spec, None, True), at, slopes))
        charts.append(
            paths.validation_chart(hyperparameter.name, validation_of(fit.design, fit.spec), at)
        )
    return charts
