# Encoders: pretraining, probe and fine-tuning for each, and the winner's representations.


include: "encoders_inputs.smk"


ENCODERS_TARGET = [
    f"{RESULTS}/encoders/scores.parquet",
    *expand(f"{RESULTS}/embeddings/{{name}}.parquet", name=["learnt", "behaviour", "untrained"]),
    *([f"{RESULTS}/embeddings/context.parquet"] if CONTEXT_SEEDS else []),
    *([f"{RESULTS}/encoders/uncertainty.parquet"] if "eae" in settings.encoders else []),
]
ABLATIONS_TARGET = [f"{RESULTS}/encoders/ablations.parquet"]


rule choose_examples:
    """Draw the training and validation segments that all encoders and controls share."""
    input:
        segments=rules.build_segments.output.segments,
    output:
        directory(EXAMPLES),
    log:
        f"{LOGS}/choose_examples.log",
    benchmark:
        f"{BENCHMARKS}/choose_examples.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(1000),
        runtime=10,
    params:
        code=code("choose_examples"),
        sampling=SAMPLING,
    script:
        "../../scripts/choose_examples.py"


rule tune_encoder:
    """Search one encoder's sizes on validation data."""
    input:
        store=STORE,
        examples=EXAMPLES,
    output:
        recipe=f"{RUNS}/{{model}}/tuned.json",
        trials=f"{RESULTS}/encoders/trials/{{model}}.parquet",
    log:
        f"{LOGS}/tune_encoder/{{model}}.log",
    benchmark:
        f"{BENCHMARKS}/tune_encoder/{{model}}.tsv"
    wildcard_constraints:
        model=r"\w+",
    conda:
        ENV
    threads: settings.training.threads
    resources:
        mem_mb=memory(TRAINING_MEMORY_MB),
        runtime=2 * TRAINING_MINUTES,
        gpu=settings.training.gpus,
    params:
        code=code("tune_encoder"),
        model=model_settings,
        seed=settings.seed,
        training=PRETRAINING | FINETUNING,
        probing=PROBING,
        tuning=settings.evaluation.tuning.plain(),
        resume=f"{RESUME}/{{model}}/tuning",
    script:
        "../../scripts/tune_encoder.py"


rule pretrain_encoder:
    """Train one encoder without labels, on one feature set, with one seed."""
    input:
        store=STORE,
        examples=EXAMPLES,
        recipe=recipe_file,
    output:
        directory(f"{RUNS}/{RUN}/pretrain"),
    log:
        f"{LOGS}/pretrain_encoder/{RUN}.log",
    benchmark:
        f"{BENCHMARKS}/pretrain_encoder/{RUN}.tsv"
    conda:
        ENV
    threads: settings.training.threads
    resources:
        mem_mb=memory(TRAINING_MEMORY_MB),
        runtime=TRAINING_MINUTES,
        gpu=settings.training.gpus,
    params:
        code=code("pretrain_encoder"),
        recipe=recipe_from_config,
        feature_set="{feature_set}",
        seed=lambda wildcards: int(wildcards.seed),
        training=PRETRAINING,
        resume=f"{RESUME}/{RUN}/pretraining",
    script:
        "../../scripts/pretrain_encoder.py"


rule probe_encoder:
    """Fit linear probes on a frozen encoder, pretrained or untrained."""
    input:
        store=STORE,
        examples=EXAMPLES,
        pretrained=pretrained_candidates,
        winner=winner_if_needed,
    output:
        directory(f"{RUNS}/{JOB}/probe"),
    log:
        f"{LOGS}/probe_encoder/{JOB}.log",
    benchmark:
        f"{BENCHMARKS}/probe_encoder/{JOB}.tsv"
    conda:
        ENV
    threads: settings.training.threads
    resources:
        mem_mb=memory(TRAINING_MEMORY_MB),
        runtime=TRAINING_MINUTES,
        gpu=settings.training.gpus,
    params:
        code=code("probe_encoder"),
        runs=lambda wildcards: PROBES[wildcards.part],
        probing=PROBING,
    script:
        "../../scripts/probe_encoder.py"


rule finetune_encoder:
    """Train an encoder and a head on some or all labels, after pretraining or from scratch."""
    input:
        store=STORE,
        examples=EXAMPLES,
        pretrained=pretrained_candidates,
        winner=winner_if_needed,
    output:
        directory(f"{RUNS}/{JOB}/finetune"),
    log:
        f"{LOGS}/finetune_encoder/{JOB}.log",
    benchmark:
        f"{BENCHMARKS}/finetune_encoder/{JOB}.tsv"
    conda:
        ENV
    threads: settings.training.threads
    resources:
        mem_mb=memory(TRAINING_MEMORY_MB),
        runtime=lambda wildcards: TRAINING_MINUTES * (2 if wildcards.part == "extras" else 1),
        gpu=settings.training.gpus,
    params:
        code=code("finetune_encoder"),
        runs=lambda wildcards: FINETUNES[wildcards.part],
        training=FINETUNING,
        resume=f"{RESUME}/{JOB}",
    script:
        "../../scripts/finetune_encoder.py"


rule choose_winner:
    """Pick the best encoder on validation data."""
    input:
        classifiers(SEGMENT_ENCODERS, "main", SEEDS),
        expand(CONTEXT_MAIN, seed=CONTEXT_SEEDS),
    output:
        WINNER,
    log:
        f"{LOGS}/choose_winner.log",
    benchmark:
        f"{BENCHMARKS}/choose_winner.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(500),
        runtime=5,
    params:
        code=code("choose_winner"),
        choose_by=settings.evaluation.choose_by,
        order=settings.encoders,
        otherwise={"name": "gmae_rex", "settings": settings.models.gmae_rex.plain()},
    script:
        "../../scripts/choose_winner.py"


rule pretrain_representation:
    """Train the best encoder of segments anew on other features: the paper's Pipeline 2."""
    input:
        store=STORE,
        examples=EXAMPLES,
        recipe=WINNER,
    output:
        directory(f"{RESULTS}/encoders/representations/{{representation}}"),
    log:
        f"{LOGS}/pretrain_representation/{{representation}}.log",
    benchmark:
        f"{BENCHMARKS}/pretrain_representation/{{representation}}.tsv"
    wildcard_constraints:
        representation="learnt|behaviour",
    conda:
        ENV
    threads: settings.training.threads
    resources:
        mem_mb=memory(TRAINING_MEMORY_MB),
        runtime=TRAINING_MINUTES,
        gpu=settings.training.gpus,
    params:
        code=code("pretrain_encoder"),
        recipe=None,
        feature_set=lambda wildcards: REPRESENTATION_FEATURES[wildcards.representation],
        seed=settings.seed,
        training=PRETRAINING,
        resume=f"{RESUME}/winner/{{representation}}_representation",
    script:
        "../../scripts/pretrain_encoder.py"


rule embed_segments:
    """Embed every segment with both representations, and with an untrained encoder."""
    input:
        store=STORE,
        segments=rules.build_segments.output.segments,
        learnt=f"{RESULTS}/encoders/representations/learnt",
        behaviour=f"{RESULTS}/encoders/representations/behaviour",
    output:
        learnt=f"{RESULTS}/embeddings/learnt.parquet",
        behaviour=f"{RESULTS}/embeddings/behaviour.parquet",
        untrained=f"{RESULTS}/embeddings/untrained.parquet",
    log:
        f"{LOGS}/embed_segments.log",
    benchmark:
        f"{BENCHMARKS}/embed_segments.tsv"
    conda:
        ENV
    threads: settings.training.threads
    resources:
        mem_mb=memory(TRAINING_MEMORY_MB),
        runtime=TRAINING_MINUTES,
    params:
        code=code("embed_segments"),
    script:
        "../../scripts/embed_segments.py"


rule segment_uncertainty:
    """Give the evidential autoencoder's uncertainty about every segment."""
    input:
        store=STORE,
        segments=rules.build_segments.output.segments,
        encoder=pretrained("eae", "debiased", settings.seed)[0],
    output:
        f"{RESULTS}/encoders/uncertainty.parquet",
    log:
        f"{LOGS}/segment_uncertainty.log",
    benchmark:
        f"{BENCHMARKS}/segment_uncertainty.tsv"
    conda:
        ENV
    threads: settings.training.threads
    resources:
        mem_mb=memory(TRAINING_MEMORY_MB),
        runtime=TRAINING_MINUTES,
    params:
        code=code("segment_uncertainty"),
    script:
        "../../scripts/segment_uncertainty.py"
