"""What all groups of settings share: strict keys, any letter case, and defaults that follow `budget`."""

import difflib
from collections.abc import Collection
from typing import Annotated, Any, Literal, get_args, get_origin
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from wakescope.errors import InputError

Bounds = tuple[float, float, float, float]
# Goes into paths and wildcards.
NAME_PATTERN = r"^\w[\w.-]*$"
Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN, max_length=100)]


def _known_zone(timezone: str) -> str:
    try:
        return ZoneInfo(timezone).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        known = {zone.lower(): zone for zone in sorted(available_timezones())}
        if timezone.lower() in known:
            return known[timezone.lower()]
        raise ValueError(f"`{timezone}` is no time zone. Write one like `Europe/Berlin` or `UTC`.") from None


TimeZone = Annotated[str, AfterValidator(_known_zone)]


class Group(BaseModel):
    """A group of settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _match_spelling(cls, given: Any) -> Any:
        if given is None:
            return {}
        if not isinstance(given, dict):
            return given
        matched = {}
        for name, value in lower_keys(given).items():
            if name not in cls.model_fields:
                raise ValueError(f"unknown key `{name}`. {suggest(name, list(cls.model_fields))}")
            annotation = cls.model_fields[name].annotation
            if value is None and get_origin(annotation) in (list, dict):
                continue  # a key whose entries are all commented out
            if get_origin(annotation) is list and isinstance(value, str | int | float | dict):
                value = [value]
            matched[name] = _match_choice(value, _choices(annotation))
        return matched

    def plain(self, *names: str, without: Collection[str] = ()) -> dict[str, Any]:
        """These settings as plain values, for a rule's params: just the named ones, or all but those `without`."""
        for name in {*names, *without} - type(self).model_fields.keys():
            raise KeyError(f"{type(self).__name__} has no setting `{name}`")
        return self.model_dump(mode="json", include=set(names) or None, exclude=set(without))


def setting(default: Any, description: str, *, full: Any = ..., **limits: Any) -> Any:
    """A field with its line in the config reference. `full` is its default under `budget: full`, if that differs."""
    return Field(default, description=description, json_schema_extra=None if full is ... else {"full": full}, **limits)


def with_full_defaults(group: type[Group], given: dict[str, Any]) -> dict[str, Any]:
    """`given`, with the defaults of `budget: full` wherever it is silent."""
    merged = lower_keys(given)
    for name, field in group.model_fields.items():
        if isinstance(field.json_schema_extra, dict):
            merged.setdefault(name, field.json_schema_extra["full"])
        elif isinstance(field.default, Group) and isinstance(inner := merged.get(name) or {}, dict):
            merged[name] = with_full_defaults(type(field.default), inner)
    return merged


def lower_keys(given: dict[Any, Any]) -> dict[str, Any]:
    lowered = {}
    for key, value in given.items():
        if (name := str(key).strip().lower()) in lowered:
            raise InputError(f"`{name}` is given twice in the config, in different letter case.")
        lowered[name] = value
    return lowered


def known_columns(columns: dict[str, str], known: Collection[str]) -> dict[str, str]:
    """A `columns` setting, with our names in lower case. One that is not `known` is refused."""
    columns = {ours.strip().lower(): theirs for ours, theirs in columns.items()}
    for ours in columns:
        if ours not in known:
            raise ValueError(f"unknown key `{ours}`. {suggest(ours, list(known))}")
    return columns


def suggest(word: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"Choose from: {', '.join(known)}."


def _choices(annotation: Any) -> dict[str, str]:
    if get_origin(annotation) is Literal:
        return {choice.lower(): choice for choice in get_args(annotation) if isinstance(choice, str)}
    return {key: choice for inner in get_args(annotation) for key, choice in _choices(inner).items()}


def _match_choice(value: Any, choices: dict[str, str]) -> Any:
    if isinstance(value, list):
        return [_match_choice(item, choices) for item in value]
    return choices.get(value.lower(), value) if isinstance(value, str) else value
