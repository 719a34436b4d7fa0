"""The paper's Tables 8 to 11 as one table."""

from typing import TYPE_CHECKING

import polars as pl

from wakescope.jobs import job
from wakescope.storage.records import read_record
from wakescope.storage.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    rows = [
        {"table": variant["table"], "varied": variant["varied"], **variant["changes"], **score}
        for variant in snakemake.params.variants
        for path in variant["paths"]
        for score in read_record(path)["scores"]
    ]
    write_table(pl.DataFrame(rows), snakemake.output[0])
