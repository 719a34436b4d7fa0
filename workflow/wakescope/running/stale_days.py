"""A daily job's loop: which days of its batch it has to make, from which files."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import polars as pl

from wakescope.running.batches import batch_span
from wakescope.running.listings import (
    Listed,
    is_listing,
    listed_days,
    results_folder,
    table_folder,
    write_listing,
)
from wakescope.running.receipts import Receipts, digest

THIN_BYTES = 200_000


@dataclass(frozen=True)
class Day:
    """One day's work. The keys are the names of the rule's inputs and outputs."""

    input: dict[str, str]
    around: dict[str, dict[date, str]]  # its files with those of the days on either side that the rule was given
    output: dict[str, Path]
    date: date


def stale_days(inputs: Any, outputs: Any, params: Any, around: tuple[str, ...] = ()) -> Iterator[Day]:
    """Each day of a batch that is not whole and current. Write its outputs before asking for the next.

    The arguments are a rule's, by name. Its outputs are listings, written at the end. A day is made from the params,
    its entry in each input that is a listing, and all other inputs. Of the inputs named in `around`, it is also made
    from the day before and the day after.
    """
    listings = dict(outputs.items())
    first_listing = next(iter(listings.values()))
    receipts = Receipts(results_folder(first_listing))
    shared = {name: digest(value) for name, value in params.items()}
    daily: dict[str, dict[date, Listed]] = {}
    for name, given in inputs.items():
        paths = [given] if isinstance(given, str) else list(given)
        if paths and is_listing(paths[0]):
            daily[name] = listed_days(paths)
        else:
            shared |= {path: receipts.stamp(path) for path in paths}

    first, last = batch_span(Path(first_listing).stem)
    entries: dict[str, dict[str, Listed]] = {name: {} for name in listings}
    leading = next(iter(daily))
    for day in (day for day in daily[leading] if first <= day <= last):
        near = {name: _near(listed, day, name in around) for name, listed in daily.items()}
        made_from = shared | {f"{name} of {on}": entry.stamp for name in near for on, entry in near[name].items()}
        files = {name: table_folder(listing) / f"{day}.parquet" for name, listing in listings.items()}
        main, *others = files.values()
        if reason := receipts.why_stale(main, made_from):
            logging.getLogger("wakescope").info("Making %s: %s", day, reason)
            receipts.tear_up(main)
            beside = {name: {on: entry.file for on, entry in near[name].items()} for name in near}
            given = {name: beside[name][day] for name in near}
            # polars' streaming engine keeps a busy day's memory low, but its start-up is half of a thin day's work.
            is_thin = first < last and all(Path(file).stat().st_size < THIN_BYTES for file in beside[leading].values())
            with pl.Config(engine_affinity="in-memory" if is_thin else None):
                yield Day(given, beside, files, day)
            receipts.write(main, made_from, others)
        stamp = receipts.stamp(main)
        for name, file in files.items():
            entries[name][str(day)] = Listed(str(file), stamp)
    for name, listing in listings.items():
        write_listing(entries[name], listing)


def _near(listed: Mapping[date, Listed], day: date, around: bool) -> dict[date, Listed]:
    days = (day + timedelta(days=offset) for offset in ((-1, 0, 1) if around else (0,)))
    return {near: listed[near] for near in days if near in listed}
