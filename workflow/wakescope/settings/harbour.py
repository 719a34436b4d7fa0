"""The built-in, simulated harbour."""

from datetime import date, timedelta
from typing import Any, Literal

from wakescope.settings.base import Group, setting

# The invented fjord lies in the open Baltic, where nobody can take it for a real port.
ORIGIN = (18.5, 55.5)
METRES_PER_DEGREE = (63_090.0, 111_340.0)  # east and north, on WGS 84 in the middle of the fjord
AREA = (18.43, 55.495, 18.57, 55.635)
HYDROPHONE_M = (-400.0, 8100.0)
FIRST_DAY, FIRST_NEW_DAY = date(2022, 5, 1), date(2025, 11, 3)


class HarbourSettings(Group):
    days: int = setting(8, "Days of traffic to train on. The paper has 730.", ge=1, le=1200)
    traffic: float = setting(1.0, "Scales the ships per day; 1 gives about 310 segments a day.", ge=0.1, le=50)
    vessels: int = setting(150, "Visiting ships to draw from, beside the local boats.", ge=0, le=100_000)
    new_days: int = setting(
        2, "Further days, in another year and month, that hold planted anomalies and are only scored.", ge=0, le=100
    )
    anomalies: int = setting(3, "Ships planted on each new day, for each of the four kinds of anomaly.", ge=0, le=20)
    recordings: int = setting(8, "Passing ships that the hydrophone records on each of the first 3 days.", ge=1, le=100)
    compression: Literal["gz", "zst"] = setting("gz", "How the AIS files are compressed.")
    true_positions: bool = setting(True, "Write every ship's true position at each 5 s.")
    seed: int = setting(0, "Seeds the ships, their voyages and the faults.", ge=0, lt=2**31)

    def archive_files(self) -> dict[date, str]:
        return self._files("ais", FIRST_DAY, self.days)

    def new_files(self) -> dict[date, str]:
        return self._files("new", FIRST_NEW_DAY, self.new_days)

    def _files(self, folder: str, first: date, count: int) -> dict[date, str]:
        """One file a day, NMEA and DMA CSV in turn."""
        days = [first + timedelta(number) for number in range(count)]
        patterns = ("simulated-{}.nmea", "simulated-{}.csv")
        return {day: f"{folder}/{patterns[n % 2].format(day)}.{self.compression}" for n, day in enumerate(days)}


def harbour_inputs(harbour: HarbourSettings, folder: str) -> dict[str, Any]:
    """The config keys that point at the simulated files in `folder`."""
    files = [f"{folder}/{name}" for name in harbour.archive_files().values()]
    layers = ("land", "ferry_routes", "restricted_areas", "berths")
    lon, lat = (
        start + at_m / scale for start, at_m, scale in zip(ORIGIN, HYDROPHONE_M, METRES_PER_DEGREE, strict=True)
    )
    recordings = f"{folder}/recordings/recordings.csv"
    return {
        "area": AREA,
        "ais": [{"files": of_one_format} for of_one_format in (files[::2], files[1::2]) if of_one_format],
        "vessels": f"{folder}/register.csv",
        "maps": {
            **{layer: f"{folder}/maps/{layer}.geojson" for layer in layers},
            "depth": [{"file": f"{folder}/maps/depth.tif", "positive": "down"}],
        },
        "hydrophones": {"fairway": {"lon": lon, "lat": lat, "table": recordings, "range_m": 650, "clear_m": 1000}},
        "schemes": {"size": {"column": "length", "ranges": {"small": [None, 25], "large": [25, None]}}},
        "labelling": {
            "register": {
                "table": f"{folder}/register.csv",
                "features": ["length", "width"],
                "labels": ["ais_type", "ship_group", "shipsear", "length_class"],
                "refine": [0],
            },
            "sound": {
                "hydrophone": "fairway",
                "labels": ["ship_group", "presence", "size"],
                "audio_features": ["paper", "lofar", "demon"],
                "k": [2, 8],
            },
            "heard_ships": {"hydrophone": "fairway", "codebook": "register", "labels": ["deepship"]},
        },
    }
