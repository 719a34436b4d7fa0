"""Labelling jobs, schemes and hydrophones."""

from wakescope.settings.base import Group, setting


class LabellingJob(Group):
    table: str = setting(..., "The items.")


class Scheme(Group):
    pass


class Hydrophone(Group):
    pass
