"""Decode one source's files of one month, each into a cache of its own."""

import logging
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from wakescope.ais.cache import cache_key, fragments, store
from wakescope.ais.decode import add_up_audits, decode_file
from wakescope.ais.facts import add_up_facts
from wakescope.errors import InputError
from wakescope.jobs import job, progress
from wakescope.settings.ais import AisSource, IngestSettings
from wakescope.storage.records import write_record
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params, name = snakemake.params, snakemake.wildcards.source
    source = AisSource.model_validate({**params.source, "files": list(snakemake.input)})
    ingest = IngestSettings.model_validate(params.ingest)
    cache = Path(params.cache)
    folders = []
    for path in progress(snakemake.input, f"Decoding {name}, {snakemake.wildcards.month}"):
        folders.append(cache / cache_key(path, params.code, params.source, params.area, params.ingest))
        if not folders[-1].exists():
            logging.getLogger("wakescope").info("Decoding %s", path)
            try:
                store(decode_file(Path(path), source, params.area, ingest), folders[-1])
            except InputError as error:
                raise InputError(f"Setting `ais`, source `{name}`: {error}") from error
    for outdated in set(cache.iterdir()) - set(folders):
        shutil.rmtree(outdated)

    audit = read_table(folder / "audit.parquet" for folder in folders).with_columns(source=pl.lit(name))
    facts = read_table(folder / "facts.parquet" for folder in folders)
    write_table(add_up_audits([audit]), snakemake.output.audit)
    write_table(add_up_facts([facts]), snakemake.output.facts)
    write_table(read_table(folder / "heard.parquet" for folder in folders).unique(), snakemake.output.heard)
    write_record({"source": name, "days": fragments(folders)}, snakemake.output.fragments)
