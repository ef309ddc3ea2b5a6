"""The statistical models between diseases. statsmodels is slow to import, so it is imported on use."""

import warnings

import numpy as np
import pandas as pd

from .definition import Tables

_FEWEST_DISEASES = 3  # for random slopes


def differences(means: pd.DataFrame, column: str) -> Tables:
    """ANOVA by disease, then place, and Tukey's test. One row a place, as overlapping windows are not independent."""
    spare = len(means) - means["data"].nunique()
    if means["data"].nunique() < 2 or spare < 2:
        return {}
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
    return {"anova": anova, "tukey": pd.DataFrame(pairs)}


def rescaling(whole: pd.DataFrame) -> Tables:
    """log H against log(reported periods / R0), with a random intercept and slope for each disease."""
    if whole.empty:
        return {}
    usable = whole[whole["r0"].notna() & (whole["predictability"] < 1)]
    points = usable[["data", "location", "selected_d"]].assign(
        log_length=np.log(usable["reported"] / usable["r0"]), log_entropy=np.log(1 - usable["predictability"])
    )
    diseases = points["data"].nunique()
    if diseases < _FEWEST_DISEASES or len(points) < 4 * diseases:
        return {"rescaled": points}
    from statsmodels.formula.api import mixedlm

    with warnings.catch_warnings(action="ignore"):  # convergence is reported in the table
        try:
            fit = mixedlm("log_entropy ~ log_length", points, groups="data", re_formula="~log_length").fit()
            effects = pd.DataFrame(fit.random_effects).T.set_axis(["intercept", "slope"], axis=1)
        except (np.linalg.LinAlgError, ValueError):
            return {"rescaled": points}
    slopes = (effects + fit.fe_params.to_numpy()).assign(median_d=points.groupby("data")["selected_d"].median())
    model = {"intercept": fit.fe_params.iloc[0], "slope": fit.fe_params.iloc[1], "slope_error": fit.bse_fe.iloc[1]}
    varied = slopes["median_d"].nunique() > 1
    model |= {
        "converged": fit.converged,
        "explained_by_d": slopes["slope"].corr(slopes["median_d"]) ** 2 if varied else np.nan,
    }
    return {"rescaled": points, "slopes": slopes.reset_index(names="data"), "model": pd.DataFrame([model])}
