"""Daily AIS files of United States waters, from NOAA's MarineCadastre."""

from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

from wakescope.downloads.archives import verify_zip, verify_zstd
from wakescope.downloads.store import DayStore, locked
from wakescope.downloads.transfer import NotFoundError, fetch
from wakescope.errors import InputError
from wakescope.settings.downloads import DownloadSettings

FIRST_DAILY_YEAR, FIRST_ZSTD_YEAR = 2015, 2025


def noaa_day(day: date, store: DayStore, downloads: DownloadSettings, max_expansion: float) -> Path | None:
    if day.year < FIRST_DAILY_YEAR:
        raise InputError(f"Setting `ais.from`: NOAA's daily files begin in {FIRST_DAILY_YEAR}, after {day}.")
    with locked(store.folder, f"{day:%Y-%m}"):
        if not store.find(day) and day.year < FIRST_ZSTD_YEAR:
            url = f"{downloads.noaa_zip_url}/{day.year}/AIS_{day:%Y_%m_%d}.zip"
            with suppress(NotFoundError):  # NOAA is moving the earlier years to the newer address
                fetch(url, store.national(day, ".zip"), partial(verify_zip, max_expansion=max_expansion), downloads)
        if not store.find(day):
            url = f"{downloads.noaa_zst_url}/csv{day.year}/ais-{day}.csv.zst"
            fetch(url, store.national(day, ".csv.zst"), partial(verify_zstd, max_expansion=max_expansion), downloads)
        return store.find(day)
