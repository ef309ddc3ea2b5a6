import numpy as np
import pytest

import epihorizon as eh
from epihorizon.core.simulation import markov, network
from epihorizon.core.simulation.simulated import Scenario


@pytest.mark.parametrize(("r0", "days", "first"), [(1.5, 7, 2), (2.5, 3, 1), (8, 1, 1)])
def test_sir_agrees_with_theory(r0, days, first):
    theory = eh.simulate_sir(r0=r0, infectious_days=days, first_cases=first, runs=8_000).theory.iloc[0]
    assert theory["died_out"] == pytest.approx(r0**-first, abs=0.02)
    assert theory["final_share"] == pytest.approx(1 - np.exp(-r0 * theory["final_share"]), abs=0.003)
    assert theory["final_share"] == pytest.approx(theory["final_share_theory"], abs=0.005)


def test_outbreaks_that_are_still_growing_have_not_died_out():
    theory = eh.simulate_sir(infectious_days=60).theory.iloc[0]
    assert theory["died_out"] == pytest.approx(1.5**-2, abs=0.04) and theory["still_running"] > 0.5


def test_reporting_thins_the_cases():
    totals = [eh.simulate_sir(reporting=share, runs=200).course["example"].sum() for share in (1, 0.1)]
    assert totals[1] / totals[0] == pytest.approx(0.1, rel=0.1)


def test_the_sir_reference_stands_above_chance():
    reference = eh.analyse("length", "measles", location="Texas", sir=True, lengths=[16, 52]).sir
    assert (reference["windows"] > 19_000).all() and (reference["median"] > reference["chance"] + 0.2).all()


def test_the_threshold_formula_for_fixed_groups():
    drawn = network.Network.draw(1_000, 0, np.random.default_rng(0))
    assert drawn.activity.mean() == pytest.approx(0.01)
    assert drawn.threshold == pytest.approx(2 / (0.2 + np.sqrt(0.2**2 + 4 * 16 * drawn.activity.var())))


@pytest.mark.parametrize("variation", network.CONTACTS.values())
def test_the_simulated_threshold_is_within_a_tenth_of_the_formula(variation):
    draws = np.random.default_rng(0)
    drawn = [network.Network.draw(1_000, variation, draws) for _ in range(4)]
    assert np.mean([one.simulated_threshold(100_000, draws) / one.threshold for one in drawn]) == pytest.approx(
        1, abs=0.1
    )


def test_network_epidemics_grow_predictable_above_the_threshold():
    result = eh.simulate_network(runs=4)
    above = result.boxes.groupby("multiple")["above_chance"].mean()
    assert abs(above[0.5]) < 0.01 and above[2] > 0.05
    assert result.runs["transmission"].max() == 1 and result.boxes.query("multiple == 4")["capped"].min() == 1


def test_chains_follow_the_transitions_and_restart_at_a_dead_end():
    draws = np.random.default_rng(0)
    assert (
        markov.chain_histograms(np.array([0, 1, 2] * 30, np.uint16), 6, 5, draws).tolist()
        == [[30, 30, 30, 0, 0, 0]] * 5
    )
    broken = markov.chain_histograms(np.array([0, 1, 6] * 500, np.uint16), 6, 200, draws)
    assert broken.mean(axis=0)[:2] == pytest.approx([333, 667], abs=5)


def test_measles_chains_match_the_prototype():
    places = eh.markov_surrogates("measles")
    assert (places["synthetic"] - places["observed"]).mean() == pytest.approx(-0.003, abs=0.003)


def test_a_scenario_opens_by_its_name():
    scenario = Scenario(coverage=0.5, year=1990)
    assert Scenario.named(scenario.name) == scenario
    frame = eh.load(scenario.name)
    assert frame.equals(eh.simulate_vaccination(coverage=0.5, year=1990)) and "not real" in frame.attrs["source"]
