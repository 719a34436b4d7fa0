"""Made-up days with next to no traffic: two ships that meet at noon."""

from datetime import datetime, timedelta

import polars as pl

FIRST_SHIP = 211000001
REPORTS = 50


def write_thin_day(folder, day, first_ship=FIRST_SHIP):
    folder.mkdir(exist_ok=True)
    thin_day(day, first_ship).write_csv(folder / f"{day}.csv")


def thin_day(day, first_ship=FIRST_SHIP):
    noon = datetime.fromisoformat(str(day)) + timedelta(hours=12)
    rows = [
        (
            first_ship + ship,
            noon + timedelta(seconds=10 * step),
            10 + ship / 500,
            55 + way * (step - REPORTS / 2) / 2000,
        )
        for ship, way in enumerate((1, -1))
        for step in range(REPORTS)
    ]
    return pl.DataFrame(rows, schema=["mmsi", "timestamp", "lon", "lat"], orient="row")
