import regress_core as rc
from regress_core.dashboard.cache import bytes_held
from tests.made import numbers


def test_measuring_a_fit_does_not_cross_validate_it():
    fit = rc.fit(numbers(), "y")
    assert fit.metrics["train"]["rmse"] > 0
    assert bytes_held(fit) > fit.on_train.predicted.nbytes
    assert not fit.is_cross_validated
