"""Where AIS comes from, and how it is read."""

from wakescope.settings.base import Group, setting


class AisSource(Group):
    files: str | list[str] | None = setting(None, "A path or glob, or a list of them.")
    timezone: str = setting("UTC", "For stamps that carry no zone.")
    columns: dict[str, str] = setting({}, "Your names for the columns.")


class IngestSettings(Group):
    pass
