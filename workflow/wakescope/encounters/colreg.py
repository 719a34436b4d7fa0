"""Head-on, crossing or overtaking, and who keeps out of the way (COLREG rules 13 to 15, for power-driven ships)."""

import numpy as np
import polars as pl

from wakescope.geo.relative_motion import Array, Relative, direction_deg, on_circle
from wakescope.settings.features import EncounterSettings

KINDS = ("head_on", "crossing", "overtaking")


def classify(seen: Relative, own_mmsi: Array, other_mmsi: Array, settings: EncounterSettings) -> pl.DataFrame:
    """`kind` and `give_way_mmsi`, which is null head-on, where both give way.

    The sectors apply to the line of approach: the bearing that a ship has from afar, against its relative motion.
    Close by, every ship that passes clear draws abeam, whatever the kind.
    """
    other_from_own = direction_deg(-seen.ahead_m_s, -seen.starboard_m_s)
    own_from_other = on_circle(other_from_own + 180 - seen.course_diff_deg)
    overtaken, overtakes = (
        np.abs(bearing - 180) < 90 - settings.overtaking_deg for bearing in (other_from_own, own_from_other)
    )
    head_on = np.abs(seen.course_diff_deg - 180) <= settings.head_on_deg
    kind = np.select([head_on, overtaken | overtakes], [KINDS.index("head_on"), KINDS.index("overtaking")], 1)
    # In a crossing, a ship that steers to port of the own course comes from starboard.
    own_gives_way = np.select([overtakes, overtaken], [True, False], seen.course_diff_deg > 180)
    give_way = pl.Series(np.where(own_gives_way, own_mmsi, other_mmsi)).set(pl.Series(head_on), None)
    return pl.DataFrame({"kind": pl.Series(KINDS).gather(kind), "give_way_mmsi": give_way})
