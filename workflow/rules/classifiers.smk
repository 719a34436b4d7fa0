# Classifiers of ship type and of the user's own labels.

from wakescope.settings.classifiers import SHIP_TYPE

CLASSIFIERS = {SHIP_TYPE: None, **settings.classifiers} if settings.ais else {}
CLASSIFIERS_TARGET = [f"{RESULTS}/classifiers/{name}" for name in CLASSIFIERS]

# `context` learns by comparing ships. A small fleet teaches it little, and may have no segments to train it on.
FEWEST_SHIPS_FOR_ENCODER = 100


def encoder_and_timelines(wildcards):
    """The pretrained `context`, which has seen no label."""
    from wakescope.storage.tables import read_table  # only a run that gets this far pays for polars

    if not CONTEXT_SEEDS or read_table(checkpoints.map_days.get().output.ships).height < FEWEST_SHIPS_FOR_ENCODER:
        return {}
    timelines = {name: TIMELINES[name](wildcards) for name in ("tracks", "stops")}
    return {"encoder": CONTEXT_PRETRAINED.format(seed=settings.seed), **timelines}


def label_table(wildcards):
    given = CLASSIFIERS[wildcards.classifier]
    return users_file(given.labels, f"classifiers.{wildcards.classifier}.labels") if given else []


rule fit_classifier:
    """Teach one classifier its labels, score it on other ships, and label all traffic."""
    input:
        unpack(encoder_and_timelines),
        labels=label_table,
        positions=daily("positions"),
        vessels=f"{RESULTS}/vessels.parquet",
    output:
        directory(f"{RESULTS}/classifiers/{{classifier}}"),
    log:
        f"{LOGS}/fit_classifier/{{classifier}}.log",
    benchmark:
        f"{BENCHMARKS}/fit_classifier/{{classifier}}.tsv"
    wildcard_constraints:
        classifier=r"[^/]+",
    conda:
        ENV
    resources:
        mem_mb=memory(2000),
        runtime=240,
    params:
        code=code("fit_classifier"),
        classifier=lambda wildcards: (given := CLASSIFIERS[wildcards.classifier]) and given.plain(),
        seed=settings.seed,
        scratch=lambda wildcards: WORK,
    script:
        "../../scripts/fit_classifier.py"


rule report_classifiers:
    """Make the report's section on classifiers."""
    input:
        classifiers=CLASSIFIERS_TARGET,
        shapes=f"{WORK}/shapes",
    output:
        section("classifiers"),
    log:
        f"{LOGS}/report_classifiers.log",
    benchmark:
        f"{BENCHMARKS}/report_classifiers.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(1000),
        runtime=10,
    params:
        code=code("report_classifiers"),
        simulated=settings.simulated,
    script:
        "../../scripts/report_classifiers.py"
