# Which runs the encoder rules make, and the settings that each kind gets.

STORE = f"{WORK}/segments"
RUNS = f"{WORK}/encoders"
# Each job's last epoch. Snakemake deletes the outputs of a job that is killed, so this is not one of them.
RESUME = f"{WORK}/resume"
EXAMPLES = f"{RUNS}/examples"
WINNER = f"{RESULTS}/encoders/winner.json"
RUN = "{model}/{feature_set}/seed{seed}"
SEEDS = list(range(settings.seed, settings.seed + settings.evaluation.seeds))
# "winner" stands for whichever encoder wins; its jobs read winner.json.
WITH_EXTRAS = {"none": [], "winner": ["winner"], "all": settings.encoders}[settings.evaluation.extras_for]
REPRESENTATION_FEATURES = {"learnt": "full", "behaviour": "behaviour"}
SCORE_TABLES = ["scores", "summary", "confusion", "environments", "label_curve", "comparisons"]

LOOP = ["max_epochs", "patience", "max_steps", "min_epoch_steps", "mixed_precision", "cuda_graphs", "compile"]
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
TRAINING_MEMORY_MB, TRAINING_MINUTES = (2000, 30) if settings.budget == "quick" else (8000, 24 * 60)

ABLATIONS = [
    variant | {"name": "_".join(map(str, variant["changes"].values()))}
    for variant in settings.evaluation.ablations.variants()
]


def encoder_runs(models, feature_sets, stages, seeds=SEEDS):
    return expand(f"{RUNS}/{RUN}/{{stage}}", model=models, feature_set=feature_sets, seed=seeds, stage=stages)


def classifiers(wildcards):
    stages = {"debiased": [] if wildcards.model == "winner" else ["probe", "finetune100"]}
    if wildcards.model in WITH_EXTRAS:
        percents = sorted(set(settings.evaluation.label_percents))
        stages["debiased"] += expand("{stage}{percent}", stage=["finetune", "scratch"], percent=percents)
        stages["debiased"] += ["untrained", "scratch100"]
        stages["motion"] = ["probe", "finetune100", "untrained", "scratch100"]
    return [run for name in stages for run in encoder_runs(wildcards.model, name, stages[name], wildcards.seed)]


def all_predictions():
    models = dict.fromkeys([*settings.encoders, *WITH_EXTRAS])
    feature_sets = ["debiased", "motion"] if WITH_EXTRAS else ["debiased"]
    return [
        *expand(f"{RUNS}/predictions/{{model}}/seed{{seed}}.parquet", model=list(models), seed=SEEDS),
        *expand(f"{RUNS}/controls/{{feature_set}}.parquet", feature_set=feature_sets),
    ]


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
    is_open = (wildcards.model, wildcards.feature_set) == ("winner", "debiased")
    models = settings.encoders if is_open else wildcards.model
    return encoder_runs(models, wildcards.feature_set, "pretrain", wildcards.seed)


def winner_if_needed(wildcards):
    return WINNER if wildcards.model == "winner" else []


def ablated_settings(wildcards):
    changes = next(variant["changes"] for variant in ABLATIONS if variant["name"] == wildcards.variant)
    return settings.models.gmae_rex.plain() | changes


def ablation_results(variant):
    return [f"{RUNS}/ablations/{variant['name']}/seed{seed}.json" for seed in SEEDS]
