import json
import zipfile

import pytest

from tests.running import ROOT, run_workflow

START = "var results = {"
SNAKEFILE = """
import sys
from pathlib import Path

include: "workflow/rules/common.smk"

rule report_example:
    output:
        section("example"),
    run:
        import polars as pl
        from wakescope.report.section import Section
        from wakescope.report.style import new_figure

        part = Section("Example", simulated=True)
        part.figure("first_figure", new_figure()[0], "Speeds of <b>*Anna*</b> {{ 1 }}.")
        part.table("first_table", pl.DataFrame(dict(ship=["Berta"])), "Ships of `one` day.")
        part.save(output[0])
"""


@pytest.mark.slow
def test_snakemakes_report_carries_each_figure_and_table_with_its_caption_as_text(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    (tmp_path / "workflow").symlink_to(ROOT / "workflow")
    config = {"name": "example", "harbour": {}}
    run_workflow(tmp_path, config, root=tmp_path)
    run_workflow(tmp_path, config, "--report", tmp_path / "report.zip", root=tmp_path)
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        files = {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}
    assert files["first_figure.png"].startswith(b"\x89PNG")
    assert b"<td>Berta</td>" in files["first_table.html"]
    page = files["report.html"].decode()
    results, _ = json.JSONDecoder().raw_decode(page[page.index(START) + len(START) - 1 :])
    assert {result["labels"]["name"]: result["caption"].strip() for result in results.values()} == {
        "first figure": "<p>Speeds of &lt;b&gt;*Anna*&lt;/b&gt; {{ 1 }}. (Simulated data.)</p>",
        "first table": "<p>Ships of `one` day. (Simulated data.)</p>",
    }
