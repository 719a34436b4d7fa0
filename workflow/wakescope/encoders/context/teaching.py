"""`context` with a head that learns labels: on a frozen encoder, or training the encoder too."""

import math
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from wakescope.encoders.context.bank import Bank, spread
from wakescope.encoders.context.loop import train
from wakescope.encoders.context.network import DAY_SPAN_MIN, ContextEncoder
from wakescope.encoders.resume import Checkpoints, fingerprint
from wakescope.segments.examples import window_weights

BATCH, DAY_VIEWS = 64, 8
HEAD_RATE = 0.004
PENALTY = 40  # on the squared weights of the head, divided by the ships that it learns from
ENCODER_RATES = {"probe": 0.0, "untrained": 0.0, "finetune": 0.0003, "scratch": 0.001}  # by stage
SURROUNDINGS_WIDTH = 64
FEWEST_STEPS, STEPS_PER_SHIP = 250, 0.5


@dataclass(frozen=True)
class Lessons:
    """Labelled windows. `surroundings` [windows, columns] is what is known of place and company, if anything."""

    mmsi: np.ndarray
    minute: np.ndarray
    labels: np.ndarray
    surroundings: np.ndarray

    def where(self, chosen: np.ndarray) -> "Lessons":
        return Lessons(self.mmsi[chosen], self.minute[chosen], self.labels[chosen], self.surroundings[chosen])


class Head(nn.Module):
    """Linear in the direction of the motion embedding. The surroundings come in by a way of their own."""

    def __init__(self, width: int, columns: int, classes: int) -> None:
        super().__init__()
        self.motion = nn.Linear(width, classes)
        nn.init.zeros_(self.motion.weight)
        self.surroundings = None
        if columns:
            hidden = nn.Linear(columns, SURROUNDINGS_WIDTH), nn.ReLU(), nn.Dropout(0.2)
            self.surroundings = nn.Sequential(*hidden, nn.Linear(SURROUNDINGS_WIDTH, classes))

    def forward(self, embedding: Tensor, surroundings: Tensor) -> Tensor:
        # The mean of few views lies further out than that of many, so only the direction counts.
        direction = normalize(embedding) * math.sqrt(embedding.shape[1])
        return self.motion(direction) + (self.surroundings(surroundings) if self.surroundings else 0)


class ContextClassifier(nn.Module):
    def __init__(self, encoder: ContextEncoder, columns: int, classes: int) -> None:
        super().__init__()
        torch.manual_seed(encoder.seed)
        self.encoder, self.head = encoder, Head(encoder.width, columns, classes)

    @torch.no_grad()
    def logits(self, embeddings: np.ndarray, surroundings: np.ndarray) -> np.ndarray:
        """`embeddings` are its own encoder's, of the day around each window."""
        inputs = (torch.from_numpy(array).to(self.encoder.centre) for array in (embeddings, surroundings))
        return self.head.eval()(*inputs).cpu().numpy()


def teach(
    start: ContextEncoder,
    bank: Bank,
    lessons: Lessons,
    classes: int,
    encoder_rate: float,
    *,
    balance_classes: bool = True,
    mixed_precision: bool = True,
    checkpoints: Checkpoints | None = None,
) -> ContextClassifier:
    """With an `encoder_rate` of 0 the classifier shares `start`, and otherwise it trains a copy."""
    encoder, device = deepcopy(start) if encoder_rate else start, bank.views.device
    classifier = ContextClassifier(encoder, lessons.surroundings.shape[1], classes)
    lessons = lessons.where(bank.around(lessons.mmsi, lessons.minute, DAY_SPAN_MIN)[1] > 0)
    first, count = bank.around(lessons.mmsi, lessons.minute, DAY_SPAN_MIN)
    chance = window_weights(lessons.mmsi, lessons.labels, balanced=balance_classes)
    ships = len(np.unique(lessons.mmsi))
    so_far = chance.cumsum() / chance.sum()
    labels, surroundings = (torch.from_numpy(array).to(device) for array in (lessons.labels, lessons.surroundings))

    def loss(random: np.random.Generator) -> Tensor:
        drawn = np.searchsorted(so_far, random.random(BATCH)).clip(max=len(so_far) - 1)
        day = first[drawn, None] + spread(count[drawn], DAY_VIEWS, random).astype(np.int64)
        with torch.set_grad_enabled(bool(encoder_rate)):
            embedding = encoder.summarise(encoder.describe(bank.take(day, random)).mean(1).float())
        logits = classifier.head(embedding, surroundings[drawn]).float()
        return cross_entropy(logits, labels[drawn]) + PENALTY / ships * classifier.head.motion.weight.square().sum()

    encoder.eval()
    rates: list[tuple[nn.Module, float]] = [
        (classifier.head, HEAD_RATE),
        *[(encoder, encoder_rate)] * bool(encoder_rate),
    ]
    steps = min(start.settings["teaching_steps"], max(FEWEST_STEPS, round(STEPS_PER_SHIP * ships)))
    data = fingerprint(bank.stamp, chance, *vars(lessons).values())
    train(classifier, loss, rates, steps, start.seed, device, mixed_precision, checkpoints and checkpoints.of(data))
    return classifier
