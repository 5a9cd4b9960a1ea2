"""OLS against exact rational arithmetic, and against NIST's problems that a formula defines."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regress_core as rc
from tests.made import numbers


def exact_least_squares(columns, target, weights=None):
    """Gauss-Jordan on the normal equations in fractions: the coefficients and diag (XᵀX)⁻¹."""
    weights = [Fraction(w) for w in weights] if weights is not None else [1] * len(target)
    size, target = len(columns), [Fraction(value) for value in target]
    rows = [
        [
            sum(w * a * b for w, a, b in zip(weights, one, other, strict=True))
            for other in [*columns, target]
        ]
        + [Fraction(i == j) for j in range(size)]
        for i, one in enumerate(columns)
    ]
    for i in range(size):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for j in set(range(size)) - {i}:
            rows[j] = [a - rows[j][i] * b for a, b in zip(rows[j], rows[i], strict=True)]
    return [float(row[size]) for row in rows], [float(rows[i][size + 1 + i]) for i in range(size)]


def powers(values, degree, lowest=0):
    return [[Fraction(value) ** power for value in values] for power in range(lowest, degree + 1)]


def fitted(frame, **options):
    return rc.fit(frame, target="y", test_size=0, **options)


def test_longley_has_its_certified_values():
    table = rc.fit(rc.sample("longley"), target="TOTEMP", test_size=0).coefficients
    certified = [
        -3482258.63459582, 15.0618722713733, -0.358191792925910e-01, -2.02022980381683,
        -1.03322686717359, -0.511041056535807e-01, 1829.15146461355,
    ]  # fmt: skip
    np.testing.assert_allclose(table["coef"], certified, rtol=1e-13)


@pytest.mark.parametrize("ratio", [Fraction(1), Fraction(1, 10)])
def test_wampler_polynomials_are_recovered(ratio):
    y = [float(sum((ratio * x) ** power for power in range(6))) for x in range(21)]
    coef = fitted(pd.DataFrame({"x": range(21), "y": y}), degree=5).coefficients["coef"]
    np.testing.assert_allclose(coef, [float(ratio**power) for power in range(6)], rtol=1e-13)


@pytest.mark.parametrize("size", [1, 1e4, 1e7])
@pytest.mark.parametrize("copies", [1, 700])
def test_residuals_far_larger_than_the_coefficients_cost_no_digits(size, copies):
    # Sixth differences are orthogonal to every quintic, so the answer stays all ones.
    wobble = np.convolve(np.random.default_rng(0).integers(-3, 4, 15), [1, -6, 15, -20, 15, -6, 1])
    x = np.arange(21.0)
    y = sum(x**power for power in range(6)) + size * wobble
    frame = pd.DataFrame({"x": np.tile(x, copies), "y": np.tile(y, copies)})
    np.testing.assert_allclose(fitted(frame, degree=5).coefficients["coef"], 1, rtol=1e-13)


@settings(max_examples=12)
@given(
    seed=st.integers(0, 999),
    degree=st.integers(1, 10),
    offset=st.sampled_from([0, -6, 2000, 1.7e9]),
    weighted=st.booleans(),
)
def test_polynomials_match_exact_arithmetic(seed, degree, offset, weighted):
    random = np.random.default_rng(seed)
    x = offset + random.uniform(-3, 3, 40)
    frame = pd.DataFrame({"x": x, "y": np.sin(x - offset) + random.normal(0, 0.01, 40)})
    weights = random.uniform(0.5, 2, 40) if weighted else None
    coef, inverse = exact_least_squares(powers(x, degree), frame["y"], weights)
    extra = {"weights": "w"} if weighted else {}
    fit = fitted(frame.assign(w=weights if weighted else 1), features=["x"], degree=degree, **extra)
    np.testing.assert_allclose(fit.coefficients["coef"], coef, rtol=1e-13)
    unit_errors = fit.coefficients["se"] / fit.inference["residual_se"]
    np.testing.assert_allclose(unit_errors, np.sqrt(inverse), rtol=1e-9)
    assert fit.metrics["train"]["rmse"] < 1


def test_powers_given_as_columns_are_ill_conditioned_but_not_redundant():
    x = np.linspace(-9, -3, 82)
    frame = pd.DataFrame({f"p{k}": x**k for k in range(1, 11)}).assign(y=np.cos(x * x))
    columns = [[Fraction(1)] * 82] + [powers(frame[f"p{k}"], 1)[1] for k in range(1, 11)]
    coef, _ = exact_least_squares(columns, frame["y"])
    np.testing.assert_allclose(fitted(frame).coefficients["coef"], coef, rtol=1e-11)


def test_a_polynomial_through_zero():
    x = np.linspace(60, 70, 30)
    frame = pd.DataFrame({"x": x, "y": np.sqrt(x)})
    coef, _ = exact_least_squares(powers(x, 4, lowest=1), frame["y"])
    np.testing.assert_allclose(
        fitted(frame, degree=4, intercept=False).coefficients["coef"], coef, rtol=1e-13
    )


@pytest.mark.parametrize("rows", [60, 6_000])
@pytest.mark.parametrize(("unit", "offset"), [(2.0**-300, 0), (2.0**300, 0), (1, 2.0**40)])
@pytest.mark.parametrize("scale", ["zscore", "none"])
def test_units_and_offsets_change_nothing(rows, unit, offset, scale):
    frame = numbers(rows).round()
    plain = fitted(frame)
    moved = fitted(frame.assign(x1=frame["x1"] * unit + offset), scale=scale)
    np.testing.assert_allclose(moved.coefficients["t"][1:], plain.coefficients["t"][1:], rtol=1e-10)
    assert moved.metrics["train"] == pytest.approx(plain.metrics["train"], rel=1e-12)


@pytest.mark.parametrize("rows", [30, 20_000])
@pytest.mark.parametrize(
    "twin",
    [
        lambda f: f["x0"] * 1.8 + 32,
        lambda f: f["x0"] - 0.1 * f["x1"],
        lambda f: f["x0"] + 1e9,
        lambda f: (f["x0"] / 7 + f["x1"] / 3).map(lambda value: float(f"{value:.15g}")),
        lambda f: 0 * f["x0"] + 5,
        lambda f: np.resize([0.1 + 0.2, 0.3], len(f)),
    ],
)
def test_a_redundant_column_is_named_and_changes_nothing(rows, twin):
    frame = numbers(rows, 3)
    fit = fitted(frame.assign(twin=twin(frame)), features=["x0", "x1", "twin", "x2"])
    coef = fit.coefficients["coef"]
    assert np.isnan(coef["twin"])
    assert "twin" in str(fit.notes[0])
    np.testing.assert_allclose(coef.drop("twin"), fitted(frame).coefficients["coef"], rtol=1e-10)


def test_a_column_that_differs_in_its_ninth_digit_is_its_own():
    frame = numbers(50, 2)
    hidden = np.random.default_rng(1).normal(size=50)
    frame = frame.assign(near=frame["x0"] + 1e-8 * hidden, y=frame["y"] + 50 * hidden)
    assert fitted(frame).coefficients["coef"]["near"] == pytest.approx(50e8, rel=0.02)


def test_an_interaction_survives_the_loss_of_its_lower_term():
    frame = numbers(80, 2).assign(twin=lambda f: 2 * f["x0"])
    fit = fitted(frame, interactions=[["twin", "x1"]])
    by_hand = fitted(frame.drop(columns="twin").assign(both=frame["twin"] * frame["x1"]))
    np.testing.assert_allclose(
        fit.coefficients["coef"].dropna(), by_hand.coefficients["coef"], rtol=1e-10
    )
