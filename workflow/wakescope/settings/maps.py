"""Map layers."""

from wakescope.settings.base import Group, setting


class MapSettings(Group):
    land: str | None = setting(None, "Land.")
    ferry_routes: str | None = setting(None, "Routes.")
    restricted_areas: str | None = setting(None, "Areas.")
    berths: str | None = setting(None, "Berths.")
    depth: list[dict[str, str]] = setting([], "Depth grids.")
