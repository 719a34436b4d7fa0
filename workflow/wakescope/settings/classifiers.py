"""Classifiers that learn a user's own labels."""

from typing import Any, Literal

from pydantic import field_validator, model_validator

from wakescope.settings.base import Group, TimeZone, known_columns, setting

SHIP_TYPE = "ship_type"
LABEL_COLUMNS = ("mmsi", "label", "start", "end", "timestamp", "date")


class ClassifierSettings(Group):
    labels: str = setting(
        ..., "A table of `mmsi` and `label`; with `start` and `end`, or `timestamp`, for part of a ship's time."
    )
    otherwise: str | None = setting(
        None, "The label for what the table leaves out: other ships, or the other time of the ships that it names."
    )
    columns: dict[str, str] = setting(
        {}, f"Your table's names for any of {', '.join(LABEL_COLUMNS)}. Obvious names need no entry."
    )
    timezone: TimeZone = setting("UTC", "The zone of the table's times that carry none, such as `Europe/Berlin`.")
    date_order: Literal["day_first", "month_first"] | None = setting(
        None, "How to read a date such as 01/02/2024. Needed only where the table does not show it."
    )

    @model_validator(mode="before")
    @classmethod
    def _accept_a_path(cls, given: Any) -> Any:
        return {"labels": given} if isinstance(given, str) else given

    @field_validator("columns")
    @classmethod
    def _columns_are_known(cls, columns: dict[str, str]) -> dict[str, str]:
        return known_columns(columns, LABEL_COLUMNS)
