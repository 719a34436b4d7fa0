import numpy as np


def blobs(count=300, dimensions=8, clusters=4, spread=0.5, seed=0):
    """Round clusters in random order, and each row's cluster."""
    random = np.random.default_rng(seed)
    labels = random.integers(clusters, size=count)
    centres = 4 * random.normal(size=(clusters, dimensions))
    return (centres[labels] + spread * random.normal(size=(count, dimensions))).astype(np.float32), labels
