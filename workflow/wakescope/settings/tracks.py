"""Cleaning, splitting and smoothing."""

from wakescope.settings.base import Group


class TrackSettings(Group):
    pass
