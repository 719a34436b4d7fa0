"""Do the maps suit the traffic? A wrong layer would silently remove ships or spoil a feature."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import shapely

from wakescope.errors import InputError
from wakescope.geo.boxes import METRES_PER_DEGREE, bounds_of, plain_boxes
from wakescope.geo.earth import KNOT_M_S, Array
from wakescope.maps.shapes import Shapes, parts_of
from wakescope.settings.maps import MapSettings

if TYPE_CHECKING:
    from wakescope.maps.depth_files import DepthFile

# A share that is not enough to stop the run is still worth a warning from this part of the limit.
WARNING_PART = 0.25
# Ships that send no speed are judged over several fixes, so that the jitter of a moored one is not taken for motion.
FIXES_FOR_SPEED = 5


def moving_sample(positions: pl.LazyFrame, maps: MapSettings) -> pl.DataFrame:
    """lon and lat of at most `check_positions` evenly spread fixes of moving ships, from a day sorted by ship."""

    def change(column: str) -> pl.Expr:
        return pl.col(column).diff(FIXES_FOR_SPEED)

    east_deg = ((change("lon") + 180) % 360 - 180) * pl.col("lat").radians().cos()
    moved_m = (east_deg**2 + change("lat") ** 2).sqrt() * METRES_PER_DEGREE
    made_good_kn = pl.when(change("mmsi") == 0).then(moved_m / change("timestamp").dt.total_seconds() / KNOT_M_S)
    moving = positions.filter(pl.coalesce("sog", made_good_kn) >= maps.moving_kn).select("lon", "lat").collect()
    return moving.gather_every(max(-(-moving.height // maps.check_positions), 1))


def check_maps(
    lon: Array, lat: Array, shapes: Shapes, depth_files: Sequence["DepthFile"], maps: MapSettings
) -> dict[str, Any]:
    """Raise `InputError` for a layer that cannot be right; else return the shares found, and warnings."""
    found: dict[str, Any] = {"moving_positions": len(lon), "on_land_share": None, "depth": [], "warnings": []}
    if len(lon):
        _check_layers_are_near(lon, lat, shapes, maps)
        if shapes.geometry("land") is not None:
            found["on_land_share"] = _check_land(lon, lat, shapes, maps, found["warnings"])
        found["depth"] = [_check_depth(lon, lat, file, maps, found["warnings"]) for file in depth_files]
    return found


def _check_layers_are_near(lon: Array, lat: Array, shapes: Shapes, maps: MapSettings) -> None:
    around = shapely.MultiPolygon([shapely.box(*box) for box in plain_boxes(bounds_of(lon, lat, 1000 * maps.reach_km))])
    for name, source in maps.vector_layers().items():
        if source.file and not shapely.intersects(around, parts_of(shapes.layers[name])).any():
            raise InputError(
                f"Setting `maps.{name}`, file {source.file}: it has nothing within {maps.reach_km:g} km of the "
                "traffic. Check that it is the right file, that longitude comes before latitude, and its `crs`."
            )


def _check_land(lon: Array, lat: Array, shapes: Shapes, maps: MapSettings, warnings: list[str]) -> float:
    on_land = shapes.on_land(lon, lat)
    share = float(on_land.mean())
    if share > maps.max_on_land_share * WARNING_PART:
        places, counts = np.unique(np.round([lon[on_land], lat[on_land]], 2), axis=1, return_counts=True)
        worst_lon, worst_lat = places[:, counts.argmax()]
        origin = maps.land.file if maps.land and maps.land.file else "OpenStreetMap"
        fact = (
            f"{share:.1%} of the positions of moving ships lie on the land of {origin}, "
            f"most often near longitude {worst_lon:.2f}, latitude {worst_lat:.2f}"
        )
        if share > maps.max_on_land_share:
            raise InputError(
                f"Setting `maps.land`: {fact}, and would be removed. The coast is too coarse, covers a canal or river, "
                "or the polygons show the sea. Give a finer layer with the waterways cut out, or remove `maps.land`; "
                f"to accept the loss, raise `maps.max_on_land_share` (now {maps.max_on_land_share:g})."
            )
        warnings.append(f"{fact}, and are removed.")
    return share


def _check_depth(lon: Array, lat: Array, file: "DepthFile", maps: MapSettings, warnings: list[str]) -> dict[str, Any]:
    depth_m = file.depth_at(*file.locate(lon, lat), above_ground=True)
    known = depth_m[~np.isnan(depth_m)]
    share = float((known < 0).mean()) if len(known) else 0.0
    fact = f"{share:.0%} of the moving ships on the depth grid {file.path} sail above ground"
    other_sign = f"`positive: {'up' if file.source.positive == 'down' else 'down'}`"
    if share > maps.max_above_ground_share:
        remedy = "Remove it" if file.source.download else f"Set {other_sign} for it; if its sign is right, remove it"
        raise InputError(f"Setting `maps.depth`: {fact}. {remedy}: it does not show these waters.")
    if share > maps.max_above_ground_share * WARNING_PART:
        warnings.append(f"{fact}, and get no depth from it. It is too coarse, or needs {other_sign}.")
    if not len(known):
        warnings.append(f"The depth grid {file.path} covers none of the moving ships.")
    return {"file": file.path, "covered_share": len(known) / len(lon), "above_ground_share": share}
