"""Each clustering method's final fit and measures on made-up embeddings, and DBCV beside the hdbscan package's."""

import argparse
import resource
import tracemalloc

import numpy as np
from hdbscan import validity_index
from measure import show, timed

from wakescope.clusters.behaviour_map import fit_map
from wakescope.clusters.dbcv import dbcv
from wakescope.clusters.fitting import METHODS, Pool, numbered_by_size
from wakescope.clusters.measures import measure
from wakescope.clusters.space import Space
from wakescope.settings.clusters import ClusterSettings

# The costly end of each search: the densest graph, the least pruning of the tree, the most components.
PARAMETERS = {
    "leiden": {"n_neighbors": 50, "resolution": 1.0},
    "hdbscan": {"min_cluster_share": 0.004, "min_samples": 5, "cluster_selection_epsilon": 0.0},
    "vbgmm": {"n_components": 28, "weight_concentration_prior": 0.1, "mean_precision_prior": 0.01},
    "finch": {},
}


def embeddings(count, dimensions, clusters=30):
    """Overlapping clusters of unequal size in 12 dimensions, bent into many, as an encoder's are."""
    random = np.random.default_rng(0)
    labels = random.choice(clusters, count, p=random.dirichlet(np.full(clusters, 3)))
    latent = 1.5 * random.normal(size=(clusters, 12))[labels] + random.normal(size=(count, 12))
    vectors = np.tanh(latent @ random.normal(size=(12, dimensions)) / 6) + 0.05 * random.normal(
        size=(count, dimensions)
    )
    return vectors.astype(np.float32), labels


def fit_and_measure(count, dimensions):
    settings = ClusterSettings(measures={"resamples": 5, "resample_points": 10_000})
    pool = Pool(Space(embeddings(count, dimensions)[0]), settings, seed=0)
    size = f"{count:,} by {dimensions}"
    searched_s = {}
    for metric in ("cosine", "euclidean"):
        with timed() as took:
            pool.space.neighbours(1, metric)
        searched_s[metric] = took.cpu_s
        show(f"{size}: {metric} neighbours, shared", took.cpu_s, "CPU s")
    for name, method in METHODS.items():
        with timed() as took:
            labels = numbered_by_size(method.fit(pool.space, PARAMETERS[name], settings, 0).labels)
            fit_map(pool.space.vectors, labels, method.metric, **settings.membership.plain())
        fit_s = took.cpu_s + (0 if name == "vbgmm" else searched_s[method.metric])
        show(f"{size}: {name} fit with its neighbours ({labels.max() + 1} clusters)", fit_s, "CPU s", at_most=600)
        with timed() as took:
            metrics = measure(pool.space, labels, settings.measures)
            pool.stability(method, PARAMETERS[name], labels)
        assert not metrics["undefined"], metrics["undefined"]
        show(f"{size}: {name} measures with stability", took.cpu_s, "CPU s", at_most=300)
    show(f"{size}: peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, "GB", at_most=4)


def dbcv_beside_hdbscan(count, dimensions):
    for clusters in (3, 30):
        vectors, labels = embeddings(count, dimensions, clusters)
        with timed() as ours:
            dbcv(vectors, labels)
        with timed() as theirs, np.errstate(all="ignore"):
            validity_index(vectors.astype(np.float64), labels)
        what = f"DBCV on {count:,} in {clusters} clusters: hdbscan {theirs.cpu_s:.1f} s, ours {ours.cpu_s:.2f} s"
        show(what, theirs.cpu_s / ours.cpu_s, "times", at_least=5)
    peaks = []
    for part in (count // 2, count, 2 * count):
        vectors, labels = embeddings(part, dimensions, 3)
        tracemalloc.start()
        dbcv(vectors, labels)
        peaks.append(tracemalloc.get_traced_memory()[1] / 2**20)
        tracemalloc.stop()
        show(f"DBCV on {part:,}: peak of its arrays", peaks[-1], "MB")
    show("DBCV: memory for 4 times the points", peaks[-1] / peaks[0], "times", at_most=4)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=50_000, help="0 skips the methods")
    parser.add_argument("--dbcv-points", type=int, default=10_000, help="0 skips the comparison")
    parser.add_argument("--dimensions", type=int, default=128)
    arguments = parser.parse_args()
    dbcv(*embeddings(100, 4, 2))  # compiles
    if arguments.points:
        fit_and_measure(arguments.points, arguments.dimensions)
    if arguments.dbcv_points:
        dbcv_beside_hdbscan(arguments.dbcv_points, arguments.dimensions)
