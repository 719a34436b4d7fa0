"""Record the run's settings, versions and input checksums."""

from pathlib import Path
from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.storage.provenance import checksums, installed_versions
from wakescope.storage.records import read_record, write_record

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    # Snakemake removes a rule's outputs before it runs, so the checksums are also kept elsewhere.
    cache = Path(snakemake.params.cache)
    earlier = read_record(cache)["inputs"] if cache.exists() else []
    inputs = checksums([*snakemake.input, *snakemake.params.recordings], earlier)
    write_record({"inputs": inputs}, cache)
    record = {"settings": snakemake.params.settings, "versions": installed_versions(), "inputs": inputs}
    write_record(record, snakemake.output[0])
