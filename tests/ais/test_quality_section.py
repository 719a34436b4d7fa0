from datetime import date

import polars as pl

from wakescope.report.sections.quality import quality_section
from wakescope.storage.audit import audit_rows


def source_audit(source, days, *, faulty=0, used=True):
    reports = sum(days.values())
    parts = [
        audit_rows("files", source, None, read=1, kept=1, dropped={}),
        audit_rows("decode", source, None, read=reports + faulty, kept=reports, dropped={"no usable time": faulty}),
    ]
    for number, rows in days.items():
        day, left_out = date(2022, 5, number), {"day taken from another source": rows * (not used)}
        parts.append(audit_rows("area", source, day, read=rows, kept=rows, dropped={}))
        parts.append(audit_rows("positions", source, day, read=rows, kept=rows * used, dropped=left_out))
        if used:
            counts = {"read": rows, "kept": rows - 10, "dropped": {"on_land": 10}}
            parts.append(
                audit_rows("tracks", source, day, **counts, sailed={"kept": (9000, 3600), "on_land": (1000, 360)})
            )
            parts.append(audit_rows("validation", source, day, read=2 * rows, kept=2 * rows, dropped={}))
    return pl.concat(parts)


def test_the_section_adds_up_and_names_losses_gaps_and_unused_sources(tmp_path):
    receiver = source_audit("receiver", {1: 400, 2: 50, 4: 450}, faulty=100)
    section = quality_section(pl.concat([receiver, source_audit("dma", {1: 250}, used=False)]), simulated=False)
    summary, on_land, loss, unused = section.findings
    assert "1,250 rows were read from 2 files, and 100 of them (8.0%)" in summary
    assert "900 are distinct ship positions in the area. Tracks hold 90.0% of the 30 km sailed." in summary
    assert "10.0% on or across land" in on_land
    assert "`receiver` lost 10%" in loss
    assert "`dma` is not used" in unused
    tables = {block["name"]: block["rows"] for block in section.blocks if block["kind"] == "table"}
    assert ["Building tracks", "receiver", "position reports", "900", "30", "870", "96.7%"] in tables["stages"]
    assert ["Building tracks", "receiver", "on land", "30", "3.3%", "3.0", "0.3"] in tables["reasons"]
    text = " ".join(block.get("text", "") for block in section.blocks)
    assert "without a position: 2022-05-03." in text
    assert "median day's positions: 2022-05-02." in text
    section.save(tmp_path / "quality")
    assert (tmp_path / "quality/daily_counts.png").exists()


def test_a_stamp_in_2099_is_named_and_leaves_the_daily_chart_as_it_was(tmp_path):
    audit = source_audit("receiver", {1: 400, 2: 350})
    stray = [
        audit_rows(stage, "receiver", date(2099, 1, 1), read=1, kept=1, dropped={}) for stage in ("area", "positions")
    ]
    for name, rows in {"without": audit, "with": pl.concat([audit, *stray])}.items():
        section = quality_section(rows, simulated=False)
        section.save(tmp_path / name)
    assert (tmp_path / "with/daily_counts.png").read_bytes() == (tmp_path / "without/daily_counts.png").read_bytes()
    text = " ".join(block.get("text", "") for block in section.blocks)
    assert "wrong clock: 2099-01-01." in text
    assert "Days without a position" not in text
