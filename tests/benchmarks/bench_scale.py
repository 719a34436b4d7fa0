"""The whole workflow on a simulated archive: time, memory and disk per stage. 730 days are the paper's size.

Usage: python -m tests.benchmarks.bench_scale [DAYS [FOLDER]]
"""

import re
import sys
import tempfile
from pathlib import Path

import polars as pl

from tests.benchmarks.measure import show, timed
from tests.running import run_workflow

# The start of a stage's rule names, and the folders that it writes.
STAGES = {
    "simulation": ("simulate", ["simulated"]),
    "positions": ("decode|map_days|clean_positions|list_vessels", ["work/ais", "positions"]),
    "maps": ("prepare|check_maps", ["work/shapes", "work/grids"]),
    "tracks": (
        "follow_ships|link_tracks|clean_tracks|gather_stops",
        ["tracks", "work/followed", "work/stops", "stops.parquet"],
    ),
    "split, density": ("choose_split|fit_density", ["work/split.parquet", "work/density"]),
    "features": ("compute_features", ["features"]),
    "segments": ("build_segments", ["work/segments", "segments.parquet"]),
    "encounters": ("find_meetings|join_encounters", ["work/meetings", "encounters.parquet"]),
    "encoders": (
        r"\w+_encoder$|\w+_controls|predict|score_enc|choose_(ex|win)|pretrain|embed_seg",
        ["work/encoders", "encoders"],
    ),
    "clusters": (r"\w+_clusters|\w*pool|embed_|name_beh", ["embeddings", "work/clusters", "clusters"]),
    "model": ("build_model|score_traffic", ["model", "scored"]),
    "report": ("report_|write_report|record_run|join_audit", ["report", "report.html"]),
}


def config(days):
    return {
        "name": "scale",
        "harbour": {"days": days, "traffic": 2.3, "vessels": 11000, "true_positions": False, "compression": "zst"},
        "encoders": ["gmae_rex"],
        "training": {"max_steps": 200},
        "hydrophones": {},
        "labelling": {},
    }


def jobs_done(results):
    rows = []
    for log in (results / "logs").rglob("*.log"):
        rule = log.relative_to(results / "logs").parts[0].removesuffix(".log")
        cpu_s, peak_mb = re.findall(r"done in (\S+) CPU s, at most (\d+) MB", log.read_text())[-1]
        stage = next((stage for stage, (rules, _) in STAGES.items() if re.match(rules, rule)), rule)
        rows.append({"stage": stage, "cpu_s": float(cpu_s), "peak_mb": int(peak_mb)})
    return pl.DataFrame(rows)


def disk_mb(*paths):
    return sum(file.stat().st_size for path in paths for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def main(days, folder):
    results = folder / "results/scale"
    with timed() as first_part:
        run_workflow(folder, config(days), "results/scale/work/batches/batches.json")
    with timed() as planning:
        run_workflow(folder, config(days), "--dry-run", "report")
    with timed() as rest:
        run_workflow(folder, config(days), "report")

    print(f"{'stage':<20}{'jobs':>8}{'CPU s':>10}{'peak MB':>10}{'disk MB':>10}")
    jobs = jobs_done(results)
    for stage in dict.fromkeys([*STAGES, *jobs["stage"]]):
        own = jobs.filter(stage=stage)
        stored_mb = disk_mb(*(results / name for name in STAGES.get(stage, ("", []))[1]))
        print(f"{stage:<20}{own.height:>8}{own['cpu_s'].sum():>10.0f}{own['peak_mb'].max():>10}{stored_mb:>10.0f}")
    show("track points", pl.scan_parquet(results / "tracks/*.parquet").select(pl.len()).collect().item())
    show("segments", pl.read_parquet(results / "segments.parquet").height)
    show("whole run, wall", (first_part.wall_s + rest.wall_s) / 60, "min")
    show("whole run, CPU, Snakemake included", (first_part.cpu_s + rest.cpu_s) / 60, "min")
    show("planning, once the days are known", planning.cpu_s, "CPU s", at_most=30)
    show("disk", disk_mb(results) / 1e3, "GB", at_most=35)
    show("report.html", disk_mb(results / "report.html"), "MB", at_most=25)


if __name__ == "__main__":
    days = int(sys.argv[1]) if len(sys.argv) > 1 else 73
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[2] if len(sys.argv) > 2 else scratch).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        main(days, folder)
