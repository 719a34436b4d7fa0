import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# In a checkout the library lies beside the rules; an installed package is on the path already.
sys.path.insert(0, str(Path(workflow.basedir, "workflow")))


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/downloads.smk"
include: "workflow/rules/ais.smk"
include: "workflow/rules/maps.smk"
include: "workflow/rules/tracks.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/encoders.smk"
include: "workflow/rules/clusters.smk"
include: "workflow/rules/labels.smk"
include: "workflow/rules/scoring.smk"
include: "workflow/rules/report.smk"


rule positions:
    input:
        lambda _: POSITIONS_TARGET,


rule tracks:
    input:
        lambda _: TRACKS_TARGET,


rule features:
    input:
        lambda _: FEATURES_TARGET,


rule encounters:
    input:
        lambda _: ENCOUNTERS_TARGET,


rule encoders:
    input:
        lambda _: ENCODERS_TARGET,


rule ablations:
    input:
        lambda _: ABLATIONS_TARGET,


rule clusters:
    input:
        lambda _: CLUSTERS_TARGET,


rule labels:
    input:
        lambda _: LABELS_TARGET,


rule model:
    input:
        lambda _: MODEL_TARGET,


rule report:
    input:
        f"{RESULTS}/report.html",


rule all:
    default_target: True
    input:
        rules.report.input,
