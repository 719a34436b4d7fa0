"""How much of the distance sailed the tracks hold, through all stages of the audit, and why not the rest."""

from collections import Counter

import polars as pl

from wakescope.errors import InputError
from wakescope.storage.audit import KEPT, READ

WORRYING_LOSS = 0.02
NAMED_LOSS = 0.005  # a smaller cause is not worth its words
LEAST_SAILED_M = 1000.0  # where ships sail less, their stops are the whole story
CAUSES = {
    "silence": "in silences too long to bridge (`tracks.straight_gap_s` and `tracks.turning_gap_s` set the limits)",
    "too_short": "in pieces too short for a track (see `tracks.min_reports` and `tracks.min_duration_s`)",
    "jump": "in jumps (check the time stamps, `tracks.stamp_resolution_s` and `tracks.max_speed_kn`)",
    "too_fast": "above the speed limit (`tracks.max_speed_kn`)",
    "on_land": "on or across land (is `maps.land` too coarse?)",
    "in_berth": "inside berths (`maps.berths`)",
    "stopped": "within stops (see `tracks.stop_radius_m`)",
    "between_steps": "before a track's first point or after its last (`tracks.step_s`)",
    "same_time": "between reports with the same stamp (`tracks.stamp_resolution_s`)",
}


def distance_shares(audit: pl.DataFrame) -> Counter[str]:
    """Of the distance sailed, the share that was kept and the share of each cause. Empty where nothing sailed."""
    shares = Counter({KEPT: 1.0})
    for stage in ("tracks", "validation"):
        metres = _totals(audit, stage, "distance_m")
        if read_m := metres.pop(READ, 0):
            offered = shares.pop(KEPT, 0)
            shares.update({reason: offered * part_m / read_m for reason, part_m in metres.items()})
        elif stage == "tracks":
            return Counter()
    return shares


def held_sentence(audit: pl.DataFrame) -> str:
    sailed_m, shares = _totals(audit, "tracks", "distance_m")[READ], distance_shares(audit)
    if not shares:
        return "No ship was heard under way."
    return f"Tracks hold {shares[KEPT]:.1%} of the {sailed_m / 1000:,.0f} km sailed."


def time_sentence(audit: pl.DataFrame) -> str:
    reported, validated = (_totals(audit, stage, "duration_s") for stage in ("tracks", "validation"))
    whole_s = max(reported[READ], 1)
    in_tracks_s = max(reported[KEPT] - (validated[READ] - validated[KEPT]), 0)
    at_rest_s = sum(stage[reason] for stage in (reported, validated) for reason in ("stopped", "in_berth"))
    return (
        f"Of the {reported[READ] / 3600:,.0f} hours between the ships' reports, {in_tracks_s / whole_s:.1%} are in"
        f" tracks, {at_rest_s / whole_s:.1%} in stops or berths and {reported['silence'] / whole_s:.1%} in silences."
    )


def loss_warning(audit: pl.DataFrame) -> str | None:
    shares = distance_shares(audit)
    if not shares or 1 - shares[KEPT] <= WORRYING_LOSS:
        return None
    return f"{1 - shares[KEPT]:.1%} of the distance sailed is in no track: {_causes(shares)}."


def refuse_nothing_kept(audit: pl.DataFrame) -> None:
    """For an audit that reaches stage `tracks` or further."""
    reports, points = (_totals(audit, stage, "rows") for stage in ("tracks", "validation"))
    if READ not in reports or (points if READ in points else reports)[KEPT]:
        return
    if _totals(audit, "tracks", "distance_m")[READ] >= LEAST_SAILED_M:
        raise InputError(f"There is no track. The distance sailed was lost: {_causes(distance_shares(audit))}.")
    if not any(stage[reason] for stage in (reports, points) for reason in ("stopped", "in_berth")):
        dropped = [f"{reason} {rows:,}" for reason, rows in (reports + points).items() if reason not in (READ, KEPT)]
        raise InputError(f"There is no track and no stop: no ship was heard for long enough ({', '.join(dropped)}).")


def _causes(shares: Counter[str]) -> str:
    losses = [(reason, share) for reason, share in shares.most_common() if reason in CAUSES]
    named = [loss for loss in losses if loss[1] >= NAMED_LOSS] or losses[:1]
    return "; ".join(f"{share:.1%} {CAUSES[reason]}" for reason, share in named)


def _totals(audit: pl.DataFrame, stage: str, column: str) -> Counter[str]:
    return Counter(dict(audit.filter(stage=stage).group_by("reason", maintain_order=True).agg(pl.sum(column)).rows()))
