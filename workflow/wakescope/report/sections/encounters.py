"""Where ships meet, how, and the closest calls."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from wakescope.encounters.colreg import KINDS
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
HISTOGRAM_BINS = 40
KIND_NAMES = {kind: kind.replace("_", "-") for kind in KINDS}


def encounters_section(
    encounters: pl.LazyFrame, vessels: pl.DataFrame, shapes: Shapes, settings: EncounterSettings, *, simulated: bool
) -> Section:
    section = Section("Encounters", simulated=simulated)
    count, together = encounters.select(pl.len(), pl.col("together").sum()).collect().row(0)
    summary = f"Ships came within {settings.radius_m:,.0f} m of each other {count:,} times"
    if count == together:
        section.finding(f"{summary}, always travelling together." if count else "No two ships under way met.")
        section.text(f"There is no encounter within {settings.radius_m:,.0f} m to show.")
        return section

    apart = encounters.filter(~pl.col("together"))
    calls = _closest(apart.filter("passed"), vessels, settings.closest_calls)
    kinds = _kinds(apart)
    section.finding(f"{summary}. In {kinds[CLOSE].sum():,} of those, ships not in company passed within {CLOSE_M} m.")
    left_out = (
        " Ships that travelled together, such as a tug and its tow or a pilot alongside, are left out of the map, the "
        f"kinds and the closest calls: {together:,} of the encounters."
    )
    section.text(
        f"An encounter lasts while two ships under way are within {settings.radius_m:,.0f} m."
        + (left_out if together else "")
    )
    section.figure(
        "risk_map",
        _risk_map(apart, count - together, calls, shapes),
        "The peak collision risk (0 to 1) of each encounter, summed where the ships were closest. "
        "Numbers mark the closest calls.",
    )
    section.table("encounter_kinds", kinds, "Kinds by the COLREG sectors.")
    section.figure("passing_distances", _distances(apart, settings.radius_m), "How close the ships came.")
    section.heading("Closest calls")
    section.text(
        "Distances are between hulls, from smoothed positions. They are no better than the ships' headings, "
        "GPS and broadcast sizes, and worse far from a report: 0 m means very close, and is no evidence of contact. "
        "Give-way follows the rules for power-driven ships in open water, not those for sail or narrow channels."
    )
    section.table("closest_calls", calls.drop("lon", "lat"), "The closest passings of ships that were not in company.")
    if together:
        company = _closest(encounters.filter("together"), vessels, settings.closest_calls)
        columns = ("time (UTC)", "ship", "other ship", "closest (m)", "speeds (kn)")
        section.table("together", company.select(columns), "The closest pairs that travelled together.", folded=True)
    return section


def _kinds(encounters: pl.LazyFrame) -> pl.DataFrame:
    return (
        encounters.group_by(pl.col("kind").replace_strict(KIND_NAMES))
        .agg(
            pl.len().alias("encounters"),
            (pl.col("passed") & (pl.col("closest_m") < CLOSE_M)).sum().alias(CLOSE),
            pl.col("closest_m").mean().round().cast(pl.Int64).alias("mean closest (m)"),
            pl.col("peak_risk").mean().alias("mean peak risk"),
        )
        .sort("encounters", "kind", descending=True)
        .collect(engine="streaming")
    )


def _closest(encounters: pl.LazyFrame, vessels: pl.DataFrame, count: int) -> pl.DataFrame:
    order = ("closest_m", -pl.col("rel_speed"), "timestamp", "mmsi", "mmsi_other")  # among those at 0 m, the fastest
    calls = encounters.bottom_k(count, by=order).collect(engine="streaming").sort(order)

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
    return calls.select(
        pl.int_range(1, pl.len() + 1).alias("no."),
        pl.col("timestamp").dt.strftime("%Y-%m-%d %H:%M:%S").alias("time (UTC)"),
        of_vessel("mmsi", described).alias("ship"),
        of_vessel("mmsi_other", described).alias("other ship"),
        pl.col("kind").replace_strict(KIND_NAMES, return_dtype=pl.String),
        of_vessel("give_way_mmsi", name).fill_null("both").alias("gives way"),
        pl.col("closest_m").round().cast(pl.Int64).alias("closest (m)"),
        pl.format("{} and {}", knots("speed"), knots("speed_other")).alias("speeds (kn)"),
        pl.col("time_diff").round().cast(pl.Int64).alias("from a report (s)"),
        "lon",
        "lat",
    )


def _risk_map(encounters: pl.LazyFrame, count: int, calls: pl.DataFrame, shapes: Shapes) -> Figure:
    every = count // MAX_MAPPED + 1
    sample = encounters.select("lon", "lat", "peak_risk").gather_every(every).collect(engine="streaming")
    lon, lat, risk = (column.to_numpy() for column in sample)
    bounds = west, south, _, north = bounds_of(lon, lat, pad_m=1000)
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
    numbered = calls.head(NUMBERED_CALLS)
    places = np.column_stack([chart_lon(numbered["lon"], bounds), numbered["lat"]])
    axes.scatter(*places.T, s=14, color="black", edgecolor="white", linewidth=0.5, zorder=2)
    # Calls gather in one spot, so their numbers stand in a column, from north to south.
    for place, index in enumerate(np.argsort(-places[:, 1])):
        axes.annotate(
            str(index + 1),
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
    for (kind, name), colour, style in zip(KIND_NAMES.items(), PALETTE, ("-", "--", ":"), strict=False):
        rows = counts.filter(kind=kind)
        heights = np.bincount(rows["place"], rows["len"], HISTOGRAM_BINS)
        axes.stairs(heights, np.arange(HISTOGRAM_BINS + 1) * bin_m, color=colour, ls=style, lw=1.6, label=name)
    axes.set(xlabel="closest distance between hulls (m)", ylabel="encounters", xlim=(0, radius_m))
    axes.legend()
    return figure
