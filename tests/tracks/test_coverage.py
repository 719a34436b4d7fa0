"""The audit's distance and time, and what a run says of them."""

import numpy as np
import polars as pl
import pytest

from tests.tracks.sailing import by_the_paper, clean, voyage
from wakescope.errors import InputError
from wakescope.geo.earth import KNOT_M_S
from wakescope.tracks.coverage import held_sentence, loss_warning, refuse_nothing_kept, time_sentence

TIME_S = np.arange(0, 1201, 10.0)


def test_distance_and_time_add_up_from_the_first_report_to_the_last():
    time_s = np.r_[0:1800:10, 1800:5400:180, 5400:7201:10, 9000:10_001:10].astype(float)
    audit = clean(voyage(time_s, 5 * (time_s - np.clip(time_s - 1800, 0, 3600)))).audit
    sailed = {
        reason: rest for reason, *rest in audit.filter(stage="tracks")["reason", "distance_m", "duration_s"].rows()
    }
    expected = {"read": [32_000, 10_000], "stopped": [0, 3600], "silence": [9000, 1800], "kept": [23_000, 4600]}
    assert sailed == {reason: pytest.approx(both, abs=1) for reason, both in expected.items()}
    assert held_sentence(audit) == "Tracks hold 71.9% of the 32 km sailed."
    assert "46.0% are in tracks, 36.0% in stops or berths and 18.0% in silences" in time_sentence(audit)
    assert loss_warning(audit).startswith("28.1% of the distance sailed is in no track: 28.1% in silences")


@pytest.mark.parametrize(("silence_s", "warns"), [(390, False), (420, True)])
def test_a_loss_is_told_from_two_percent(silence_s, warns):
    time_s = np.r_[0:10_001:10, 10_000 + silence_s : 20_001 : 10].astype(float)
    assert bool(loss_warning(clean(voyage(time_s, 5 * time_s)).audit)) == warns


def test_what_validation_drops_counts_as_lost():
    fast, slow = voyage(TIME_S, 42 * KNOT_M_S * TIME_S, mmsi=1), voyage(TIME_S, 14 * KNOT_M_S * TIME_S, mmsi=2)
    audit = by_the_paper(fast, slow).audit
    assert held_sentence(audit).startswith("Tracks hold 25.0%")
    assert "75.0% above the speed limit" in loss_warning(audit)
    refuse_nothing_kept(audit)


@pytest.mark.parametrize(
    ("interval_s", "knots", "settings", "cause"),
    [
        (10, 42, {"method": "paper"}, "above the speed limit"),
        (10, 50, {"max_speed_kn": 40}, "in jumps"),
        (480, 10, {"method": "paper"}, "tracks.straight_gap_s"),
        (14_400, 10, {}, "in silences"),
        (1, 0, {}, "no track and no stop"),
    ],
)
def test_a_run_that_keeps_nothing_is_an_error_that_names_the_cause(interval_s, knots, settings, cause):
    time_s = np.arange(20.0) * interval_s
    with pytest.raises(InputError, match=cause):
        refuse_nothing_kept(clean(voyage(time_s, knots * KNOT_M_S * time_s), **settings).audit)


def test_ships_that_only_lie_still_or_leave_the_area_lose_nothing():
    noise_m = np.random.default_rng(0).normal(0, 6, (2, len(TIME_S)))
    moored = clean(voyage(TIME_S, *noise_m)).audit
    refuse_nothing_kept(moored)
    assert (held_sentence(moored), loss_warning(moored)) == ("No ship was heard under way.", None)
    time_s = np.r_[TIME_S, 5000 + TIME_S]
    returning = clean(voyage(time_s, 5 * time_s, after_exit=pl.Series(time_s == 5000))).audit
    assert (returning.filter(reason="outside_area")["duration_s"].item(), loss_warning(returning)) == (3800, None)
