"""Saved sections, joined into one page that needs no network."""

import base64
import io
from collections.abc import Sequence
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from wakescope.paths import TEMPLATES
from wakescope.storage.atomic import atomic_file
from wakescope.storage.records import read_record

# Pictures beyond this are reduced to 256 colours, a third of the bytes, so that the page stays small enough to mail.
FULL_COLOUR_BYTES = 10_000_000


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
    picture_bytes = sum(picture.stat().st_size for folder in sections for picture in Path(folder).glob("*.png"))
    loaded = [_load_section(Path(folder), few_colours=picture_bytes > FULL_COLOUR_BYTES) for folder in sections]
    interactive = any(kind == "widget" for section in loaded for kind, _ in section["runs"])
    plotly_js = (files("plotly") / "package_data/plotly.min.js").read_text(encoding="utf-8") if interactive else ""
    page = templates().get_template("page.html.j2")
    with atomic_file(path) as partial:
        html = page.render(title=title, sections=loaded, simulated=simulated, plotly_js=plotly_js)
        partial.write_text(html, encoding="utf-8")


def _load_section(folder: Path, *, few_colours: bool) -> dict[str, Any]:
    section = read_record(folder / "section.json")
    for place, block in enumerate(section["blocks"]):
        block["anchor"] = f"{folder.name}-{place}"
        if block["kind"] in ("figure", "card"):
            png = (folder / f"{block['name']}.png").read_bytes()
            block["png_base64"] = base64.b64encode(_with_few_colours(png) if few_colours else png).decode()
    runs = [(kind, list(blocks)) for kind, blocks in groupby(section["blocks"], key=lambda block: block["kind"])]
    return {**section, "anchor": folder.name, "runs": runs}


def _with_few_colours(png: bytes) -> bytes:
    smaller = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(smaller, "png")
    return smaller.getvalue()
