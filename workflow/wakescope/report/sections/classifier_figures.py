"""A classifier's confusion, calibration, and hours by place."""

import numpy as np
import polars as pl
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from wakescope.features.density import DensityGrid
from wakescope.geo.boxes import bounds_of
from wakescope.maps.shapes import Shapes
from wakescope.report.charts import draw_chart
from wakescope.report.style import GREY, new_figure

DRAWN_CELLS = 20_000
MAX_MAPS, MAX_NUMBERED, LABEL_LENGTH = 9, 12, 24


def errors_figure(confusion: pl.DataFrame, calibration: pl.DataFrame) -> Figure:
    labels = pl.concat([confusion["label"], confusion["predicted"]]).unique().sort()
    counts = np.zeros((len(labels), len(labels)))
    counts[labels.search_sorted(confusion["label"]), labels.search_sorted(confusion["predicted"])] = confusion["count"]
    shares, names = counts / counts.sum(1, keepdims=True).clip(1), labels.str.head(LABEL_LENGTH).to_list()
    figure, (matrix, curve) = new_figure(1, 2, size_in=(9, max(3.6, 0.14 * len(labels) + 3)), width_ratios=[3, 2])
    matrix.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    matrix.set_xticks(range(len(labels)), names, rotation=30, ha="right")
    matrix.set_yticks(range(len(labels)), names)
    matrix.set(xlabel="predicted", ylabel="given")
    for row, column in np.argwhere(counts) if len(labels) <= MAX_NUMBERED else ():
        colour = "white" if shares[row, column] > 0.6 else "black"
        matrix.text(column, row, f"{counts[row, column]:,.0f}", ha="center", va="center", color=colour)

    curve.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    area = 10 + 300 * calibration["count"].to_numpy() / calibration["count"].sum()
    curve.scatter(calibration["stated"], calibration["right"], s=area, clip_on=False, zorder=3)
    curve.set(xlim=(0, 1), ylim=(0, 1), xlabel="stated probability", ylabel="right", aspect=1)
    for axis in (curve.xaxis, curve.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return figure


def hours_figure(places: pl.DataFrame, shapes: Shapes, finest_m: float) -> tuple[Figure, float]:
    """A chart for each of the labels with most hours, and the side of its cells."""
    totals = places.group_by("label").agg(pl.sum("hours")).sort("hours", "label", descending=True).head(MAX_MAPS)
    grid = DensityGrid.over(bounds_of(places["lon"], places["lat"], pad_m=finest_m), finest_m, DRAWN_CELLS)
    (west, south, _, north), (width_deg, _) = grid.bounds, grid.span_deg
    columns = 2 if totals.height in (1, 2, 4) else 3
    rows, height_in = -(-totals.height // columns), np.clip(7.5 / columns * grid.rows / grid.columns, 1, 4) + 0.6
    figure, panels = new_figure(rows, columns, size_in=(9, rows * height_in), squeeze=False, sharex=True, sharey=True)
    places = places.with_columns(cell=grid.cell_of(places["lon"].to_numpy(), places["lat"].to_numpy()))
    most = max(places.group_by("label", "cell").agg(pl.sum("hours"))["hours"].to_numpy().max(), 1)
    for axes, (label, total) in zip(panels.flat, totals.rows(), strict=False):
        own = places.filter(pl.col("cell") >= 0, label=label)
        hours = np.bincount(own["cell"], own["hours"], grid.rows * grid.columns).reshape(grid.rows, grid.columns)
        extent, norm = (west, west + width_deg, south, north), LogNorm(most / 1e4, most)
        image = axes.imshow(np.ma.masked_equal(hours, 0), extent=extent, norm=norm, interpolation="nearest", zorder=1)
        draw_chart(axes, shapes, grid.bounds)
        axes.set_title(f"{label[:LABEL_LENGTH]}: {total:,.0f} h")
    for axes in panels.flat[totals.height :]:
        axes.set_axis_off()
    bar = figure.colorbar(image, ax=panels, label="hours in a cell", format=StrMethodFormatter("{x:,g}"), shrink=0.8)
    bar.ax.yaxis.set_minor_formatter(NullFormatter())
    return figure, grid.cell_m
