"""Daily AIS files of United States waters, from NOAA's MarineCadastre."""

from datetime import date
from functools import partial
from pathlib import Path

from wakescope.downloads.archives import verify_zip, verify_zstd
from wakescope.downloads.store import DayStore, locked
from wakescope.downloads.transfer import fetch
from wakescope.errors import InputError
from wakescope.settings.downloads import DownloadSettings

FIRST_DAILY_YEAR, FIRST_ZSTD_YEAR = 2015, 2025


def noaa_day(day: date, store: DayStore, downloads: DownloadSettings, max_expansion: float) -> Path | None:
    if day.year < FIRST_DAILY_YEAR:
        raise InputError(f"Setting `ais.from`: NOAA's daily files begin in {FIRST_DAILY_YEAR}, after {day}.")
    if day.year < FIRST_ZSTD_YEAR:
        url, suffix, verify = f"{downloads.noaa_zip_url}/{day.year}/AIS_{day:%Y_%m_%d}.zip", ".zip", verify_zip
    else:
        url, suffix, verify = f"{downloads.noaa_zst_url}/csv{day.year}/ais-{day}.csv.zst", ".csv.zst", verify_zstd
    with locked(store.folder, f"{day:%Y-%m}"):
        if not store.find(day):
            fetch(url, store.national(day, suffix), partial(verify, max_expansion=max_expansion), downloads)
        return store.find(day)
