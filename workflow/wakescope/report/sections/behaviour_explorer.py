"""The data of the explorer, which links the embedding to the chart."""

from typing import Any

import numpy as np
import polars as pl

from wakescope.clusters.names import example_text
from wakescope.geo.boxes import padded
from wakescope.report.charts import chart_lon, land_outline
from wakescope.report.sections.behaviour_results import BehaviourResults
from wakescope.report.sections.behaviour_umaps import FEATURE_TITLES, number_places
from wakescope.report.style import CLUSTER_COLOURS, GREY, GROUP_COLOURS

# Drawn as SVG, which needs no graphics card and stays smooth up to about here.
MOST_POINTS = 3000
FEWEST_POINTS = 5
DEGREE_UNITS = 100_000


def explorer_data(results: BehaviourResults) -> dict[str, Any]:
    """A random sample of the pool, in which even a rare behaviour has its first few segments."""
    late = pl.int_range(pl.len()).over("cluster") >= FEWEST_POINTS
    points = results.named.sort(late | ~pl.col("cluster").is_in(results.shown), maintain_order=True).head(MOST_POINTS)
    points = points.join(results.umap, on=["segment_id", "representation"], maintain_order="left")
    titles = {cluster: results.title(cluster) for cluster in sorted(set(points["cluster"]))}
    west, south, east, north = results.bounds
    west, east = chart_lon([west, east], results.bounds).tolist()
    tracks = np.round((results.tracks(points["row"]) - (west, south)) * DEGREE_UNITS).astype(int)
    land_lon, land_lat = land_outline(results.shapes, padded(results.bounds, max(results.size_m) / 2))
    land_lon = pl.Series(chart_lon(np.array(land_lon, float), results.bounds), nan_to_null=True).to_list()
    return {
        "x": points["x"].cast(pl.Float64).round(2).to_list(),
        "y": points["y"].cast(pl.Float64).round(2).to_list(),
        "cluster": points["cluster"].to_list(),
        "group": points["ship_group"].fill_null("unknown").to_list(),
        "speed": points["speed_kn"].round(1).to_list(),
        "example": points.select(example_text()).to_series().to_list(),
        "mmsi": points["mmsi"].to_list(),
        "ship": points["ship_name"].fill_null("").to_list(),
        "features": {
            title: points[column].round_sig_figs(3).to_list()
            for column, title in FEATURE_TITLES.items()
            if points[column].count()
        },
        "titles": [[cluster, title] for cluster, title in titles.items()],
        # Each track is one text of steps from the previous point: a list would take a line for each number.
        "tracks": [" ".join(map(str, steps.ravel())) for steps in np.diff(tracks, axis=1, prepend=0)],
        "degree_units": DEGREE_UNITS,
        "bounds": [west, south, east, north],
        "land": {"lon": land_lon, "lat": land_lat},
        "numbers": number_places(points),
        "palette": CLUSTER_COLOURS,
        "grey": GREY,
        "group_colours": {group or "unknown": colour for group, colour in GROUP_COLOURS.items()},
    }
