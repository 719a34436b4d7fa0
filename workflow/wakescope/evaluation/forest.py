"""scikit-learn's trees as plain arrays, so that a saved model needs neither pickle nor the version that fitted it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from wakescope.kernels import kernel


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, one after another. A leaf is its own child."""

    roots: np.ndarray
    children: np.ndarray  # [nodes, 2]
    feature: np.ndarray
    threshold: np.ndarray
    value: np.ndarray  # [nodes, outputs]

    @classmethod
    def of(cls, trees: Sequence[Any], values: Sequence[np.ndarray]) -> Self:
        """`trees` are the `tree_` of fitted estimators; `values` say what each of their nodes predicts."""
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            both = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(both < 0, np.arange(tree.node_count)[:, None], both))
        feature = np.concatenate([tree.feature for tree in trees]).clip(0)
        threshold = np.concatenate([tree.threshold for tree in trees])
        return cls(roots, np.vstack(children), feature, threshold, np.vstack(values).astype(np.float32))

    @classmethod
    def among(cls, arrays: dict[str, np.ndarray]) -> Self:
        return cls(*(arrays[field.name] for field in fields(cls)))

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """The mean over the trees, [rows, outputs]."""
        rows = np.ascontiguousarray(rows, np.float32)
        return _total(rows, self.roots, self.children, self.feature, self.threshold, self.value) / len(self.roots)


@kernel(boundscheck=True)  # the arrays may come from anyone's model
def _total(
    rows: np.ndarray,
    roots: np.ndarray,
    children: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    value: np.ndarray,
) -> np.ndarray:
    total = np.zeros((len(rows), value.shape[1]), np.float32)
    for row in range(len(rows)):
        for root in roots:
            node, before = root, -1
            while node > before:  # children follow their parents, so only leaves stay put
                before = node
                node = children[node, 1 if rows[row, feature[node]] > threshold[node] else 0]
            for output in range(value.shape[1]):
                total[row, output] += value[node, output]
    return total
