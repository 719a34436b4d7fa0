"""Days share a job by their size, since starting one costs as much as a hundred thin days. Each keeps its own files."""

from collections.abc import Mapping
from datetime import date

BATCH_REPORTS = 1_000_000
# A day weighs this much more than its reports, which keeps a batch under a thousand days.
DAY_OVERHEAD_REPORTS = 1_000


def batch_days(reports: Mapping[date, int]) -> dict[str, list[date]]:
    """The calendar is halved until each block is light enough, so that a new day changes no batch but its own."""

    def blocks(days: list[date], bit: int) -> list[list[date]]:
        if len(days) <= 1 or sum(reports[day] + DAY_OVERHEAD_REPORTS for day in days) <= BATCH_REPORTS:
            return [days] if days else []
        halves = ([day for day in days if day.toordinal() >> bit & 1 == half] for half in (0, 1))
        return [block for half in halves for block in blocks(half, bit - 1)]

    return {f"{days[0]}_{days[-1]}": days for days in blocks(sorted(reports), date.max.toordinal().bit_length())}


def batch_span(name: str) -> tuple[date, date]:
    first, last = map(date.fromisoformat, name.split("_"))
    return first, last
