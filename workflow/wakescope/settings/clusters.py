"""Behaviour clusters."""

from wakescope.settings.base import Group


class ClusterSettings(Group):
    pass
