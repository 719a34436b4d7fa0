"""Cost follows the data, not the calendar: made-up thin days through Snakemake, up to `encounters`."""

import tempfile
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from tests.benchmarks.measure import show, timed
from tests.running import run_workflow
from tests.workflow.thin_days import FIRST_SHIP, thin_day, write_thin_day

CONFIG = {"name": "thin", "ais": [{"files": "ais/*"}]}
FIRST = date(2021, 1, 1)


def cpu_s(folder):
    with timed() as took:
        run_workflow(folder, CONFIG, "encounters")
    return took.cpu_s


def archive(folder, days):
    (folder / "ais").mkdir(parents=True)
    pl.concat(thin_day(FIRST + timedelta(number)) for number in range(days)).write_csv(folder / "ais/archive.csv")
    return folder


def main():
    with tempfile.TemporaryDirectory() as scratch:
        cpu_s(archive(Path(scratch, "kernels"), 1))  # compiles them
        took = {days: cpu_s(archive(Path(scratch, str(days)), days)) for days in (1, 3, 120, 1000)}
        show("3 thin days", took[3], "CPU s")
        show("120 thin days against 3", took[120] / took[3], "times", at_most=3)
        show("1,000 thin days", took[1000], "CPU s", at_most=90)
        for days in (120, 1000):
            folder = Path(scratch, str(days))
            write_thin_day(folder / "ais", FIRST + timedelta(days), first_ship=FIRST_SHIP + 10)
            show(
                f"one more day with new ships after {days:,}, against a run of one day",
                cpu_s(folder) / took[1],
                "times",
            )


if __name__ == "__main__":
    main()
