"""The clustering methods, by the name of their group of settings."""

from wakescope.clusters.methods.finch import FINCH
from wakescope.clusters.methods.hdbscan import HDBSCAN
from wakescope.clusters.methods.leiden import LEIDEN
from wakescope.clusters.methods.vbgmm import VBGMM

METHODS = {"leiden": LEIDEN, "hdbscan": HDBSCAN, "vbgmm": VBGMM, "finch": FINCH}
