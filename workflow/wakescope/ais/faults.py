"""Faults of the input that scoring puts in its own words, or can mend."""

from wakescope.errors import InputError


class NoTrafficInArea(InputError):
    pass


class MissingColumns(InputError):
    pass
