"""The model card: what a model was made from, how well it did, and where it does not apply."""

from importlib.metadata import version
from platform import python_version
from typing import Any

import polars as pl

from wakescope.scoring.model import SavedSettings

PACKAGES = ("wakescope", "torch", "numpy", "polars", "scipy", "scikit-learn")
ENOUGH_TO_CALIBRATE = 300


def make_card(
    settings: SavedSettings, segments: pl.DataFrame, encoder: str, calibrated_on: int, test: dict[str, Any]
) -> dict[str, Any]:
    splits = segments.group_by("split").agg(
        segments=pl.len(),
        vessels=pl.n_unique("mmsi"),
        days=pl.n_unique("day"),
        first_day=pl.min("day").cast(pl.String),
        last_day=pl.max("day").cast(pl.String),
    )
    tested = segments.filter(split="test")["mmsi"].unique()
    seen = tested.is_in(segments.filter(split="train")["mmsi"].implode()).sum()
    limits = [
        "The model knows one area. Traffic outside it is counted and left unscored.",
        "Normal means like the training traffic, which nobody has checked. Unusual does not mean unsafe or unlawful.",
        f"{seen} of the {len(tested)} test vessels also occur in training; scores on new vessels may be lower."
        * bool(seen),
        f"Only {calibrated_on} segments calibrate the percentiles, so the 99th is rough."
        * (calibrated_on < ENOUGH_TO_CALIBRATE),
        "No ship group is predicted or tested: too few vessels declare one." * ("accuracy" not in test),
        "The model holds the names and tracks of the ships that it was made from.",
    ]
    return {
        "encoder": encoder,
        "data": splits.sort("segments", "split", descending=True).to_dicts(),
        "test": test,
        "limits": [limit for limit in limits if limit],
        "versions": {"python": python_version(), **{package: version(package) for package in PACKAGES}},
    }


def score_lines(card: dict[str, Any], method: str) -> list[str]:
    test = card["test"]
    lines = [
        f"{test['alarm_share'][method]:.1%} of {test['segments']:,} test segments lie above the 99th percentile of "
        f"anomaly (method `{method}`), where 1% is expected."
    ]
    if "accuracy" in test:
        lines.append(
            f"The predicted ship group is the declared one for {test['accuracy']:.0%} of {test['voyages']:,} test "
            f"voyages (always the largest group: {test['largest_group_share']:.0%}), and "
            f"{test['contradicted_share']:.1%} are flagged as contradicting it. Stated probabilities are off by "
            f"{test['calibration_error']:.2f} on average."
        )
    return lines


def card_markdown(card: dict[str, Any], settings: SavedSettings) -> str:
    columns = list(card["data"][0])
    table = [columns, ["---"] * len(columns), *(row.values() for row in card["data"])]
    parts = [
        f"# wakescope model `{settings.name}`" + " (simulated data)" * settings.simulated,
        f"Encoder `{card['encoder']}`. Area (west, south, east, north): {list(settings.area)}.",
        "    wakescope score THIS_FOLDER FILES... --out DIR",
        "## Data",
        "\n".join(f"| {' | '.join(map(str, row))} |" for row in table),
        "## Scores",
        "\n".join(f"- {line}" for line in score_lines(card, settings.scoring.anomaly.method)),
        "## Limits",
        "\n".join(f"- {line}" for line in card["limits"]),
        "## Versions",
        ", ".join(f"{package} {number}" for package, number in card["versions"].items()),
    ]
    return "\n\n".join(parts) + "\n"
