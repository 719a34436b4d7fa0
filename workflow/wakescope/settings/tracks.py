"""Cleaning, splitting and smoothing."""

from typing import Any, Literal, Self

from pydantic import model_validator

from wakescope.settings.base import Group, lower_keys, setting

# What `method: paper` puts in the place of each measured value.
PAPER: dict[str, Any] = {
    "max_speed_kn": 40.0,
    "stamp_resolution_s": 1.0,
    "turning_gap_s": 120.0,
    "straight_gap_s": 300.0,
    "stop_radius_m": 100.0,
    "stop_duration_s": 300.0,
    "slow_speed_kn": 0.3,
    "slow_duration_s": 3600.0,
    "stop_gap_s": 900.0,
    "min_reports": 10,
    "step_s": 5,
}
STOP_RULES = ("stop_radius_m", "stop_duration_s", "slow_speed_kn", "slow_duration_s")


def measured(name: str, description: str, **limits: Any) -> Any:
    return setting(None, f"{description} The paper's value is {PAPER[name]:g}.", **limits)


class TrackSettings(Group):
    method: Literal["timeline", "paper"] = setting(
        "timeline", "`timeline` follows each ship's reporting interval. `paper` has the fixed rules of the first paper."
    )
    max_speed_kn: float | None = measured(
        "max_speed_kn",
        "A fix that a ship could reach only faster than this is a jump. Omitted: 40, or more for a fast craft.",
        gt=0,
    )
    stamp_resolution_s: float | None = measured(
        "stamp_resolution_s",
        "How coarse the time stamps are; added to each interval in the test for jumps. Omitted: found for each ship.",
        ge=0,
    )
    spike_m: float = setting(200.0, "A single fix this far from both its neighbours may be a jump at any speed.", gt=0)
    spike_speed_ratio: float = setting(
        3.0, "It is one if going there and back takes this many times the ship's speed before and after.", gt=1
    )
    turning_gap_s: float | None = measured(
        "turning_gap_s",
        "A longer silence splits a track if the ship turned meanwhile. Omitted: by the ship's reporting interval.",
        gt=0,
    )
    straight_gap_s: float | None = measured(
        "straight_gap_s", "A longer silence always splits a track. Omitted: by the ship's reporting interval.", gt=0
    )
    turn_deg: float = setting(20.0, "A greater change of course across a silence is a turn.", ge=0, le=180)
    course_baseline_m: float = setting(
        50.0, "Where no COG is broadcast, the course beside a silence is measured over this distance.", gt=0
    )
    stop_radius_m: float | None = measured(
        "stop_radius_m",
        "A ship has stopped if it stays this near for `stop_duration_s`. Giving this or one of the next three puts the "
        "paper's two stop rules in the place of the timeline's.",
        ge=0,
    )
    stop_duration_s: float | None = measured("stop_duration_s", "The shortest stop within `stop_radius_m`.", gt=0)
    slow_speed_kn: float | None = measured(
        "slow_speed_kn", "A ship has also stopped if it is slower than this for `slow_duration_s`.", ge=0
    )
    slow_duration_s: float | None = measured("slow_duration_s", "The shortest stop below `slow_speed_kn`.", gt=0)
    stop_gap_s: float | None = measured(
        "stop_gap_s",
        "A stop lasts through a silence this long. Omitted: three hours, if the ship is found where it was.",
        gt=0,
    )
    min_reports: int | None = measured(
        "min_reports", "A track with fewer reports is dropped. Omitted: 2 to 10, by its reporting interval.", ge=2
    )
    min_duration_s: float = setting(60.0, "A shorter track is dropped.", ge=0)
    position_noise_m: float = setting(5.0, "The smoother's standard deviation of a fix, east and north each.", gt=0)
    estimate_position_noise: bool = setting(
        False, "Estimate `position_noise_m` from your own traffic, by pykalman's EM, and smooth with the estimate."
    )
    noise_sample_reports: int = setting(1500, "How many reports that estimate uses.", ge=100, full=10_000)
    noise_iterations: int = setting(8, "How many rounds of EM that estimate takes.", ge=1, full=15)
    velocity_noise_m_s: float = setting(0.5, "The smoother's standard deviation of a broadcast velocity.", gt=0)
    velocity_mismatch_m_s: float = setting(
        1.0, "The smoother ignores SOG and COG where they differ more than this from the fixes' own motion.", ge=0
    )
    acceleration_noise_m_s2: float = setting(
        0.5, "The smoother's standard deviation of a ship's acceleration over one second. Lower is smoother.", gt=0
    )
    step_s: int | None = measured(
        "step_s",
        "Tracks have a point at every multiple of this many seconds. Omitted: 5, 10, 30 or 60, by the track's "
        "reporting interval.",
        ge=1,
        le=60,
    )
    course_min_speed_kn: float = setting(
        1.0, "Below this speed the course is the broadcast COG or, without one, the last course.", ge=0
    )
    gis_risk_cell_m: float = setting(
        100.0, "Cell size of `gis/risk.tif`. They grow beyond `features.density.max_cells`, or 2.5 million.", gt=0
    )

    def fixed(self, name: str) -> Any:
        """The value given, or else the paper's."""
        return PAPER[name] if (given := getattr(self, name)) is None else given

    @property
    def has_fixed_stop_rules(self) -> bool:
        return any(getattr(self, name) is not None for name in STOP_RULES)

    @model_validator(mode="before")
    @classmethod
    def _with_the_papers_values(cls, given: Any) -> Any:
        if isinstance(given, dict) and str((given := lower_keys(given)).get("method")).lower() == "paper":
            return given | {name: value for name, value in PAPER.items() if given.get(name) is None}
        return given

    @model_validator(mode="after")
    def _gaps_in_order(self) -> Self:
        if self.turning_gap_s and self.straight_gap_s and self.turning_gap_s > self.straight_gap_s:
            raise ValueError("`turning_gap_s` cannot be longer than `straight_gap_s`")
        return self
