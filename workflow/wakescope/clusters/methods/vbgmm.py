"""A variational Gaussian mixture with a Dirichlet-process prior (Blei and Jordan 2006)."""

import numpy as np
from scipy.special import betaln, entr, gammaln, multigammaln
from sklearn.mixture import BayesianGaussianMixture

from wakescope.clusters.methods.base import Fit, Method, Parameters
from wakescope.clusters.space import Space
from wakescope.settings.clusters import ClusterSettings


def fit(space: Space, parameters: Parameters, settings: ClusterSettings, seed: int) -> Fit:
    varying = np.ptp(space.vectors, axis=0) > 0
    if not varying.any():
        return Fit(np.zeros(len(space), np.int64))
    points = space.vectors[:, varying].astype(np.float64)
    points -= points.mean(axis=0)
    # scikit-learn's prior weighs as much as one segment for each dimension; its scale is that many variances.
    scale = points.var(axis=0) * settings.vbgmm.variance_prior_share * points.shape[1]
    mixture = BayesianGaussianMixture(
        n_components=min(int(parameters["n_components"]), len(points)),
        covariance_type=settings.vbgmm.covariance,
        weight_concentration_prior=parameters["weight_concentration_prior"],
        mean_precision_prior=parameters["mean_precision_prior"],
        covariance_prior=scale if settings.vbgmm.covariance == "diag" else np.diag(scale),
        max_iter=settings.vbgmm.iterations,
        tol=settings.vbgmm.tolerance * len(points),
        random_state=seed,
    ).fit(points)
    responsibilities = mixture.predict_proba(points)
    return Fit(responsibilities.argmax(axis=1), elbo(mixture, points, responsibilities) / len(points))


def elbo(mixture: BayesianGaussianMixture, points: np.ndarray, responsibilities: np.ndarray) -> float:
    """The whole bound. scikit-learn's `lower_bound_` drops terms that depend on the very priors that are tuned."""
    counts = responsibilities.sum(axis=0)
    concentration = mixture.weight_concentration_prior_
    after = counts[::-1].cumsum()[::-1] - counts
    sticks = betaln(1 + counts, concentration + after) - betaln(1, concentration)
    components = sum(_log_evidence(mixture, points, weights) for weights in responsibilities.T)
    return float(entr(responsibilities).sum() + sticks.sum() + components)


def _log_evidence(mixture: BayesianGaussianMixture, points: np.ndarray, weights: np.ndarray) -> float:
    """The log marginal likelihood of weighted points under the Normal-Wishart prior, or one per dimension."""
    count, dimensions = weights.sum(), points.shape[1]
    offsets = points - mixture.mean_prior_
    total = weights @ offsets
    precision = mixture.mean_precision_prior_ + count
    prior, freedom = mixture.covariance_prior_, mixture.degrees_of_freedom_prior_
    if mixture.covariance_type == "diag":
        log_prior = np.log(prior).sum()
        log_scatter = np.log(prior + weights @ offsets**2 - total**2 / precision).sum()
        gammas = dimensions * (gammaln((freedom + count) / 2) - gammaln(freedom / 2))
    else:
        log_prior = np.linalg.slogdet(prior)[1]
        log_scatter = np.linalg.slogdet(prior + (offsets.T * weights) @ offsets - np.outer(total, total) / precision)[1]
        gammas = multigammaln((freedom + count) / 2, dimensions) - multigammaln(freedom / 2, dimensions)
    spread = np.log(mixture.mean_precision_prior_ / precision) - count * np.log(np.pi)
    return gammas + (dimensions * spread + freedom * log_prior - (freedom + count) * log_scatter) / 2


VBGMM = Method(fit, "euclidean", lambda space, found, settings: found.elbo)
