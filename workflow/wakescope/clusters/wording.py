"""A cluster's profile as one sentence."""

import math
from typing import Any

from wakescope.settings.clusters import WordingSettings

COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
# The length of the mean course vector when courses scatter by about 45 degrees.
ONE_WAY = 0.75
OFTEN = 0.25
MIXED_SPEEDS = 3  # the fast tenth over the slow tenth


def describe(profile: dict[str, Any], wording: WordingSettings) -> str:
    """Ranges and "within" hold for all but a tenth of the segments at each open end; other figures are medians."""
    speed_kn, turn = profile["speed_kn"], profile["turn_deg_min"]
    low_kn, high_kn = profile["speed_low_kn"], profile["speed_high_kn"]
    pace = "Slow" if speed_kn < wording.slow_kn else "Fast" if speed_kn > wording.fast_kn else "Moderate speed"
    parts = [f"{pace} ({low_kn:.1f} to {high_kn:.1f} kn)"]
    if high_kn > max(MIXED_SPEEDS * low_kn, wording.slow_kn):
        parts = [f"Mixed speeds ({low_kn:.1f} to {high_kn:.1f} kn, typically {speed_kn:.1f})"]
    if abs(profile["speed_change_kn"]) >= wording.speed_change_kn:
        parts.append("speeding up" if profile["speed_change_kn"] > 0 else "slowing down")
    if turn is not None and turn < wording.straight_deg_min:
        parts.append("holding course")
    elif turn is not None:
        parts.append(f"turning {'often' if turn > wording.turning_deg_min else 'at times'} ({turn:.0f}° a minute)")
    if (profile["course_agreement"] or 0) >= ONE_WAY:
        parts.append(f"heading {COMPASS[round(profile['course_deg'] / 45) % 8]}")
    if profile["shore_m"] is not None:
        if profile["shore_high_m"] <= wording.near_m:
            parts.append(f"within {max(math.ceil(profile['shore_high_m'] / 50), 1) * 50:,} m of shore")
        else:
            parts.append(f"about {float(format(profile['shore_m'], '.2g')):,.0f} m from shore")
    if profile["route_high_m"] is not None and profile["route_high_m"] <= wording.on_route_m:
        parts.append("on a ferry route")
    if profile["risk_share"] >= OFTEN:
        parts.append(f"at close quarters in {profile['risk_share']:.0%} of segments")
    return ", ".join(parts) + "."
