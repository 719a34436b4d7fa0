"""Where ships meet, how, and the closest calls."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from wakescope.encounters.colreg import KINDS
from wakescope.encounters.joining import MET_UNDER_WAY
from wakescope.geo.boxes import bounds_of, width_deg
from wakescope.geo.earth import KNOT_M_S
from wakescope.maps.shapes import Shapes
from wakescope.readers.ship_ids import is_hashed
from wakescope.report.charts import chart_lon, draw_chart
from wakescope.report.section import Section
from wakescope.report.style import PALETTE, new_figure
from wakescope.settings.features import EncounterSettings

MAX_MAPPED = 500_000
CELLS_ACROSS = 70
NUMBERED_CALLS = 10
CLOSE_M = 100
CLOSE = f"passed within {CLOSE_M} m"
IS_CLOSE = pl.col("passed") & (pl.col("closest_m") < CLOSE_M)
HISTOGRAM_BINS = 40
KIND_NAMES = {kind: kind.replace("_", "-") for kind in KINDS}
SIGNS = {
    "sudden loss of speed": pl.col("lost_speed"),
    "a ship fell silent": pl.col("fell_silent"),
    "evasive action": pl.col("evaded"),
    "passing not seen": ~pl.col("passed"),
    "at a berth or anchorage": pl.col("berthing"),
    "in company": pl.col("kept_station"),
    "a size is unknown": ~pl.col("sizes_known"),
}


def encounters_section(
    encounters: pl.LazyFrame, vessels: pl.DataFrame, shapes: Shapes, settings: EncounterSettings, *, simulated: bool
) -> Section:
    section = Section("Encounters", simulated=simulated)
    counts = encounters.select(
        count=pl.len(),
        together=pl.col("together").sum(),
        under_way=MET_UNDER_WAY.sum(),
        close=(MET_UNDER_WAY & IS_CLOSE).sum(),
        contacts=pl.col("possible_contact").sum(),
    )
    count, together, under_way, close, contacts = counts.collect(engine="streaming").row(0)
    if not count:
        section.finding("No two ships met.")
        section.text(f"There is no encounter within {settings.radius_m:,.0f} m to show.")
        return section

    section.finding(
        f"Ships came within {settings.radius_m:,.0f} m of each other {count:,} times. "
        f"In {close:,} of those, ships under way and not in company passed within {CLOSE_M} m."
    )
    if contacts:
        section.finding(
            f"In {contacts:,} close passing{'s' * (contacts > 1)} a ship suddenly lost speed or fell silent. "
            "That can mean contact, and is worth a look."
        )
    left_out = (
        " Ships that travelled together, such as a tug and its tow or a pilot alongside, are left out of the map and "
        f"the kinds: {together:,} of the encounters."
    )
    section.text(
        f"An encounter lasts while two ships are within {settings.radius_m:,.0f} m. A stopped ship is met only by "
        "those that pass close by." + (left_out if together else "")
    )
    calls = _most_serious(encounters, vessels, settings.closest_calls)
    if under_way:
        section.figure(
            "risk_map",
            _risk_map(encounters.filter(MET_UNDER_WAY), under_way, calls, shapes),
            "The peak collision risk (0 to 1) of each encounter of ships under way, summed where they were closest. "
            "Numbers are the ranks of the closest calls.",
        )
    if count > together:
        apart = encounters.filter(~pl.col("together"))
        section.table("encounter_kinds", _kinds(apart), "Kinds by the COLREG sectors.")
        section.figure("passing_distances", _distances(apart, settings.radius_m), "How close the ships came.")
    section.heading("Closest calls")
    section.text(
        "The rank weighs distance and its uncertainty, closing speed, size, evasive action and what happened next. "
        "Nine in ten true distances lie within the uncertainty, so 0 m is no evidence of contact. Distances are "
        "between hulls; a ship of unknown size is a point. "
        "Give-way follows the rules for power-driven ships in open water, not those for sail or narrow channels."
    )
    section.table("closest_calls", calls.drop("lon", "lat"), "The most serious encounters.")
    if together:
        company = _most_serious(encounters.filter("together"), vessels, settings.closest_calls)
        columns = ("rank", "time (UTC)", "ship", "other ship", "closest (m)", "uncertainty (m)", "speeds (kn)")
        section.table("together", company.select(columns), "Pairs that travelled together, by rank.", folded=True)
    return section


def _kinds(encounters: pl.LazyFrame) -> pl.DataFrame:
    return (
        encounters.group_by(pl.col("kind").replace_strict(KIND_NAMES))
        .agg(
            pl.len().alias("encounters"),
            IS_CLOSE.sum().alias(CLOSE),
            pl.col("closest_m").mean().round().cast(pl.Int64).alias("mean closest (m)"),
            pl.col("peak_risk").mean().alias("mean peak risk"),
        )
        .sort("encounters", "kind", descending=True)
        .collect(engine="streaming")
    )


def _most_serious(encounters: pl.LazyFrame, vessels: pl.DataFrame, count: int) -> pl.DataFrame:
    calls = encounters.bottom_k(count, by="rank").collect(engine="streaming").sort("rank")

    def of_vessel(column: str, value: pl.Expr) -> pl.Expr:
        values, unlisted = vessels.select(value).to_series(), pl.col(column).cast(pl.String)
        return pl.col(column).replace_strict(vessels["mmsi"], values, default=unlisted, return_dtype=pl.String)

    def knots(column: str) -> pl.Expr:
        return (pl.col(column).cast(pl.Float64) / KNOT_M_S).round(1)

    name = pl.coalesce("name", pl.col("mmsi").cast(pl.String))
    length = pl.format("{} m", pl.col("length").round().cast(pl.Int64))
    facts = pl.concat_str(
        pl.when(pl.col("name").is_not_null() & ~is_hashed(pl.col("mmsi"))).then("mmsi"),
        "ship_group",
        length,
        separator=", ",
        ignore_nulls=True,
    )
    described = pl.when(facts == "").then(name).otherwise(pl.format("{} ({})", name, facts))
    nobody = pl.when(pl.col("kind") == "head_on").then(pl.lit("both"))
    notes = [pl.when(shown).then(pl.lit(words)) for words, shown in SIGNS.items()]
    return calls.select(
        "rank",
        pl.col("timestamp").dt.strftime("%Y-%m-%d %H:%M:%S").alias("time (UTC)"),
        of_vessel("mmsi", described).alias("ship"),
        of_vessel("mmsi_other", described).alias("other ship"),
        pl.col("kind").replace_strict(KIND_NAMES, return_dtype=pl.String),
        of_vessel("give_way_mmsi", name).fill_null(nobody).alias("gives way"),
        pl.col("closest_m").round().cast(pl.Int64).alias("closest (m)"),
        pl.col("uncertainty_m").round().cast(pl.Int64).alias("uncertainty (m)"),
        pl.format("{} and {}", knots("speed"), knots("speed_other")).alias("speeds (kn)"),
        pl.concat_str(notes, separator="; ", ignore_nulls=True).alias("notes"),
        "lon",
        "lat",
    )


def _risk_map(encounters: pl.LazyFrame, count: int, calls: pl.DataFrame, shapes: Shapes) -> Figure:
    numbered = calls.head(NUMBERED_CALLS)
    every = count // MAX_MAPPED + 1
    sample = encounters.select("lon", "lat", "peak_risk").gather_every(every).collect(engine="streaming")
    lon, lat, risk = (column.to_numpy() for column in sample)
    bounds = west, south, _, north = bounds_of(
        np.append(lon, numbered["lon"]), np.append(lat, numbered["lat"]), pad_m=1000
    )
    aspect = width_deg(bounds) * np.cos(np.radians((south + north) / 2)) / (north - south)
    bins = np.maximum(1, CELLS_ACROSS * np.array([min(1, 1 / aspect), min(1, aspect)])).astype(int)
    extent = (west, west + width_deg(bounds), south, north)
    total, *_ = np.histogram2d(lat, chart_lon(lon, bounds), bins, [extent[2:], extent[:2]], weights=risk * every)

    figure, axes = new_figure(size_in=(9, float(np.clip(7.5 / aspect + 0.5, 3.5, 7.5))))
    image = axes.imshow(
        np.ma.masked_equal(total, 0),
        origin="lower",
        extent=extent,
        cmap="YlOrRd",
        vmin=0,
        vmax=max(total.max(), 1),
        zorder=1,
        interpolation="none",
    )
    draw_chart(axes, shapes, bounds)
    axes.set_facecolor("#eaf3f8")
    figure.colorbar(image, ax=axes, shrink=0.7, label="summed peak risk")
    places = np.column_stack([chart_lon(numbered["lon"], bounds), numbered["lat"]])
    axes.scatter(*places.T, s=14, color="black", edgecolor="white", linewidth=0.5, zorder=2)
    # Calls gather in one spot, so their numbers stand in a column, from north to south.
    for place, index in enumerate(np.argsort(-places[:, 1])):
        axes.annotate(
            str(numbered["rank"][int(index)]),
            places[index],
            (0.96, 0.9 - 0.8 * (place + 0.5) / len(places)),
            textcoords="axes fraction",
            ha="center",
            arrowprops={"arrowstyle": "-", "linewidth": 0.4, "color": "#555555"},
        )
    return figure


def _distances(encounters: pl.LazyFrame, radius_m: float) -> Figure:
    bin_m = radius_m / HISTOGRAM_BINS
    place = (pl.col("closest_m") // bin_m).cast(pl.Int64).clip(0, HISTOGRAM_BINS - 1)
    counts = encounters.group_by("kind", place=place).len().collect(engine="streaming")
    figure, axes = new_figure(size_in=(9, 2.8))
    for (kind, name), colour, style in zip(KIND_NAMES.items(), PALETTE, ("-", "--", ":", "-."), strict=False):
        rows = counts.filter(kind=kind)
        heights = np.bincount(rows["place"], rows["len"], HISTOGRAM_BINS)
        axes.stairs(heights, np.arange(HISTOGRAM_BINS + 1) * bin_m, color=colour, ls=style, lw=1.6, label=name)
    axes.set(xlabel="closest distance between hulls (m)", ylabel="encounters", xlim=(0, radius_m))
    axes.legend()
    return figure
