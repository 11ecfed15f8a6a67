"""Intervals and tests: against SciPy, against scoring anew, and by their rates on random gaze."""

import numpy as np
import pytest
from scipy import stats

from surprisecli.metrics.gaze import Gaze
from surprisecli.metrics.intervals import holm
from surprisecli.metrics.scorer import score_maps
from surprisecli.metrics.summary import summarize
from tests.metrics.generated import SIZE, random_gaze, smooth_maps

TIMES = np.arange(4.0)
MAPS = smooth_maps(np.random.default_rng(0), 6, 2, 4)


def study(gazes, **options):
    scores = {
        str(n): score_maps(
            dict(zip("ab", MAPS[n], strict=True)), g, times=TIMES, others=gazes[:n] + gazes[n + 1 :]
        )
        for n, g in enumerate(gazes)
    }
    return summarize(scores, **options)


def random_study(seed, stimuli, count=40, observers=8):
    random = np.random.default_rng(seed)
    return [random_gaze(random, count, observers=observers, seconds=4) for _ in range(stimuli)]


def test_over_stimuli_the_tests_are_students():
    """Source: scipy.stats.ttest_1samp and ttest_rel on the scores of each stimulus."""
    result = study(random_study(0, 6))
    a, b = ([s["models"][m]["auc"]["value"] for s in result["stimuli"]] for m in "ab")
    found = result["models"]["a"]["auc"]
    assert result["settings"]["resample"] == "stimuli"
    assert found["value"] == pytest.approx(np.mean(a))
    interval = stats.ttest_1samp(a, 0.5).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(interval, abs=1e-5)
    assert found["p"] == pytest.approx(
        stats.ttest_1samp(a, 0.5, alternative="greater")[1], abs=1e-4
    )
    (pair,) = (row for row in result["comparisons"] if row["metric"] == "auc")
    paired = stats.ttest_rel(a, b)
    assert (pair["t"], pair["p"], pair["df"]) == pytest.approx((*paired, 5), abs=1e-4)
    assert (pair["low"], pair["high"]) == pytest.approx(paired.confidence_interval(), abs=1e-5)


def test_resampling_observers_equals_scoring_anew_without_each():
    """Source: the jackknife's formula. One observer saw two stimuli, and one of them alone."""
    gazes = [*random_study(0, 1, observers=5), *random_study(1, 1, observers=3)]
    gazes += random_study(2, 1, observers=1)
    found = study(gazes, resample="observers")["models"]["b"]["nss"]
    without = [
        study([g[g.observer != o] for g in gazes if (g.observer != o).any()])["models"]["b"]["nss"]
        for o in range(5)
    ]
    error = np.sqrt(4 * np.var([nss["value"] for nss in without]))
    assert found["high"] - found["value"] == pytest.approx(stats.t.ppf(0.975, 4) * error, abs=1e-5)


def test_an_observers_result_is_that_of_their_gaze_alone():
    gazes = random_study(0, 3, observers=4)
    found = study(gazes)["observers"][2]
    alone = study([gaze[gaze.observer == 2] for gaze in gazes])
    assert (found["name"], found["n_saccades"], found["n_stimuli"]) == ("2", 30, 3)
    assert found["models"]["a"]["nss"] == pytest.approx(alone["models"]["a"]["nss"], abs=1e-5)


@pytest.mark.parametrize(
    ("stimuli", "observers", "unit"),
    [(1, 8, "observers"), (1, 1, "parts of the recording"), (2, 8, "observers"), (5, 8, "stimuli")],
)
def test_random_gaze_scores_chance_with_95_percent_coverage(stimuli, observers, unit):
    """Of 200 trials at 95%, fewer than 90% or over 99% cover with a probability under 1 in 400."""
    results = [study(random_study(seed, stimuli, 40, observers)) for seed in range(100)]
    assert results[0]["settings"]["resample"] == unit
    for name, chance in {"kl": 0, "auc": 0.5, "sauc": 0.5, "nss": 0}.items():
        trials = [model[name] for result in results for model in result["models"].values()]
        coverage = np.mean([trial["low"] <= chance <= trial["high"] for trial in trials])
        assert 0.9 <= coverage <= (1 if name == "kl" else 0.99)
        assert np.mean([trial["value"] for trial in trials]) == pytest.approx(chance, abs=0.04)
        assert np.mean([trial["p"] < 0.05 for trial in trials]) <= 0.1


def test_kl_on_few_saccades_is_biased_until_corrected():
    """Source: between two samples of n in 10 bins, KL is about 9/n by the chi-squared limit."""
    results = [study(random_study(seed, 1, count=100)) for seed in range(30)]
    assert 0.05 < np.mean([result["histograms"]["a"]["kl"] for result in results]) < 0.1
    assert np.mean([result["models"]["a"]["kl"]["value"] for result in results]) < 0.02


def test_samples_that_repeat_a_look_do_not_pass_for_evidence():
    def held(seed):
        looks = random_study(seed, 1, count=60)[0][np.arange(600) // 10]
        return Gaze(looks.x, looks.y, SIZE, time=looks.time, observer=looks.observer, samples=True)

    trials = [study([held(seed)])["models"]["a"]["kl"] for seed in range(30)]
    assert np.mean([trial["value"] for trial in trials]) < 0.1
    assert np.mean([trial["low"] == 0 for trial in trials]) >= 0.9


def test_a_lone_observer_has_intervals_though_most_gaze_is_past_the_end():
    gaze = random_study(0, 1, count=400, observers=1)[0]
    gaze.time = np.sort(gaze.time) * 20
    found = study([gaze])["models"]["a"]["auc"]
    assert found["df"] == 9
    assert found["low"] < found["value"] < found["high"]


def test_one_point_has_scores_but_no_interval():
    found = study([Gaze([5], 5, SIZE, time=1)])["models"]["a"]
    assert 0 <= found["auc"]["value"] <= 1
    assert found["auc"]["low"] is found["auc"]["p"] is found["sauc"]["value"] is None


def test_holm():
    """Source: by hand; the sorted values times 4, 3, 2 and 1, never falling."""
    found = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    np.testing.assert_allclose(found, [0.03, 0.06, np.nan, 0.06, 0.02])
