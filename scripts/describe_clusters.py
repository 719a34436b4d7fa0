from typing import TYPE_CHECKING

import polars as pl

from wakescope.clusters.profiles import cluster_profiles, risk_cells, segment_facts, typical_segments
from wakescope.clusters.tables import pool_members
from wakescope.clusters.wording import describe
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.settings.clusters import ClusterSettings
from wakescope.storage.records import read_record
from wakescope.storage.tables import read_table, scan_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    given, output = snakemake.input, snakemake.output
    settings = ClusterSettings.model_validate(snakemake.params.clustering)
    store = SegmentStore.open(given.store)
    members = pool_members(scan_table(given.assignments), read_table(given.pool), read_table(given.segments))
    named = members.filter(representation=settings.behaviours_from, method=settings.behaviours_by).sort("row")

    duration_s = (named["end"] - named["start"]).dt.total_seconds().to_numpy()
    facts = segment_facts(store, named["row"].to_numpy(), duration_s).with_columns(named["segment_id"])
    profiles = cluster_profiles(members.join(facts, on="segment_id", maintain_order="left"), settings.wording)
    descriptions = [describe(profile, settings.wording) for profile in profiles.iter_rows(named=True)]
    write_table(facts, output.facts)
    write_table(profiles.insert_column(3, pl.Series("description", descriptions)), output.profiles)

    typical = typical_segments(named, settings.examples)
    write_table(typical.select("cluster", "segment_id", "mmsi", "start", "end"), output.typical)
    write_table(risk_cells(store, named, read_record(given.extent)["bounds"], settings.risk_cell_m), output.risk)
