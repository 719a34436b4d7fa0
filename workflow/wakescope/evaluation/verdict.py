"""Whether the best encoder beats the controls, in words."""

import polars as pl

from wakescope.evaluation.bootstrap import MIN_BOOTSTRAP_VESSELS

NAMES = {
    "gmae_rex": "GMAE-REx",
    "dae": "DAE",
    "eae": "EAE",
    "transformer": "Transformer",
    "tcn": "TCN",
    "list": "LiST",
    "majority": "the majority class",
    "status_only": "status alone",
    "trees": "boosted trees",
    "untrained": "the untrained encoder",
    "scratch": "training from scratch",
    "probe": "linear probe",
    "finetune": "fine-tuned",
    "macro_f1": "macro-F1",
    "accuracy": "accuracy",
}


def verdict(comparisons: pl.DataFrame, metric: str, confidence: float) -> list[str]:
    """The encoder was chosen on validation data. It meets the control that is strongest on the test data."""
    rows = comparisons.filter(feature_set="debiased").sort("control_score", "control", descending=True)
    everyone, unseen = rows.filter(on="all", metric=metric), rows.filter(on="unseen", metric=metric)
    if everyone.is_empty():
        return ["No encoder could be compared with the controls: the test data has no vessel of a scored group."]
    best = everyone.row(0, named=True)
    all_unseen = not unseen.is_empty() and unseen["vessels"][0] == best["vessels"]
    ships = f"{best['vessels']} test vessel{'s' * (best['vessels'] > 1)}{', none seen in training' * all_unseen}"
    sentences = [
        f"The best encoder, {NAMES[best['model']]} ({NAMES[best['stage']]}), scores {NAMES[metric]} "
        f"{best['score']:.2f} on {ships}. The best control, {NAMES[best['control']]}, "
        f"scores {best['control_score']:.2f}: {_outcome(best, confidence)}."
    ]
    trees = everyone.filter(control="trees").row(0, named=True)
    if best["control"] != "trees":
        sentences.append(f"Boosted trees score {trees['control_score']:.2f}: {_outcome(trees, confidence)}.")
    told = [best, trees]
    if unseen.is_empty():
        sentences.append("Every test vessel was also in training, so this says nothing about new vessels.")
    elif not all_unseen:
        told.append(new := unseen.row(0, named=True))
        sentences.append(
            f"On those never seen in training ({new['vessels']}) the encoder scores {new['score']:.2f} and "
            f"{NAMES[new['control']]} {new['control_score']:.2f}: {_outcome(new, confidence)}."
        )
    return sentences + _other_defeats(rows, told, confidence)


def _other_defeats(rows: pl.DataFrame, told: list[dict], confidence: float) -> list[str]:
    """A control that wins by the other metric, or without the best score, must not go unmentioned."""
    defeats = rows.filter(pl.col("difference_high") < 0).sort("on", maintain_order=True).to_dicts()
    winners, sentences = {row["control"] for row in told if row in defeats}, []
    for row in defeats:
        if row["control"] not in winners:
            winners.add(row["control"])
            sentences.append(
                f"By {NAMES[row['metric']]} on {row['on']} test vessels the encoder scores {row['score']:.2f} and "
                f"{NAMES[row['control']]} {row['control_score']:.2f}: {_outcome(row, confidence)}."
            )
    return sentences


def pretraining_verdict(label_curve: pl.DataFrame, model: str, metric: str, confidence: float) -> list[str]:
    """For each point of the test data's label curve, whether pretraining earned its cost."""
    rows = label_curve.filter(model=model, stage="finetune", split="test").sort("percent")
    sentences = []
    for percent, gain, low, high in rows.select("percent", pl.col(f"^{metric}_gain.*$")).iter_rows():
        if low is None:
            outcome = "on too few vessels to judge"
        else:
            effect = "helps" if low > 0 else "hurts" if high < 0 else "makes no clear difference"
            outcome = f"{confidence:.0%} interval {low:+.2f} to {high:+.2f}, so it {effect}"
        sentences.append(
            f"With {percent}% of the labels, pretraining changes {NAMES[metric]} by {gain:+.2f}, {outcome}."
        )
    return sentences


def _outcome(row: dict, confidence: float) -> str:
    low, high = row["difference_low"], row["difference_high"]
    if low is None:
        return f"fewer than {MIN_BOOTSTRAP_VESSELS} vessels are too few to say which is better"
    lead = f"(encoder minus control {row['difference']:+.2f}, {confidence:.0%} interval {low:+.2f} to {high:+.2f})"
    if low > 0:
        return f"the encoder wins by more than the interval {lead}"
    if high < 0:
        winner = "boosted trees win" if row["control"] == "trees" else "the control wins"
        return f"{winner} by more than the interval {lead}"
    if row["difference"] < 0:
        ahead = "boosted trees are" if row["control"] == "trees" else "the control is"
        return f"{ahead} ahead, but within the interval {lead}"
    return f"the encoder does not beat this control by more than the interval {lead}"
