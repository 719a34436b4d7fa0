"""The built-in, simulated harbour."""

from typing import Any

from wakescope.settings.base import Group, setting


class HarbourSettings(Group):
    days: int = setting(6, "Days of traffic.")
    traffic: float = setting(1.0, "Scales the number of voyages.")


def harbour_inputs(harbour: HarbourSettings, folder: str) -> dict[str, Any]:
    """The config keys that point at the simulated files in `folder`."""
    return {"ais": [{"files": f"{folder}/ais/*"}]}
