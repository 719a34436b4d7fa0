from dataclasses import replace

import numpy as np

from wakescope.scoring.description import PATH_POINTS, Description
from wakescope.ship_types import SHIP_GROUPS

SAILING, CARGO = SHIP_GROUPS.index("sailing"), SHIP_GROUPS.index("cargo")
CHANNELS = {"position": [0, 1], "speed": [2, 3], "course": [4, 5]}


def lane(count, *, seed, groups=(CARGO,), per_voyage=1, apart=1.0):
    """Northbound segments. Yachts are slow, and the groups' first statistic lies `apart` deviations apart."""
    rng = np.random.default_rng(seed)
    declared = rng.choice(groups, count // per_voyage).repeat(per_voyage)
    states = rng.normal([0, 0, 0, 0], [60, 0, 0.1, 0.3], (count, PATH_POINTS, 4))
    states[..., 1] = rng.uniform(0, 5000, (count, PATH_POINTS))
    states[..., 3] += np.where(declared == SAILING, 2, 6)[:, None]
    statistics = rng.normal(size=(count, 4, 6)).astype(np.float32)
    statistics[:, 0, 0] += apart * (declared == SAILING)
    embedding = rng.normal(size=(count, 4)).astype(np.float32)
    return Description(embedding, statistics, states, declared, np.arange(count) // per_voyage)


def with_states(description, states):
    return replace(description, states=states)
