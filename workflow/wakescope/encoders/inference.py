"""Trained networks applied to many segments, a batch at a time."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from wakescope.encoders.batches import READ_BATCH, SegmentLoader, Store
from wakescope.encoders.evidential import uncertainties
from wakescope.encoders.networks import Autoencoder, Classifier, Network
from wakescope.errors import InputError
from wakescope.jobs import progress

REMEDY = "Lower `training.learning_rate` (or `finetune_learning_rate`), or look for wild values."


class Diverged(InputError):
    """A loss or an output became NaN or infinite. A search for sizes survives it, and any other job stops."""


@torch.no_grad()
def _apply(
    function: Callable[[Tensor, Tensor], Tensor], networks: Sequence[Network], segments: SegmentLoader
) -> np.ndarray:
    for network in networks:
        network.to(segments.device).eval()
    results = np.empty(0, np.float32)
    for index, batch in enumerate(progress(segments, "batches", -(-len(segments) // READ_BATCH))):
        result = _finite(function(batch.x, batch.valid), segments).cpu().numpy()
        if index == 0:
            results = np.empty((len(segments), *result.shape[1:]), result.dtype)
        results[index * READ_BATCH :][: len(result)] = result
    return results


def _finite(output: Tensor, segments: SegmentLoader) -> Tensor:
    if not output.isfinite().all():
        name, feature_set = segments.config.name, segments.config.feature_set
        raise Diverged(f"`{name}` on the `{feature_set}` features gives NaN or infinity. {REMEDY}")
    return output


def embed(network: Network, store: Store, rows: np.ndarray) -> np.ndarray:
    """[rows, width]."""
    embeddings = _apply(network.embed, [network], SegmentLoader(store, network.config, rows))
    return embeddings.reshape(len(rows), network.encoder.width)


def classify(classifiers: Sequence[Classifier], segments: SegmentLoader) -> np.ndarray:
    """[segments, classifiers]. Several share each batch, so that the store is read once."""

    def classes(x: Tensor, valid: Tensor) -> Tensor:
        logits = torch.stack([classifier.logits(x, valid) for classifier in classifiers], dim=1)
        return _finite(logits, segments).argmax(-1).to(torch.int8)

    return _apply(classes, classifiers, segments)


def uncertainty(network: Autoencoder, segments: SegmentLoader) -> np.ndarray:
    """[segments, 2]: an evidential autoencoder's aleatoric and epistemic uncertainty."""
    return _apply(lambda x, valid: uncertainties(network.rebuild(x, valid), valid), [network], segments)


@torch.no_grad()
def mean_loss(network: Network, segments: SegmentLoader) -> float:
    """Masks and noise are the same at every call, so that epochs can be compared."""
    network.to(segments.device).eval()
    torch.manual_seed(0)
    return float(torch.stack([network(*batch) * len(batch.x) for batch in segments]).sum()) / len(segments)
