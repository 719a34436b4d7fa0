# Which runs the encoder rules make, and the settings that each kind gets.

STORE = rules.build_segments.output.store
RUNS = f"{WORK}/encoders"
# Each job's last epoch. Snakemake deletes the outputs of a job that is killed, so this is not one of them.
RESUME = f"{WORK}/resume"
EXAMPLES = f"{RUNS}/examples"
WINNER = f"{RESULTS}/encoders/winner.json"
RUN = "{model}/{feature_set}/seed{seed}"
JOB = "{model}/{part}/seed{seed}"
SEEDS = list(range(settings.seed, settings.seed + settings.evaluation.seeds))
SEGMENT_ENCODERS = [name for name in settings.encoders if name != "context"]
CONTEXT_SEEDS = SEEDS if "context" in settings.encoders else []
CONTEXT_PRETRAINED = f"{RUNS}/context/seed{{seed}}/pretrain"
CONTEXT_MAIN = f"{RUNS}/context/seed{{seed}}/main"
CONTEXT_MODEL = settings.models.context.plain()
for bounded in ("steps", "teaching_steps") if settings.training.max_steps else ():
    CONTEXT_MODEL[bounded] = min(CONTEXT_MODEL[bounded], settings.training.max_steps)
HAS_EXTRAS = settings.evaluation.extras_for != "none"
SCORED_FEATURES = ["debiased", "motion"] if HAS_EXTRAS else ["debiased"]
# "winner" stands for the best of the encoders that read segments; its jobs read winner.json.
WINNERS = ["winner"] if SEGMENT_ENCODERS else []
WITH_EXTRAS = {"none": [], "winner": WINNERS, "all": SEGMENT_ENCODERS}[settings.evaluation.extras_for]
REPRESENTATION_FEATURES = {"learnt": "full", "behaviour": "behaviour"}
SCORE_TABLES = ["scores", "summary", "confusion", "environments", "label_curve", "comparisons"]

LOOP = ["max_epochs", "patience", "max_steps", "min_epoch_steps", "max_epoch_steps"]
LOOP += ["mixed_precision", "cuda_graphs", "compile"]
OBJECTIVE = settings.training.plain("balance_classes") | settings.evaluation.plain("metric")
PRETRAINING = settings.training.plain("learning_rate", *LOOP)
FINETUNING = settings.training.plain("finetune_learning_rate", *LOOP) | OBJECTIVE
PROBING = settings.evaluation.plain("probe_penalties") | OBJECTIVE
BOOTSTRAP = settings.evaluation.plain("bootstrap_draws", "confidence") | {"seed": settings.seed}
HELD_OUT = {"limit": settings.evaluation.max_scored_segments, "seed": settings.seed}
SAMPLING = {
    "max_train": settings.training.max_train_segments,
    "max_validation": settings.training.max_validation_segments,
    "min_group_vessels": settings.evaluation.min_group_vessels,
    "seed": settings.seed,
}
# What each job trains, as (feature_set, stage, percent of the labels). The `main` part chooses the winner.
# The extras share one job, since a small run costs little more than importing torch.
PROBES = {
    "main": [("debiased", "probe", 100)],
    "extras": [("debiased", "untrained", 100), ("motion", "probe", 100), ("motion", "untrained", 100)],
}
LABEL_PERCENTS = sorted(set(settings.evaluation.label_percents))
FINETUNES = {
    "main": [("debiased", "finetune", 100)],
    "extras": [
        *(("debiased", stage, percent) for stage in ("finetune", "scratch") for percent in LABEL_PERCENTS),
        ("debiased", "scratch", 100),
        ("motion", "finetune", 100),
        ("motion", "scratch", 100),
    ],
}
TRAINING_MEMORY_MB, TRAINING_MINUTES = (2000, 30) if settings.budget == "quick" else (8000, 24 * 60)

ABLATIONS = [
    variant | {"name": "_".join(map(str, variant["changes"].values()))}
    for variant in settings.evaluation.ablations.variants()
]


def pretrained(models, feature_sets, seed):
    return expand(rules.pretrain_encoder.output, model=models, feature_set=feature_sets, seed=seed)


def classifiers(models, part, seeds):
    jobs = [*rules.probe_encoder.output, *rules.finetune_encoder.output]
    return expand(jobs, model=models, part=part, seed=seeds)


def model_settings(wildcards):
    return getattr(settings.models, wildcards.model).plain()


def recipe_file(wildcards):
    """The file with the encoder's name and settings, if another rule chooses them."""
    if wildcards.model == "winner":
        return WINNER
    return f"{RUNS}/{wildcards.model}/tuned.json" if settings.evaluation.tuning.trials else []


def recipe_from_config(wildcards):
    return None if recipe_file(wildcards) else {"name": wildcards.model, "settings": model_settings(wildcards)}


def pretrained_candidates(wildcards):
    debiased = pretrained(
        SEGMENT_ENCODERS if wildcards.model == "winner" else wildcards.model, "debiased", wildcards.seed
    )
    return debiased + (pretrained(wildcards.model, "motion", wildcards.seed) if wildcards.part == "extras" else [])


def winner_if_needed(wildcards):
    return WINNER if wildcards.model == "winner" else []


def ablated_settings(wildcards):
    changes = next(variant["changes"] for variant in ABLATIONS if variant["name"] == wildcards.variant)
    return settings.models.gmae_rex.plain() | changes


def ablation_results(variant):
    return [f"{RUNS}/ablations/{variant['name']}/seed{seed}.json" for seed in SEEDS]
