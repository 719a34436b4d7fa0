"""UMAP views of a representation (Al-Falouji et al., Figures 8 to 10 and Appendix F)."""

import math
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wakescope.clusters.behaviour_map import NOISE
from wakescope.report.sections.behaviour_results import METHOD_TITLES, MOST_CLUSTERS
from wakescope.report.style import CLUSTER_COLOURS, GREY, GROUP_COLOURS, new_figure

MOST_POINTS = 10_000
FEATURE_TITLES = {
    "speed_kn": "speed (kn)",
    "turn_deg_min": "turning (° a minute)",
    "peak_risk": "peak collision risk",
    "length": "length (m)",
    "width": "width (m)",
    "water_depth": "depth (m)",
    "dist_to_land": "to land (m)",
    "dist_to_restricted_area": "to a restricted area (m)",
}


def by_cluster_and_group(members: pl.DataFrame) -> Figure:
    """`members` is one representation's pool, with x and y. A panel for each method, then one for each ship group."""
    by_method = [part.head(MOST_POINTS) for part in members.partition_by("method", maintain_order=True)]
    points = by_method[0]
    groups = [group for group in GROUP_COLOURS if group and group in points["ship_group"]]
    figure, panels = _panels(len(by_method) + len(groups))
    for axes, part in zip(panels, by_method, strict=False):
        clusters = part["cluster"].to_numpy()
        _scatter(axes, part, color=np.where(clusters == NOISE, GREY, np.take(CLUSTER_COLOURS, clusters, mode="wrap")))
        box = {"facecolor": "white", "alpha": 0.6, "pad": 0.5, "linewidth": 0}
        for cluster, x, y in number_places(part):
            axes.text(x, y, str(cluster), fontsize=7, ha="center", va="center", bbox=box, in_layout=False)
        axes.set_title(METHOD_TITLES[part["method"][0]])
    for axes, group in zip(panels[len(by_method) :], groups, strict=True):
        _scatter(axes, points, color="#e2e2e2")
        _scatter(axes, points.filter(ship_group=group), color=GROUP_COLOURS[group], s=_size(points))
        axes.set_title(group)
    return figure


def number_places(points: pl.DataFrame) -> list[tuple[int, float, float]]:
    """Where each cluster's number goes: on one of its own points, since the middle of a split cluster may be empty."""
    x, y = pl.col("x"), pl.col("y")
    central = ((x - x.median()) ** 2 + (y - y.median()) ** 2).arg_min()
    numbered = points.filter(pl.col("cluster").is_between(0, MOST_CLUSTERS - 1))
    return numbered.group_by("cluster").agg(x.get(central), y.get(central)).sort("cluster").rows()


def by_feature(members: pl.DataFrame) -> Figure:
    points = members.unique("segment_id", keep="first", maintain_order=True).head(MOST_POINTS)
    columns = [column for column in FEATURE_TITLES if points[column].count()]
    figure, panels = _panels(len(columns))
    for axes, column in zip(panels, columns, strict=True):
        known = points.drop_nulls(column)
        low, high = np.quantile(known[column], [0.02, 0.98])
        dots = _scatter(axes, known, c=known[column], vmin=low, vmax=high, s=_size(points))
        figure.colorbar(dots, ax=axes, shrink=0.7)
        axes.set_title(FEATURE_TITLES[column])
    return figure


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / 4)
    figure, grid = new_figure(rows, 4, size_in=(11, 2.7 * rows), squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    return figure, list(grid.flat[:count])


def _scatter(axes: Axes, points: pl.DataFrame, **style: Any) -> Any:
    return axes.scatter(points["x"], points["y"], linewidths=0, **{"s": _size(points), **style})


def _size(points: pl.DataFrame) -> float:
    return float(np.clip(10_000 / max(points.height, 1), 1.5, 12))
