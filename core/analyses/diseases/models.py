"""The study's statistical models between diseases. statsmodels is slow to import, so it is imported on use."""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd

from ...inference.estimates import t_test
from ...inference.significance import verdict
from .result import MixedModel

_NORMAL_MARGIN = 1.96
_FEWEST_DISEASES = 3  # for random slopes
# With so few diseases the likelihood is flat, and any one optimiser may stop short.
_OPTIMISERS = ("lbfgs", "powell", "nm")


def differences(means: pd.DataFrame, column: str) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
    """ANOVA by disease, then place, and Tukey's test. One row a place, as overlapping windows are not independent."""
    spare = len(means) - means["data"].nunique()
    if means["data"].nunique() < 2 or spare < 2:
        return None, None
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm
    from statsmodels.stats.multicomp import pairwise_tukeyhsd

    terms = {"disease": "C(data)"}
    if spare > means["location"].nunique():
        terms["place"] = "C(data) + C(location)"
    # Nested fits, because a disease seen in one place alone leaves the design short of full rank.
    with warnings.catch_warnings(action="ignore"):
        nested = anova_lm(*(ols(f"{column} ~ {formula}", means).fit() for formula in ["1", *terms.values()]))[1:]
    columns = {"df_diff": "df", "ss_diff": "sum_of_squares", "F": "f", "Pr(>F)": "p_value"}
    anova = nested[list(columns)].rename(columns=columns).set_axis(pd.Index(terms, name="term")).reset_index()
    tukey = pairwise_tukeyhsd(means[column].to_numpy(), means["data"].to_numpy(object))
    first, second = (tukey.groupsunique[side] for side in np.triu_indices(len(tukey.groupsunique), 1))
    pairs = {"first": first, "second": second, "difference": tukey.meandiffs, "p_value": tukey.pvalues}
    return anova, pd.DataFrame(pairs)


def rescaled(whole: pd.DataFrame) -> pd.DataFrame:
    """log H against log(reported periods / R0), for the series that have both."""
    usable = whole[whole["r0"].notna() & (whole["predictability"] < 1)]
    numbers = usable[["reported", "r0", "predictability", "chance"]].astype(float)
    return usable[["data", "location", "selected_d"]].assign(
        log_length=np.log(numbers["reported"] / numbers["r0"]),
        log_entropy=np.log(1 - numbers["predictability"]),
        log_entropy_shuffled=np.log(1 - numbers["chance"].clip(upper=0.999)),
    )


def fit_rescaled(points: pd.DataFrame) -> tuple[MixedModel | None, pd.DataFrame | None]:
    """The common line, and each disease's own, from a model with a random intercept and slope."""
    diseases = points["data"].nunique()
    if diseases < _FEWEST_DISEASES or len(points) < 4 * diseases:
        return None, None
    from statsmodels.formula.api import mixedlm

    model = mixedlm("log_entropy ~ log_length", points, groups="data", re_formula="~log_length")
    fits = []
    with warnings.catch_warnings(action="ignore"):  # convergence is reported in the record
        for optimiser in _OPTIMISERS:
            with suppress(np.linalg.LinAlgError, ValueError):
                fit = model.fit(method=optimiser, maxiter=1_000)
                if np.isfinite(fit.llf):
                    fits.append((fit, pd.DataFrame(fit.random_effects).T.set_axis(["intercept", "slope"], axis=1)))
        if not fits:
            return None, None
        best, effects = max(fits, key=lambda fitted: fitted[0].llf)
        slope_error = best.bse_fe.iloc[1]
    slopes = (effects + best.fe_params.to_numpy()).assign(median_d=points.groupby("data")["selected_d"].median())
    slope = best.fe_params.iloc[1]
    varied = slopes["median_d"].nunique() > 1
    record = MixedModel(
        intercept=best.fe_params.iloc[0],
        slope=slope,
        slope_error=slope_error,
        slope_margin=_NORMAL_MARGIN * slope_error,
        slope_verdict=verdict(slope - 1, float(t_test(slope - 1, slope_error, np.inf))),
        log_likelihood=best.llf,
        converged=bool(best.converged),
        explained_by_d=slopes["slope"].corr(slopes["median_d"]) ** 2 if varied else np.nan,
    )
    return record, slopes.reset_index(names="data")
