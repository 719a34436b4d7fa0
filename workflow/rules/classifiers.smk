# Classifiers of ship type and of the user's own labels.


include: "classifiers_inputs.smk"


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
