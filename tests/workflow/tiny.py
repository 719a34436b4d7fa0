"""A very small run of the built-in harbour, and how tests compare runs."""

import re
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

BRIEF = {
    "encoders": ["gmae_rex"],
    "training": {"max_epochs": 1, "min_epoch_steps": 4},
    "evaluation": {"extras_for": "none", "bootstrap_draws": 100, "tree_rounds": 10},
    "clustering": {
        "representations": ["behaviour", "expert"],
        "methods": ["leiden"],
        "tuning": {"trials": 2},
        "shap": {"segments": 8, "coalitions": 64},
        "umap": {"epochs": 20},
    },
}
TINY = {
    "name": "tiny",
    "harbour": {"days": 3, "traffic": 0.27},
    **BRIEF,
    "hydrophones": {},
    "labelling": {
        "register": {
            "table": "results/tiny/simulated/register.csv",
            "features": ["length", "width"],
            "labels": ["ship_group"],
        }
    },
}


def rules_run(output):
    """The rule of each job that Snakemake started, or would start."""
    return re.findall(r"^\s*(?:local)?(?:rule|checkpoint) (\w+):$", output, flags=re.MULTILINE)


def days_made(results, rule):
    """The days that the latest job of a daily rule made, by its log."""
    logs = sorted((Path(results) / "logs" / rule).glob("*.log"), key=lambda path: path.stat().st_mtime_ns)
    return re.findall(r"Making ([\d-]+):", logs[-1].read_text()) if logs else []


def users_tables(results):
    return {
        str(path.relative_to(results)): path
        for path in Path(results).rglob("*.parquet")
        if path.relative_to(results).parts[0] not in ("work", "simulated")
    }


def assert_same_tables(results, expected, *, at_least):
    tables, expected_tables = users_tables(results), users_tables(expected)
    assert len(tables) >= at_least
    assert tables.keys() <= expected_tables.keys()
    for name, path in tables.items():
        try:
            assert_frame_equal(pl.read_parquet(path), pl.read_parquet(expected_tables[name]), check_exact=True)
        except AssertionError as error:
            raise AssertionError(f"{name} differs: {error}") from None


def fingerprint(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    assert files
    return {path: (path.stat().st_mtime_ns, hash(path.read_bytes())) for path in files}
