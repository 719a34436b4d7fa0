# The saved model, and new traffic scored by it.


include: "scoring_inputs.smk"


PLANTED_DAYS = [f"{SIMULATED}/{name}" for name in settings.harbour.new_files().values()] if settings.simulated else []
NEW_TRAFFIC = settings.scoring.ais or ([AisSource(files=PLANTED_DAYS)] if PLANTED_DAYS else [])
MODEL_TARGET = [f"{RESULTS}/model", *([f"{RESULTS}/scored"] if NEW_TRAFFIC else [])]


rule build_model:
    input:
        segments=f"{RESULTS}/segments.parquet",
        store=f"{WORK}/segments",
        embeddings=f"{RESULTS}/embeddings/behaviour.parquet",
        vessels=f"{RESULTS}/vessels.parquet",
        density=f"{WORK}/density",
        shapes=f"{WORK}/shapes",
        grids=f"{WORK}/grids",
        encoder=f"{RESULTS}/encoders/representations/behaviour",
        behaviours=f"{RESULTS}/clusters/behaviours",
        behaviours_encoder=f"{RESULTS}/encoders/representations/{settings.clustering.behaviours_from}",
        clusters=f"{RESULTS}/clusters/behaviours.parquet",
        classifiers=CLASSIFIERS_TARGET,
        noise=POSITION_NOISE,
        register=register,
    output:
        model=directory(f"{RESULTS}/model"),
        tested=directory(f"{WORK}/scored_test"),
    log:
        f"{LOGS}/build_model.log",
    benchmark:
        f"{BENCHMARKS}/build_model.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(2000),
        runtime=30,
    params:
        code=code("build_model"),
        saved=saved_settings,
    script:
        "../../scripts/build_model.py"


rule score_traffic:
    input:
        model=f"{RESULTS}/model",
        files=scored_files,
    output:
        directory(f"{RESULTS}/scored"),
    log:
        f"{LOGS}/score_traffic.log",
    benchmark:
        f"{BENCHMARKS}/score_traffic.tsv"
    conda:
        ENV
    threads: 2
    resources:
        mem_mb=memory(2000),
        runtime=60,
    params:
        code=code("score_traffic"),
        sources=sources_to_score,
    script:
        "../../scripts/score_traffic.py"


rule report_scoring:
    input:
        model=f"{RESULTS}/model",
        scores=f"{RESULTS}/scored" if NEW_TRAFFIC else f"{WORK}/scored_test",
        truth=f"{SIMULATED}/truth/voyages.parquet" if PLANTED_DAYS and not settings.scoring.ais else [],
    output:
        section("scoring"),
    log:
        f"{LOGS}/report_scoring.log",
    benchmark:
        f"{BENCHMARKS}/report_scoring.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(1000),
        runtime=10,
    params:
        code=code("report_scoring"),
        traffic="new" if NEW_TRAFFIC else "test",
    script:
        "../../scripts/report_scoring.py"
