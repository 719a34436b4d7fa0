"""Splitting days, or ships, into training, validation and test."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from statistics import median
from typing import TypeVar

from wakescope.errors import InputError
from wakescope.settings.features import SplitSettings

Unit = TypeVar("Unit")
PARTS = TRAIN, VALIDATION, TEST = "train", "validation", "test"
STRAY = "stray"  # in no part


def split_days(traffic: Mapping[date, float], settings: SplitSettings) -> dict[date, str]:
    """The part of each day, given its amount of traffic."""
    days = full_days(traffic, settings)
    if len(days) < len(PARTS):
        thin = len(traffic) - len(days)
        raise InputError(
            f"Setting `split.by`: `{settings.by}` needs three days of traffic, one each for training, validation and "
            f"test, and there {'is 1' if len(days) == 1 else f'are {len(days)}'}"
            f"{f' (and {thin} with too little traffic to count)' if thin else ''}. "
            "Add days, or set `split: {by: vessel}`."
        )
    parts = split_in_order(days if settings.by == "time" else hash_order(days, settings.seed), settings)
    if settings.by == "time":
        # A thin day stays with the day before it: in training it would let a model see past its test days.
        for before, day in zip(sorted(traffic), sorted(traffic)[1:], strict=False):
            parts.setdefault(day, parts.get(before, TRAIN))
    return {day: parts.get(day, TRAIN) for day in sorted(traffic)}


def full_days(traffic: Mapping[date, float], settings: SplitSettings) -> list[date]:
    """The days with enough traffic to be held out, in order."""
    busy = {day: amount for day, amount in traffic.items() if amount > 0}
    least = settings.stub_share * median(busy.values()) if busy else 0
    return sorted(day for day, amount in busy.items() if amount >= least)


def hash_order(units: Iterable[Unit], seed: int) -> list[Unit]:
    """Shuffled by a hash, so that one more unit leaves the others' order as it was."""
    return sorted(units, key=lambda unit: hashlib.sha256(f"{seed} {unit}".encode()).digest())


def split_in_order(units: Sequence[Unit], settings: SplitSettings) -> dict[Unit, str]:
    """Three or more units, cut in their order into three parts of at least one each."""
    count = len(units)
    test = min(max(1, round(count * settings.test)), count - 2)
    validation = min(max(1, round(count * settings.validation)), count - test - 1)
    parts = [TRAIN] * (count - validation - test) + [VALIDATION] * validation + [TEST] * test
    return dict(zip(units, parts, strict=True))
