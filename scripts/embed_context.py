"""Embed every segment, track and ship with `context`, and put the encoder beside the other representations."""

import shutil
from typing import TYPE_CHECKING

import polars as pl

from wakescope.encoders.context.embeddings import embed_segments, embed_wholes
from wakescope.encoders.context.saved import load_context
from wakescope.jobs import job
from wakescope.running.listings import day_files
from wakescope.segments.timelines import Timelines
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    given, output = snakemake.input, snakemake.output
    encoder, segments = load_context(given.pretrained), read_table(given.segments)
    timelines = Timelines.open(day_files(given.tracks), day_files(given.stops), given.split)
    embeddings = pl.Series("embedding", embed_segments(encoder, timelines, segments))
    write_table(segments.select("segment_id", embeddings), output.segments)
    for table, path in zip(embed_wholes(encoder, timelines, segments), (output.tracks, output.vessels), strict=True):
        write_table(table, path)
    with atomic_folder(output.encoder) as folder:
        shutil.copytree(given.pretrained, folder, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
