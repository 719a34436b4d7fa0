"""The three stages within one job, as tuning and ablations run them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wakescope.encoders.batches import Store
from wakescope.encoders.networks import Autoencoder, Classifier
from wakescope.encoders.probe import fit_probe
from wakescope.encoders.resume import Checkpoints, History
from wakescope.encoders.training import finetune, pretrain
from wakescope.segments.examples import Examples

AfterEpoch = Callable[[History], None]


@dataclass(frozen=True)
class Experiment:
    store: Store
    examples: Examples
    checkpoints: Checkpoints
    training: dict[str, Any]
    probing: dict[str, Any]

    def pretrain(self, network: Autoencoder, after_epoch: AfterEpoch = lambda _: None) -> History:
        checkpoints = self.checkpoints.within("pretrain")
        return pretrain(network, self.store, self.examples, self.training, checkpoints, after_epoch)

    def probe(self, network: Autoencoder) -> tuple[Classifier, float]:
        return fit_probe(network, self.store, self.examples, **self.probing)

    def finetune(self, network: Autoencoder, after_epoch: AfterEpoch = lambda _: None) -> tuple[Classifier, History]:
        checkpoints = self.checkpoints.within("finetune")
        return finetune(network, self.store, self.examples, self.training, checkpoints, after_epoch)
