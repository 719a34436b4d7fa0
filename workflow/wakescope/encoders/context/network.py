"""The `context` encoder: a few small networks describe each view, and a stretch of time is the mean of its views."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from wakescope.segments.views import LEG_CHANNELS, LEG_MINUTES, MINUTE_CHANNELS, STEPS, Viewer, anchors
from wakescope.tracks.ranges import expand

PATCH_STEPS = 4
MINUTES_WIDTH, LEGS_WIDTH = 128, 48
DESCRIPTION_WIDTH = 2 * MINUTES_WIDTH
DAY_SPAN_MIN = 1440
SPANS_MIN = (0, DAY_SPAN_MIN)  # the window's own view, and the day around it
MOMENTS_AT_ONCE, VIEWS_AT_ONCE = 512, 2048


def _patches(channels: int, patch_width: int, width: int) -> nn.Sequential:
    """Two strided convolutions, written as matrix products, which a CPU runs faster."""
    return nn.Sequential(
        nn.Unflatten(-1, (STEPS // PATCH_STEPS, PATCH_STEPS * channels)),
        nn.Linear(PATCH_STEPS * channels, patch_width),
        nn.ReLU(),
        nn.Flatten(-2),
        nn.Linear(STEPS // PATCH_STEPS * patch_width, width),
        nn.ReLU(),
    )


def _batches(items: np.ndarray, size: int) -> list[np.ndarray]:
    return [items[start : start + size] for start in range(0, len(items), size)]


class Member(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.minutes = _patches(MINUTE_CHANNELS, 64, MINUTES_WIDTH).extend(
            nn.Sequential(nn.Linear(MINUTES_WIDTH, MINUTES_WIDTH), nn.ReLU())
        )
        self.legs = nn.ModuleList(_patches(LEG_CHANNELS, 32, LEGS_WIDTH) for _ in LEG_MINUTES)
        self.mix = nn.Sequential(nn.Linear(MINUTES_WIDTH + len(LEG_MINUTES) * LEGS_WIDTH, MINUTES_WIDTH), nn.ReLU())
        self.summary = nn.Sequential(
            nn.BatchNorm1d(DESCRIPTION_WIDTH), nn.Linear(DESCRIPTION_WIDTH, DESCRIPTION_WIDTH), nn.ReLU()
        )

    def forward(self, views: Tensor) -> Tensor:
        """[..., DESCRIPTION_WIDTH]: first what the minutes alone show, then what all scales show together."""
        if not torch.is_autocast_enabled(views.device.type):
            views = views.float()  # a bank keeps them in bfloat16
        minutes, *legs = views.split([STEPS * MINUTE_CHANNELS, *[STEPS * LEG_CHANNELS] * len(self.legs)], -1)
        near = self.minutes(minutes.contiguous())
        far = [layers(scale.contiguous()) for layers, scale in zip(self.legs, legs, strict=True)]
        return torch.cat([near, self.mix(torch.cat([near, *far], -1))], -1)


class ContextEncoder(nn.Module):
    """Each member alone soon learns its training ships by heart. Together their errors cancel."""

    centre: Tensor
    axes: Tensor

    def __init__(self, settings: dict[str, Any], seed: int) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.settings, self.seed, self.width = settings, seed, settings["width"]
        self.members = nn.ModuleList(Member() for _ in range(settings["members"]))
        features = 2 * DESCRIPTION_WIDTH * len(self.members)
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("axes", torch.zeros(features, self.width))

    def describe(self, views: Tensor) -> Tensor:
        """[..., members * DESCRIPTION_WIDTH]."""
        return torch.cat([member(views) for member in self.members], -1)

    def summarise(self, mean: Tensor) -> Tensor:
        """[n, width], from the mean description of some views."""
        return (self._features(mean) - self.centre) @ self.axes

    @torch.no_grad()
    def fit_axes(self, means: Tensor) -> None:
        """The embedding is the standardised features' principal components, with a mean variance of 1."""
        features = self.eval()._features(means)
        self.centre, deviation = features.mean(0), features.std(0, correction=0)
        scale = deviation + 0.1 * deviation.mean() + 1e-6  # a unit that hardly ever fires is not blown up
        scale[: len(scale) // 2] *= 2  # the summaries tell more of a ship than the descriptions before them
        standard = (features - self.centre) / scale
        _, strength, axes = torch.svd_lowrank(standard, min(2 * self.width, *standard.shape), niter=3)
        size = (strength[: self.width].square().sum() / len(standard) / self.width).sqrt().clamp(min=1e-3)
        self.axes.zero_()[:, : axes.shape[1]] = axes[:, : self.width] / scale[:, None] / size

    def embed(
        self, series: pl.DataFrame, mmsi: np.ndarray, minute: np.ndarray, spans_min: Sequence[int] = SPANS_MIN
    ) -> np.ndarray:
        """[moments, spans * width]: the ship over each span of time around each moment of a minute series."""
        reach = np.array(spans_min) // 2
        return self._embed(series, mmsi, minute, minute[:, None] - reach, minute[:, None] + reach)

    def embed_between(self, series: pl.DataFrame, mmsi: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """[stretches, width]: the ship from a first to a last minute, such as over a voyage or all its time."""
        return self._embed(series, mmsi, (first + last) // 2, first[:, None], last[:, None])

    def _features(self, mean: Tensor) -> Tensor:
        parts = zip(self.members, mean.split(DESCRIPTION_WIDTH, -1), strict=True)
        return torch.cat([mean, *(member.get_submodule("summary")(part) for member, part in parts)], -1)

    @torch.no_grad()
    def _embed(
        self, series: pl.DataFrame, mmsi: np.ndarray, middle: np.ndarray, first: np.ndarray, last: np.ndarray
    ) -> np.ndarray:
        """A stretch is the view from its middle, which even a ship at rest has, and those of its time under way."""
        self.eval()
        viewer, device = Viewer(series), self.centre.device
        anchor_mmsi, anchor_minute = anchors(series).select("mmsi", "minute").to_numpy().T
        keys = viewer.windows.keys_of(anchor_mmsi, anchor_minute)
        start, end = (np.searchsorted(keys, viewer.windows.keys_of(mmsi[:, None], edge)) for edge in (first, last + 1))

        def described(mmsi: np.ndarray, minute: np.ndarray) -> Tensor:
            return self.describe(torch.from_numpy(viewer(mmsi, minute)).to(device))

        embeddings, order = np.empty((*first.shape, self.width), np.float32), np.lexsort((middle, mmsi))
        for some in _batches(order, MOMENTS_AT_ONCE):
            # The edges cut the anchors into runs. Each run that is in a stretch is described and summed once.
            edges, at = np.unique([start[some], end[some]], return_inverse=True)
            covered = (np.bincount(at[0].ravel(), minlength=len(edges)) - np.bincount(at[1].ravel())).cumsum() > 0
            run, number = expand(np.diff(edges) * covered[:-1])
            sums = torch.zeros(len(edges), len(self.centre) // 2, dtype=torch.float64, device=device)
            for part in _batches(np.arange(len(run)), VIEWS_AT_ONCE):
                rows = edges[run[part]] + number[part]
                descriptions = described(anchor_mmsi[rows], anchor_minute[rows]).double()
                sums.index_add_(0, torch.from_numpy(run[part] + 1).to(device), descriptions)
            sums = sums.cumsum(0)
            total = (sums[at[1]] - sums[at[0]]).float() + described(mmsi[some], middle[some])[:, None]
            mean = total / torch.from_numpy(end[some] - start[some] + 1).to(device)[..., None]
            embeddings[some] = self.summarise(mean.flatten(0, 1)).unflatten(0, mean.shape[:2]).cpu().numpy()
        return embeddings.reshape(len(mmsi), first.shape[1] * self.width)
