"""What became of every row: the audit by stage and source, and each source's daily counts (paper 1's Figure 4)."""

from datetime import date, timedelta

import numpy as np
import polars as pl
from matplotlib.dates import DateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from wakescope.ais.positions import RIVAL
from wakescope.report.section import Section
from wakescope.report.style import GREY, PALETTE, new_figure
from wakescope.storage.audit import KEPT, READ
from wakescope.tracks.coverage import held_sentence, loss_warning

# What a stage does, and what it counts.
STAGES = {
    "files": ("Opening files", "files"),
    "decode": ("Decoding", "lines or rows"),
    "area": ("Cutting to the area", "position reports"),
    "clocks": ("Mending clocks", "position reports; the dropped stamps are replaced"),
    "positions": ("Removing duplicates", "position reports"),
    "stamps": ("Mending coarse stamps", "position reports; the dropped stamps are replaced"),
    "tracks": ("Building tracks", "position reports"),
    "validation": ("Checking interpolated points", "track points"),
    "segments": ("Cutting segments", "track points"),
}
# Rows lost to a fault of the input, and what to look at when there are many.
FAULTS = {
    "bad checksum": "Reception is poor, or the log was altered.",
    "malformed": "Look for a separator inside a value, or for lines that were cut off.",
    "incomplete message": "Parts of messages are missing, or further apart than `ingest.fragment_timeout_s`.",
    "no MMSI": "A spreadsheet may have rounded the numbers.",
    "no position": "Positions have to be in degrees; check the source's `columns`.",
    "no usable time": "Check the source's `timezone`, `date_order` and `columns`.",
}
WORRYING_SHARE, WORRYING_RIVALS = 0.05, 0.25
THIN_DAY_SHARE = 0.25
DAYS_NAMED = 5
STRAY_GAP, STRAY_SHARE = timedelta(days=365), 0.1


def quality_section(audit: pl.DataFrame, *, simulated: bool) -> Section:
    section = Section("Data quality", simulated=simulated)
    totals = audit.group_by("stage", "source", "reason", maintain_order=True).agg(
        pl.sum("rows", "distance_m", "duration_s")
    )
    section.finding(f"{_summary(totals)} {held_sentence(audit)}")
    for warning in filter(None, [loss_warning(audit), *_warnings(totals)]):
        section.finding(warning)
        section.text(warning, warning=True)

    section.text("At every stage and for every source, the rows read are the rows kept plus the rows dropped.")
    section.table("stages", _stages(totals), "The audit. `audit.parquet` holds it day by day.")
    section.table("reasons", _reasons(totals), "Why rows were dropped. Many are no fault, such as static reports.")

    section.heading("Day by day")
    if stray_days := _stray_days(audit):
        section.text(
            f"Days over a year from the rest, which suggests a wrong clock: {_named(stray_days)}. Their positions are"
            " in the tables, but not below."
        )
        audit = audit.filter(~pl.col("day").is_in(stray_days))
    for remark in _remarks_on_days(audit.filter(stage="positions", reason=KEPT)):
        section.text(remark)
    caption = (
        "Above, what each source offers in the area, duplicates included. Below, the track points after"
        " interpolation, from all sources. Days are UTC."
    )
    section.figure("daily_counts", _daily_counts(audit), caption)
    return section


def _rows(totals: pl.DataFrame, stage: str, *reasons: str) -> int:
    return int(totals.filter(pl.col("reason").is_in(reasons), stage=stage)["rows"].sum())


def _summary(totals: pl.DataFrame) -> str:
    files, read, faulty = _rows(totals, "files", READ), _rows(totals, "decode", READ), _rows(totals, "decode", *FAULTS)
    return (
        f"{read:,} rows were read from {files:,} file{'s' * (files != 1)}, and {faulty:,} of them ({faulty / read:.1%})"
        f" were faulty. {_rows(totals, 'positions', KEPT):,} are distinct ship positions in the area."
    )


def _warnings(totals: pl.DataFrame) -> list[str]:
    warnings = []
    for (source,), own in totals.filter(stage="decode").group_by("source", maintain_order=True):
        shares = {reason: _rows(own, "decode", reason) / max(_rows(own, "decode", READ), 1) for reason in FAULTS}
        warnings += [
            f"Source `{source}` lost {share:.0%} of its rows as “{reason}”. {FAULTS[reason]}"
            for reason, share in shares.items()
            if share > WORRYING_SHARE
        ]
        of_source = totals.filter(source=source)
        if (rivals := _rows(of_source, "positions", RIVAL)) > WORRYING_RIVALS * _rows(of_source, "positions", READ):
            warnings.append(
                f"Source `{source}` lost {rivals:,} positions that share their ship and second with another."
                " Have the time stamps lost their seconds, as in a table saved from a spreadsheet?"
            )
        if not _rows(of_source, "area", KEPT):
            warnings.append(f"Source `{source}` has no position in the area.")
        elif not _rows(of_source, "positions", KEPT):
            warnings.append(f"Source `{source}` is not used: all that it offers was taken from another source.")
    return warnings


def _in_order(totals: pl.DataFrame) -> pl.DataFrame:
    return totals.sort(pl.col("stage").cast(pl.Enum(list(STAGES))), maintain_order=True)


def _worded(index: int) -> pl.Expr:
    return pl.col("stage").replace_strict({stage: words[index] for stage, words in STAGES.items()})


def _percent(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
    return pl.when(whole > 0).then(pl.format("{}%", (100 * part / whole).round(1)))


def _stages(totals: pl.DataFrame) -> pl.DataFrame:
    rows, reason = pl.col("rows"), pl.col("reason")
    return (
        _in_order(totals)
        .group_by("stage", "source", maintain_order=True)
        .agg(
            read=rows.filter(reason == READ).sum(),
            dropped=rows.filter(~reason.is_in([READ, KEPT])).sum(),
            kept=rows.filter(reason == KEPT).sum(),
        )
        .select(
            _worded(0),
            "source",
            _worded(1).alias("counts"),
            "read",
            "dropped",
            "kept",
            _percent(pl.col("kept"), pl.col("read")).alias("share kept"),
        )
    )


def _reasons(totals: pl.DataFrame) -> pl.DataFrame:
    read = totals.filter(reason=READ).select("stage", "source", read="rows")
    dropped = totals.filter(~pl.col("reason").is_in([READ, KEPT])).join(read, on=["stage", "source"])
    is_measured = pl.col("stage").is_in(["tracks", "validation"])
    return _in_order(dropped.sort("source", -pl.col("rows"), "reason")).select(
        _worded(0),
        "source",
        pl.col("reason").str.replace_all("_", " "),
        "rows",
        _percent(pl.col("rows"), pl.col("read")).alias("share of those read"),
        km=pl.when(is_measured).then(pl.col("distance_m") / 1000).round(1).cast(pl.String),
        hours=pl.when(is_measured).then(pl.col("duration_s") / 3600).round(1).cast(pl.String),
    )


def _stray_days(audit: pl.DataFrame) -> list[date]:
    daily = audit.filter(pl.col("rows") > 0, stage="area", reason=KEPT).group_by("day").agg(pl.sum("rows")).sort("day")
    period = (pl.col("day").diff() > STRAY_GAP).fill_null(False).cum_sum()
    rows = pl.sum("rows").over("period")
    return daily.with_columns(period=period).filter(rows < STRAY_SHARE * rows.max())["day"].to_list()


def _named(days: list[date]) -> str:
    more = f" and {len(days) - DAYS_NAMED:,} more" if len(days) > DAYS_NAMED else ""
    return ", ".join(map(str, days[:DAYS_NAMED])) + more


def _remarks_on_days(kept: pl.DataFrame) -> list[str]:
    daily = kept.group_by("day").agg(pl.sum("rows")).sort("day")
    days = daily["day"]
    span = pl.date_range(days[0], days[-1], eager=True)
    noted = {
        "Days without a position": span.filter(~span.is_in(days.implode())),
        f"Days with under {THIN_DAY_SHARE:.0%} of the median day's positions": daily.filter(
            pl.col("rows") < THIN_DAY_SHARE * pl.median("rows")
        )["day"],
    }
    remarks = [f"Days with positions: {len(days):,}, from {days[0]} to {days[-1]}."]
    return remarks + [f"{what}: {_named(found.to_list())}." for what, found in noted.items() if len(found)]


def _daily_counts(audit: pl.DataFrame) -> Figure:
    figure, (offered, used) = new_figure(2, size_in=(9, 5), sharex=True)
    kept = audit.filter(pl.col("rows") > 0, reason=KEPT)
    in_area = kept.filter(stage="area")
    sources = in_area["source"].unique(maintain_order=True)
    width = np.timedelta64(timedelta(days=0.9) / len(sources))
    for index, source in enumerate(sources):
        colour = PALETTE[index % len(PALETTE)]
        reports = in_area.filter(source=source)
        beside = (index - (len(sources) - 1) / 2) * width
        offered.bar(reports["day"].to_numpy() + beside, reports["rows"], width, color=colour)
    points = kept.filter(stage="validation").group_by("day").agg(pl.sum("rows"))
    used.bar(points["day"].to_numpy(), points["rows"], 0.9, color=GREY)
    offered.legend(offered.containers, list(sources), loc="lower left", bbox_to_anchor=(0, 1), ncols=4)
    first, last = in_area.select(first=pl.min("day"), last=pl.max("day")).row(0)
    days = np.arange(np.datetime64(first), np.datetime64(last) + 1)
    used.set(xticks=days[:: len(days) // 8 + 1], xlim=(days[0] - 1, days[-1] + 1))
    used.xaxis.set_major_formatter(DateFormatter("%Y-%m-%d"))
    for axes, label in ((offered, "position reports"), (used, "track points")):
        axes.set_ylabel(label)
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return figure
