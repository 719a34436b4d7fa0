"""What the behaviours section is made from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from wakescope.clusters.behaviour_map import NOISE, BehaviourMap
from wakescope.features.store import SegmentStore
from wakescope.geo.boxes import Box, width_deg
from wakescope.geo.strays import main_bounds
from wakescope.maps.shapes import Shapes
from wakescope.report.charts import chart_lon

METHOD_TITLES = {"leiden": "kNN-Leiden", "hdbscan": "HDBSCAN", "vbgmm": "VBGMM", "finch": "FINCH"}
# Cards and per-cluster figures show this many clusters, the largest. The tables on disk hold all.
MOST_CLUSTERS = 60
TRACK_POINTS = 16
DEGREE_M = 111_200


@dataclass(frozen=True)
class BehaviourResults:
    """The tables are those of results/<name>/clusters/."""

    map: BehaviourMap
    members: pl.DataFrame  # the pool, once for each clustering, with each segment's facts and ship name
    behaviours: pl.DataFrame  # every segment: cluster, mmsi, ship_group, start
    metrics: pl.DataFrame
    agreement: pl.DataFrame
    confounds: pl.DataFrame
    ship_groups: pl.DataFrame
    profiles: pl.DataFrame
    typical: pl.DataFrame
    risk: pl.DataFrame
    umap: pl.DataFrame
    shap: pl.DataFrame | None
    importance: pl.DataFrame | None
    recovery: pl.DataFrame | None
    name_messages: list[str]
    store: SegmentStore
    shapes: Shapes

    def of_named(self, table: pl.DataFrame) -> pl.DataFrame:
        """The rows of `table` that are about the clustering that names behaviours."""
        return table.filter(representation=self.map.representation, method=self.map.method)

    def title(self, cluster: int) -> str:
        name = self.map.name(cluster)
        return f"{cluster}: {name}" if cluster in self.map.names else name

    @cached_property
    def named(self) -> pl.DataFrame:
        return self.of_named(self.members)

    @cached_property
    def shown(self) -> list[int]:
        """The largest behaviours, and any that has a name."""
        clusters = [int(cluster) for cluster in self.map.clusters if cluster != NOISE]
        return sorted(sorted(clusters, key=lambda cluster: cluster not in self.map.names)[:MOST_CLUSTERS])

    @cached_property
    def bounds(self) -> Box:
        lon, lat = self._positions(self.named["row"])
        return main_bounds(self.named["mmsi"].to_numpy().repeat(lon.shape[1]), lon.ravel(), lat.ravel(), pad_m=200)

    @cached_property
    def size_m(self) -> tuple[float, float]:
        """The width and height of `bounds`."""
        _, south, _, north = self.bounds
        return width_deg(self.bounds) * DEGREE_M * np.cos(np.radians((south + north) / 2)), (north - south) * DEGREE_M

    def tracks(self, rows: pl.Series, points: int = TRACK_POINTS) -> np.ndarray:
        """[segments, points, 2]: longitude as the charts draw it, and latitude."""
        lon, lat = self._positions(rows, points)
        return np.stack([chart_lon(lon, self.bounds), lat], axis=2)

    def _positions(self, rows: pl.Series, points: int = TRACK_POINTS) -> tuple[np.ndarray, np.ndarray]:
        last = self.store.arrays.lengths[rows.to_numpy()] - 1
        steps = np.linspace(0, last, points, axis=1).round().astype(int)
        lon, lat = (np.take_along_axis(self.store.raw(rows, column), steps, axis=1) for column in ("lon", "lat"))
        return lon, lat
