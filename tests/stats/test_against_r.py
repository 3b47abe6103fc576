"""Numbers and printouts beside those that R gave in fits.R."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reportgen.stats import anova, hypothesis
from reportgen.stats.inference.distributions import chisq_log_p, f_log_p, t_log_p


def test_summary_prints_as_r_does_after_the_call(r_fit, fit_as_r):
    summary = fit_as_r(r_fit["model"]).summary()
    assert str(summary).split("\n\n", 1)[1].split("\n") == r_fit["summary"]
    assert repr(summary) == str(summary)


def test_anova_prints_as_r_does(r_fit, fit_as_r):
    assert str(anova(fit_as_r(r_fit["model"]))).split("\n") == r_fit["anova"]


def test_comparison_prints_as_r_does(r_comparison, fit_as_r):
    assert str(anova(*map(fit_as_r, r_comparison["models"]))).split("\n") == r_comparison["anova"]


def test_estimates_and_criteria(r_fit, fit_as_r):
    fit = fit_as_r(r_fit["model"])
    table = np.transpose([fit.coef, fit.std_error, fit.statistic, fit.p_value])[list(fit.kept)]
    assert_allclose(table, r_fit["coefficients"], rtol=1e-7)
    assert_allclose(np.sqrt(np.diag(fit.covariance)), table[:, 1], rtol=1e-12)
    assert_allclose([fit.aic, fit.bic], [r_fit["aic"], r_fit["bic"]], rtol=1e-10)
    assert_allclose(fit.leverage, r_fit["leverage"], rtol=1e-8)


def test_intervals_and_predictions(r_fit, fit_as_r):
    fit = fit_as_r(r_fit["model"])
    new = fit.design.data.dropna().tail(3)
    assert_allclose(fit.confint(0.9).dropna(), r_fit["confint"], rtol=1e-6)
    assert list(fit.confint(0.9)) == ["5 %", "95 %"]
    if fit.family == "gaussian":
        for interval in "confidence", "prediction":
            assert_allclose(fit.predict(new, interval, 0.9), r_fit[interval], rtol=1e-9)
        assert_allclose(fit.predict(), fit.fitted, rtol=1e-12)
    else:
        assert_allclose(fit.predict(new, type="response"), r_fit["response"], rtol=1e-9)
        assert_allclose(fit.deviance_residuals, r_fit["deviance_residuals"], atol=1e-9)


def test_results_hold_plain_python_values(r_fit, fit_as_r):
    fit = fit_as_r(r_fit["model"])
    assert repr(json.loads(json.dumps(fit.results(), allow_nan=False))) == repr(fit.results())
    assert not [name for name, value in vars(fit).items() if isinstance(value, np.generic)]


def test_joint_hypothesis_equals_r_refitting_the_restricted_model(r_hypothesis, fit_as_r):
    test = hypothesis(fit_as_r(r_hypothesis["model"]), r_hypothesis["statement"])
    assert test.df[0] == r_hypothesis["df"]
    assert test.statistic == pytest.approx(r_hypothesis["statistic"], rel=1e-7)
    assert test.p_value == pytest.approx(r_hypothesis["p_value"], rel=1e-6, abs=0)
    assert test.rejected is (test.statistic > test.critical)
    assert repr(json.loads(json.dumps(test.results()))) == repr(test.results())
    if test.reduced:
        assert test.reduced.deviance - test.fit.deviance == pytest.approx(test.extra_ss or test.statistic)


@pytest.mark.parametrize(
    ("name", "log_p"),
    [("t", lambda t, df: t_log_p(t, df, "greater")), ("f", f_log_p), ("chisq", chisq_log_p)],
)
def test_log_tails_hold_past_underflow(name, log_p, r_tails):
    for *arguments, expected in map(dict.values, r_tails[name]):
        assert log_p(*arguments) == pytest.approx(expected, rel=1e-10, abs=1e-14), arguments
