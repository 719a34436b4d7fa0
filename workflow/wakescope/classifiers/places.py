"""What the taught ships were, or did, in the waters where a ship is."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from wakescope.geo.earth import earth_centred

# Whether the ship moves, and the side of a cube of space: from one berth to a stretch of coast.
SCALES = [(False, 150), *((moving, side_m) for moving in (False, True) for side_m in (600, 2500, 10_000, 40_000))]
# Each scale is laid three times, shifted, so that no cell's edge decides much.
SHIFTS = (0, 1 / 3, 2 / 3)
CUBES_ACROSS = 2**17


def visited_cells(points: pl.DataFrame) -> pl.DataFrame:
    """`points` has example, lon, lat and moving. An example's `weight`s add up to one at each `scale` that it has."""
    spot = (pl.col("lon", "lat") * 2000).round().name.suffix("_spot")
    spots = points.group_by("example", "moving", spot, maintain_order=True).agg(pl.mean("lon", "lat"), pl.len())
    xyz, found = earth_centred(spots["lon"].to_numpy(), spots["lat"].to_numpy()), []
    for scale, (moving, side_m) in enumerate(SCALES):
        alike = (spots["moving"] == moving).to_numpy()
        visits, cubes = spots.select("example", "len").filter(alike), xyz[alike] / side_m + CUBES_ACROSS // 2
        for number, shift in enumerate(SHIFTS):
            x, y, z = (cubes + shift).astype(np.int64).T
            cell = (((scale * len(SHIFTS) + number) * CUBES_ACROSS + x) * CUBES_ACROSS + y) * CUBES_ACROSS + z
            minutes = visits.with_columns(cell=cell).group_by("example", "cell", maintain_order=True).agg(pl.sum("len"))
            root = pl.col("len").cast(pl.Float32).sqrt()  # so that a long wait does not drown the rest
            weight = root / root.sum().over("example") / len(SHIFTS)
            found.append(minutes.select("example", "cell", scale=pl.lit(scale, pl.UInt8), weight=weight))
    return pl.concat(found)


@dataclass(frozen=True)
class Places:
    cells: np.ndarray  # sorted
    ships: np.ndarray  # [cells, labels]; a ship counts once in a cell, shared among the labels that it had there

    def around(self, visits: pl.DataFrame, examples: int) -> np.ndarray:
        return self.through(self.lookup(visits, examples))

    def lookup(self, visits: pl.DataFrame, examples: int) -> csr_array:
        """[examples * scales, cells + 1] weights. The last column is for waters that no taught ship was in."""
        known = pl.DataFrame({"cell": self.cells}).with_row_index("column")
        visits = visits.join(known, "cell", "left", maintain_order="left")
        row = visits["example"].cast(pl.Int64) * len(SCALES) + visits["scale"]
        entries = visits["weight"].to_numpy(), (row.to_numpy(), visits["column"].fill_null(len(self.cells)).to_numpy())
        return csr_array(entries, shape=(examples * len(SCALES), len(self.cells) + 1))

    def through(self, lookup: csr_array) -> np.ndarray:
        """For each example and scale: each label's share of the ships there, and their number. NaN if not visited."""
        total = self.ships.sum(1, keepdims=True)
        described = np.pad(np.hstack([self.ships / (total + 1), np.log1p(total)]), ((0, 1), (0, 0)))
        mean = np.where(np.diff(lookup.indptr)[:, None] > 0, lookup @ described, np.nan)
        return mean.reshape(lookup.shape[0] // len(SCALES), -1).astype(np.float32)


class TaughtPlaces:
    """`Places` from any of the folds, since a ship must not find its own label in the waters where it was."""

    def __init__(self, visits: pl.DataFrame, examples: pl.DataFrame, labels: int) -> None:
        """`examples` has mmsi, fold and `truth`, a label's number."""
        labelled = visits.select("example", "cell").hstack(examples.select("mmsi", "fold", "truth")[visits["example"]])
        stays = labelled.group_by("cell", "mmsi", "fold", "truth", maintain_order=True).len()
        self._share = stays.select(pl.col("len") / pl.col("len").sum().over("cell", "mmsi")).to_series().to_numpy()
        self._cells, cell = np.unique(stays["cell"].to_numpy(), return_inverse=True)
        self._fold, self._entry, self._labels = (
            stays["fold"].to_numpy(),
            cell * labels + stays["truth"].to_numpy(),
            labels,
        )
        lookup, fold = self.without().lookup(visits, examples.height), examples["fold"].to_numpy()
        self._lookups = {own: lookup[np.repeat(fold == own, len(SCALES))] for own in np.unique(fold)}

    def around(self, fold: int, without: tuple[int, ...]) -> np.ndarray:
        """For the examples of one fold."""
        return self.without(*without).through(self._lookups[fold])

    def without(self, *folds: int) -> Places:
        share = np.where(np.isin(self._fold, folds), 0, self._share)
        ships = np.bincount(self._entry, share, len(self._cells) * self._labels)
        return Places(self._cells, ships.reshape(-1, self._labels).astype(np.float32))
