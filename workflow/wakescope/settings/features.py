"""The split, features, encounters and segments."""

from wakescope.settings.base import Group, setting


class SplitSettings(Group):
    by: str = setting("day", "day, time or vessel.")


class FeatureSettings(Group):
    pass


class EncounterSettings(Group):
    pass
