"""Encoders, their training and their evaluation."""

from typing import Literal, get_args

from wakescope.settings.base import Group

EncoderName = Literal["gmae_rex", "dae", "eae", "transformer", "tcn", "list"]
ENCODERS = list(get_args(EncoderName))


class ModelSettings(Group):
    pass


class TrainingSettings(Group):
    pass


class EvaluationSettings(Group):
    pass
