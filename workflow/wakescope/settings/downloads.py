"""Downloads."""

from wakescope.settings.base import Group


class DownloadSettings(Group):
    pass
