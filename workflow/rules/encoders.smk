# Encoders: pretraining, probe and fine-tuning for each, and the winner's representations.


include: "encoders_inputs.smk"


ENCODERS_TARGET = [
    f"{RESULTS}/encoders/scores.parquet",
    *expand(f"{RESULTS}/embeddings/{{name}}.parquet", name=["learnt", "behaviour", "untrained"]),
    *([f"{RESULTS}/encoders/uncertainty.parquet"] if "eae" in settings.encoders else []),
]
ABLATIONS_TARGET = [f"{RESULTS}/encoders/ablations.parquet"]


rule choose_examples:
    input:
        segments=f"{RESULTS}/segments.parquet",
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
    input:
        store=STORE,
        examples=EXAMPLES,
        pretrained=pretrained_candidates,
        winner=winner_if_needed,
    output:
        directory(f"{RUNS}/{RUN}/{{stage}}"),
    log:
        f"{LOGS}/probe_encoder/{RUN}_{{stage}}.log",
    benchmark:
        f"{BENCHMARKS}/probe_encoder/{RUN}_{{stage}}.tsv"
    wildcard_constraints:
        stage="probe|untrained",
    conda:
        ENV
    threads: settings.training.threads
    resources:
        mem_mb=memory(TRAINING_MEMORY_MB),
        runtime=TRAINING_MINUTES,
        gpu=settings.training.gpus,
    params:
        code=code("probe_encoder"),
        probing=PROBING,
    script:
        "../../scripts/probe_encoder.py"


rule finetune_encoder:
    input:
        store=STORE,
        examples=EXAMPLES,
        pretrained=pretrained_candidates,
        winner=winner_if_needed,
    output:
        directory(f"{RUNS}/{RUN}/{{stage}}{{percent}}"),
    log:
        f"{LOGS}/finetune_encoder/{RUN}_{{stage}}{{percent}}.log",
    benchmark:
        f"{BENCHMARKS}/finetune_encoder/{RUN}_{{stage}}{{percent}}.tsv"
    wildcard_constraints:
        stage="finetune|scratch",
        percent=r"\d+",
    conda:
        ENV
    threads: settings.training.threads
    resources:
        mem_mb=memory(TRAINING_MEMORY_MB),
        runtime=TRAINING_MINUTES,
        gpu=settings.training.gpus,
    params:
        code=code("finetune_encoder"),
        training=FINETUNING,
        resume=f"{RESUME}/{RUN}/{{stage}}_{{percent}}",
    script:
        "../../scripts/finetune_encoder.py"


rule choose_winner:
    input:
        encoder_runs(settings.encoders, "debiased", ["probe", "finetune100"]),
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
    script:
        "../../scripts/choose_winner.py"


# The paper's Pipeline 2: the winner, trained anew on other features.
rule pretrain_representation:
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
    input:
        store=STORE,
        segments=f"{RESULTS}/segments.parquet",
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
    input:
        store=STORE,
        segments=f"{RESULTS}/segments.parquet",
        encoder=f"{RUNS}/eae/debiased/seed{settings.seed}/pretrain",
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
