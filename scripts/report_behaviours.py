"""Draw the report's section on behaviours."""

from typing import TYPE_CHECKING

from wakescope.clusters.behaviour_map import BehaviourMap
from wakescope.clusters.tables import pool_members
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.maps.shapes import Shapes
from wakescope.report.sections.behaviour_results import BehaviourResults
from wakescope.report.sections.behaviours import behaviours_section
from wakescope.settings.clusters import ClusterSettings
from wakescope.storage.records import read_record
from wakescope.storage.tables import read_table, scan_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

TABLES = ("metrics", "agreement", "confounds", "ship_groups", "profiles", "typical", "risk", "umap")

with job(snakemake.log[0]):
    given = snakemake.input
    segments = read_table(given.segments, ["segment_id", "traj_id", "mmsi", "start", "end", "ship_group"])
    ship_names = read_table(given.vessels, ["mmsi", "name"]).rename({"name": "ship_name"})
    members = (
        pool_members(scan_table(given.assignments), read_table(given.pool), segments)
        .join(read_table(given.facts), on="segment_id", maintain_order="left")
        .join(ship_names, on="mmsi", how="left", maintain_order="left")
    )
    results = BehaviourResults(
        map=BehaviourMap.load(given.map),
        members=members,
        behaviours=read_table(given.behaviours, ["segment_id", "cluster"]).join(segments, on="segment_id"),
        shap=read_table(given.shap) if given.shap else None,
        importance=read_table(given.importance) if given.importance else None,
        recovery=read_table(given.recovery) if given.recovery else None,
        name_messages=read_record(given.messages)["messages"],
        store=SegmentStore.open(given.store),
        shapes=Shapes.load(given.shapes),
        **{name: read_table(given[name]) for name in TABLES},
    )
    settings = ClusterSettings.model_validate(snakemake.params.clustering)
    behaviours_section(results, settings, simulated=snakemake.params.simulated).save(snakemake.output[0])
