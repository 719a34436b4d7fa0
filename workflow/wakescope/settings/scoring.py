"""The saved model and what it scores."""

from wakescope.settings.base import Group


class ScoringSettings(Group):
    pass
