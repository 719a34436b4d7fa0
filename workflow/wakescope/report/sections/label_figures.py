"""The silhouette curve and the cost matrix (Boichenko et al., Figures 2 and 3)."""

from itertools import cycle

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from wakescope.report.style import PALETTE, new_figure

MOST_SHOWN = 30
LABEL_CHARACTERS = 24


def silhouette_figure(silhouettes: pl.DataFrame, chosen_k: dict[str, int]) -> Figure:
    figure, axes = new_figure(size_in=(8, 3.2))
    for ((method,), curve), marker in zip(silhouettes.group_by("method", maintain_order=True), cycle("osD^vP")):
        (line,) = axes.plot(curve["k"], curve["silhouette"], marker=marker, markersize=4, label=method)
        chosen = curve.filter(k=chosen_k[method])
        axes.scatter(chosen["k"], chosen["silhouette"], s=150, facecolors="none", edgecolors=line.get_color())
    axes.set(xlabel="clusters, K", ylabel="silhouette")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside right upper")
    return figure


def cost_figure(costs: pl.DataFrame) -> Figure:
    """Of a large matrix, the largest clusters and the most frequent labels."""
    totals = costs.group_by("label").agg(pl.col("items").sum()).sort("items", "label", descending=[True, False])
    labels = totals["label"].head(MOST_SHOWN).sort()
    shown = costs.filter(pl.col("label").is_in(labels.implode()), pl.col("cluster") < MOST_SHOWN).sort(
        "label", "cluster"
    )
    items, one, many = (
        shown[name].to_numpy().reshape(len(labels), -1) for name in ("items", "one_to_one", "many_to_one")
    )
    figure, axes = new_figure(size_in=(min(12, 3.2 + 0.6 * items.shape[1]), 1.1 + 0.36 * len(labels)))
    axes.imshow(items, cmap="Blues", aspect="auto", vmin=0)
    for (row, column), count in np.ndenumerate(items):
        colour = "white" if count > 0.6 * items.max() else "black"
        axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour, fontsize=8)
    for paired, style in ((one, "-"), (many & ~one, "--")):
        for row, column in np.argwhere(paired):
            corner = (column - 0.45, row - 0.42)
            axes.add_patch(Rectangle(corner, 0.9, 0.84, fill=False, edgecolor=PALETTE[5], linewidth=2, linestyle=style))
    axes.set_yticks(range(len(labels)), labels.str.head(LABEL_CHARACTERS))
    axes.set(xticks=range(items.shape[1]), xlabel="cluster")
    if shown.height < costs.height:
        axes.set_title(f"At most {MOST_SHOWN} labels and clusters are shown")
    return figure
