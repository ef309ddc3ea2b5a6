"""The study's figures, against values from R's pdc on the same files."""

import numpy as np
import pandas as pd
import pytest

import epihorizon as eh
from epihorizon.core.analyses.diseases.models import fit_rescaled

# Fig. 2a at three lengths; Fig. 3a's median, the same shuffled, and its median d.
PUBLISHED = {
    "Chlamydia": (0.33, 0.18, 0.05, 0.16, 0.14, 4),
    "Dengue": (0.14, 0.10, 0.06, 0.04, 0.02, 6),
    "Gonorrhea": (0.39, 0.19, 0.05, 0.69, 0.68, 5),
    "Hepatitis A": (0.45, 0.20, 0.06, 0.48, 0.47, 6),
    "Influenza": (0.40, 0.20, 0.08, 0.33, 0.29, 5),
    "Measles cases": (0.36, 0.16, 0.09, 0.31, 0.28, 6),
    "Mumps": (0.63, 0.23, 0.06, 0.59, 0.56, 5),
    "Polio": (0.44, 0.30, 0.29, 0.37, 0.26, 5),
    "Whooping cough": (0.59, 0.20, 0.06, 0.60, 0.56, 6),
}
DEFAULT = {
    "Dengue": [0.45, 0.23, 0.12, 0.04, 0.06, 0.02],
    "Gonorrhea": [0.24, 0.24, 0.06, 0.05, 0.03, 0.03],
    "Influenza": [0.42, 0.24, 0.12, 0.05, 0.08, 0.02],
    "Measles cases": [0.45, 0.24, 0.15, 0.05, 0.10, 0.02],
}


@pytest.fixture(scope="module")
def study(mirror):
    return eh.analyse("study")


@pytest.fixture(scope="module")
def values(study):
    return study.comparison.set_index("quantity")


def test_fig_1(values):
    found = values.loc[["Mean entropy of one-year windows", "Lowest entropy", "Highest entropy"], "published"]
    assert found.tolist() == pytest.approx([0.94, 0.86, 0.99], abs=0.03)


@pytest.mark.parametrize("disease", PUBLISHED)
def test_figs_2a_and_3a(values, disease):
    found = [values.loc[f"{disease}, {weeks} weeks", "published"] for weeks in ("14–18", "48–52", "90–100")]
    found += [
        *values.loc[f"{disease}, median", ["published", "published_chance"]],
        values.loc[f"{disease}, median d", "published"],
    ]
    assert found == pytest.approx(PUBLISHED[disease], abs=0.03)


def test_fig_3a_follows_the_share_reported(study):
    whole = study.table("fig3-published-whole")
    for dataset in study.datasets:
        rows = whole[whole["data"] == dataset.title].set_index("location")
        spans = dataset.table[rows.index].apply(
            lambda place: len(place[place.first_valid_index() : place.last_valid_index()])
        )
        if len(rows) > 1:
            correlation = rows["predictability"].corr(rows["reported"] / spans)
            assert correlation == pytest.approx(-0.72, abs=0.03) if dataset.title == "Polio" else correlation <= -0.96


def test_fig_4(study):
    assert study.table("fig4b-published-boxes")["median"].tolist() == pytest.approx([0.035, 0.087, 0.069], abs=0.01)
    for method in ("published", "default"):
        entropy = study.table(f"fig4a-{method}-windows").set_index("period")["entropy"]
        assert entropy["1983"].mean() > entropy["1963"].mean()


@pytest.mark.parametrize("disease", DEFAULT)
def test_default_method(study, disease):
    curve = study.table("fig2-default-curve").set_index(["data", "length"]).loc[disease]
    found = curve.loc[[16, 52, 104], ["predictability", "chance"]].to_numpy().ravel()
    assert found == pytest.approx(DEFAULT[disease], abs=0.02)


def test_models_between_diseases(study):
    assert study.table("fig3-published-anova").set_index("term").loc["disease", "df"] == 8
    assert len(study.table("fig3-published-tukey")) == 36
    assert study.table("fig3-published-model")["slope"][0] == pytest.approx(0.74, abs=0.02)
    assert study.table("fig3-default-model")["log_likelihood"][0] >= 250.1


def test_the_mixed_model_recovers_a_known_slope():
    draws = np.random.default_rng(0)
    disease = np.repeat(np.arange(12), 40)
    log_length = draws.uniform(3, 8, len(disease))
    slopes = 0.6 + np.linspace(-0.1, 0.1, 12)
    log_entropy = (
        draws.normal(-4, 0.3, 12)[disease] + slopes[disease] * log_length + draws.normal(0, 0.05, len(disease))
    )
    points = pd.DataFrame({"data": disease, "log_length": log_length, "log_entropy": log_entropy, "selected_d": 3})
    model, by_disease = fit_rescaled(points)
    assert model.slope == pytest.approx(0.6, abs=0.01)
    assert by_disease["slope"].tolist() == pytest.approx(slopes, abs=0.02)


def test_the_study_goes_on_without_measles(mirror):
    result = eh.analyse("study", ["study-dengue", "study-polio"])
    assert (
        "Figs. 1 and 4 are about measles" in " ".join(result.findings)
        and "Fig. 2a" in eh.figure(result).layout.title.text
    )


@pytest.mark.parametrize("part", ["main", "supplement", "networks"])
def test_the_built_in_data_alone_give_figures(part):
    result = eh.analyse("study", "measles", part=part)
    assert part == "networks" or "epihorizon fetch" in result.findings[-1]
    assert "as published" in eh.figure(result).layout.title.text
