"""Saved sections, joined into one page that needs no network."""

import base64
from collections.abc import Sequence
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from wakescope.paths import TEMPLATES
from wakescope.storage.atomic import atomic_file
from wakescope.storage.records import read_record


def templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def write_page(path: str | Path, *, title: str, sections: Sequence[str | Path], simulated: bool) -> None:
    """`sections` are folders written by `Section.save`. The page opens with all their findings."""
    loaded = [_load_section(Path(folder)) for folder in sections]
    interactive = any(kind == "widget" for section in loaded for kind, _ in section["runs"])
    plotly_js = (files("plotly") / "package_data/plotly.min.js").read_text(encoding="utf-8") if interactive else ""
    page = templates().get_template("page.html.j2")
    with atomic_file(path) as partial:
        html = page.render(title=title, sections=loaded, simulated=simulated, plotly_js=plotly_js)
        partial.write_text(html, encoding="utf-8")


def _load_section(folder: Path) -> dict[str, Any]:
    section = read_record(folder / "section.json")
    for block in section["blocks"]:
        if block["kind"] in ("figure", "card"):
            block["png_base64"] = base64.b64encode((folder / f"{block['name']}.png").read_bytes()).decode()
    runs = [(kind, list(blocks)) for kind, blocks in groupby(section["blocks"], key=lambda block: block["kind"])]
    return {**section, "anchor": folder.name, "runs": runs}
