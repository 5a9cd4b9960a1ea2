"""The charts follow the sliders."""

import pytest
from playwright.sync_api import expect

import regress_core as rc
from benchmarks.serving import served
from tests.made import mixed
from tests.pages.app import token

TABLE = mixed(300).drop(columns="w")


def moves_while_held(visitor, slider, chart, places):
    stage = visitor.chart(chart)
    plot = stage.locator(".js-plotly-plot").element_handle()
    pictures = {stage.screenshot()}
    for place in places:
        pictures.add(visitor.hold(slider, place).chart(chart).screenshot())
    visitor.release()
    assert len(pictures) == len(places) + 1
    assert plot.evaluate("plot => plot.isConnected")


def test_an_upload_goes_through_six_solvers_and_three_sliders(visit):
    visitor = (
        visit().sees("age = ").go("Data").upload(TABLE).sees("300 rows × 5 columns").go("Model")
    )
    solvers = {
        "OLS": "ols", "Ridge": "ridge", "LASSO": "lasso", "Batch descent": "bgd",
        "Stochastic descent": "sgd", "Mini-batch descent": "minibatch",
    }  # fmt: skip
    for label, solver in solvers.items():
        fit = rc.fit(TABLE, "y", solver=solver)
        visitor.pick(label).sees("y = ").sees("Reference levels: g = a")
        assert visitor.figures("RMSE") == pytest.approx(
            [fit.metrics[part]["rmse"] for part in ("train", "cv")], rel=1e-3
        )
        assert visitor.figures("g[b]")[:2] == pytest.approx(
            fit.coefficients.loc["g[b]"][:2].tolist(), rel=1e-3
        )

    moves_while_held(visitor, "Learning rate", "Loss curve", [0.3, 0.6])
    moves_while_held(visitor, "Batch size", "Loss curve", [0.05, 0.8])
    moves_while_held(visitor.pick("Ridge"), "λ", "Residuals", [0.7, 0.9])
    moves_while_held(visitor.pick("LASSO"), "λ", "LASSO path", [0.6, 0.9])

    visitor.type("λ", "0,25").go("Explore").go("Regularization")
    expect(visitor.field("λ")).to_have_value("0.25")
    assert visitor.figures("R²")[0] == pytest.approx(
        rc.fit(TABLE, "y", solver="lasso", lam=0.25).metrics["train"]["r2"], rel=1e-3
    )


def test_descent_can_be_a_cold_servers_first_request(visit):
    with served() as cold:
        visitor = visit("descent", on=cold)
        expect(visitor.chart("Loss curve").locator(".scatterlayer .js-line")).to_have_count(2)
        assert [trace["name"] for trace in visitor.traces("Loss curve")] == [
            "Exact minimum",
            "Train",
        ]
        for part in (
            visitor.slider("Learning rate"),
            visitor.slider("Batch size"),
            visitor.chart("Residuals"),
        ):
            expect(part).to_be_in_viewport(ratio=1)
        visitor.go("Data").sees("Abalone")


def test_zoom_survives_a_drag_and_the_keyboard_moves_the_slider(visit):
    visitor = visit("regularization")
    page, stage = visitor.page, visitor.chart("Residuals")
    span = lambda: stage.locator(".js-plotly-plot").evaluate("plot => [...plot.layout.xaxis.range]")  # noqa: E731
    whole, box = span(), stage.bounding_box()
    page.mouse.move(box["x"] + 150, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 140, steps=3)
    page.mouse.up()
    zoomed = span()
    assert whole[0] < zoomed[0] < zoomed[1] < whole[1]

    visitor.hold("λ", 0.8).release()
    before = float(visitor.field("λ").input_value())
    visitor.slider("λ").press("End")
    assert float(visitor.rest().field("λ").input_value()) > before
    visitor.sees("0 of 9 terms")
    assert span() == zoomed
    visitor.press("1-SE").sees("within one standard error")


def test_a_bad_value_or_a_high_rate_is_explained(visit):
    visitor = visit(f"descent?a={token(solver='bgd')}")
    before = visitor.figures("RMSE")
    assert visitor.type("Learning rate", -1).sees("must be above 0").figures("RMSE") == before
    visitor.type("Learning rate", 0.5).sees("largest stable rate for this data is 0.293")
    curve = visitor.traces("Loss curve")[1]["y"]
    assert curve[-1] > 1000 * curve[0]
    visitor.type("Steps", 3).type("Learning rate", 0.01).sees("Not converged")


@pytest.mark.parametrize(
    ("options", "slider", "chart"),
    [
        ({"solver": "elastic-net", "lam": 1}, "L1 share", "Elastic net path"),
        ({"solver": "pls", "components": 1}, "Components", "Coefficients"),
        ({"solver": "lwr", "features": ["bmi"]}, "Bandwidth", "The fit along"),
        ({"view": {"cure": "degree"}, "features": ["bmi"]}, "Polynomial degree", "The fit along"),
        ({"view": {"regularization": "geometry"}, "solver": "lasso"}, "λ", "Where the error"),
    ],
)
def test_the_other_sliders_follow_too(visit, options, slider, chart):
    visitor = visit(f"regularization?a={token('diabetes', **options)}")
    moves_while_held(visitor, slider, chart, [0.95, 0.7])


def test_made_up_data_follows_its_sliders(visit):
    visitor = visit("data").pick("Made-up data").go("Model")
    moves_while_held(visitor, "Noise", "Coefficients", [0.9, 0.0])
    truth, _, estimates = visitor.traces("Coefficients")
    assert truth["name"] == "True value"
    assert estimates["x"] == pytest.approx(truth["x"], abs=1e-4)
