"""Communities of the nearest-neighbour graph (Traag et al. 2019)."""

import igraph
import leidenalg
import numpy as np
from scipy import sparse

from wakescope.clusters.measures import modularity, why_undefined
from wakescope.clusters.methods.base import Fit, Method, Parameters
from wakescope.clusters.space import Space
from wakescope.settings.clusters import ClusterSettings


def fit(space: Space, parameters: Parameters, settings: ClusterSettings, seed: int) -> Fit:
    links = sparse.triu(space.graph(int(parameters["n_neighbors"]))).tocoo()
    partition = leidenalg.find_partition(
        igraph.Graph(len(space), np.column_stack([links.row, links.col])),
        leidenalg.RBConfigurationVertexPartition,
        weights=links.data.tolist(),
        resolution_parameter=parameters["resolution"],
        n_iterations=settings.leiden.iterations,
        seed=seed,
    )
    return Fit(np.array(partition.membership))


def objective(space: Space, found: Fit, settings: ClusterSettings) -> float | None:
    # Every trial is judged on one graph: on its own, the sparsest graph would always win.
    graph = space.graph(settings.measures.graph_neighbours)
    return None if why_undefined(found.labels) else modularity(graph, found.labels)


LEIDEN = Method(fit, "cosine", objective)
