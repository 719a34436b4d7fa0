"""Which column of a table is which. A publisher's layout is one entry in LAYOUTS."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from wakescope.readers.headers import name_key
from wakescope.readers.times import DateOrder

# Names as `name_key` gives them, the most telling first.
OBVIOUS_NAMES = {
    "mmsi": "mmsi userid mmsinumber sourcemmsi shipmmsi vesselmmsi ssvid shipid vesselid craftid boatid",
    "timestamp": (
        "timestamp basedatetime datetime msgtime positiontime positiontimestamp tstamp time epoch unixtime ts t date"
    ),
    "date": "date",
    "lon": "lon longitude long lng x",
    "lat": "lat latitude y",
    "sog": "sog speedoverground speed",
    "cog": "cog courseoverground course",
    "heading": "heading trueheading hdg",
    "status": "navigationalstatus navigationstatus navstatus navstat status",
    "draught": "draught draft",
    "mobile_type": "typeofmobile mobiletype messagetype msgtype messagenr",
    "name": "vesselname shipname name",
    "ship_type": "shiptype vesseltype shiptypecode shipandcargotype aistype",
    "length": "length loa lengthoverall shiplength",
    "width": "width beam breadth shipwidth",
    "to_bow": "tobow dimbow dimensiontobow dima",
    "to_stern": "tostern dimstern dimensiontostern dimb",
    "to_port": "toport dimport dimensiontoport dimc",
    "to_starboard": "tostarboard dimstarboard dimensiontostarboard dimd",
}
# The units that wakescope expects; a name with any other unit is not obvious.
UNITS = {
    **dict.fromkeys(("lon", "lat", "cog", "heading"), "deg degrees dd"),
    **dict.fromkeys(("length", "width", "draught"), "m"),
    **dict.fromkeys(("timestamp", "date"), "utc"),
    "sog": "kn kt kts knots",
}
DMA_HEADER = (
    "Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,ROT,SOG,COG,Heading,IMO,Callsign,Name,"
    "Ship type,Cargo type,Width,Length,Type of position fixing device,Draught,Destination,ETA,Data source type,A,B,C,D"
)
DMA_WIDTHS = (22, 26)
DMA_ROW = re.compile(r'^"?\d\d/\d\d/\d{4} \d\d:\d\d:\d\d"?([;,])"?(Class [AB]|Base Station|AtoN)"?\1"?\d+"?\1')


@dataclass(frozen=True)
class TableLayout:
    recognise: Callable[[set[str]], bool]  # from the keys of the column names
    columns: Mapping[str, str] = field(default_factory=dict)  # those without an obvious name
    is_utc: bool = False
    date_order: DateOrder | None = None
    negative_cog_offset: float | None = None
    may_count_to_360: bool = False  # in longitude


LAYOUTS = {
    "dma": TableLayout(
        lambda keys: {"typeofmobile", "timestamp"} <= keys,
        columns={"to_bow": "a", "to_stern": "b", "to_port": "c", "to_starboard": "d"},
        is_utc=True,
        date_order="day_first",
    ),
    "noaa": TableLayout(lambda keys: "basedatetime" in keys, is_utc=True, negative_cog_offset=409.6),
    "plain": TableLayout(lambda _: True, may_count_to_360=True),
}


def recognise(names: Sequence[str]) -> TableLayout:
    keys = {name_key(name) for name in names}
    return next(layout for layout in LAYOUTS.values() if layout.recognise(keys))


def obvious_spellings(ours: str) -> list[str]:
    return [name + unit for name in OBVIOUS_NAMES[ours].split() for unit in ("", *UNITS.get(ours, "").split())]


def match_columns(names: Sequence[str], given: Mapping[str, str]) -> dict[str, int]:
    """Where each of wakescope's columns is among `names`: under the name `given`, or else an obvious one."""
    keys = [name_key(name) for name in names]
    found = {ours: keys.index(name_key(theirs)) for ours, theirs in given.items() if name_key(theirs) in keys}
    found |= {ours: names.index(theirs) for ours, theirs in given.items() if theirs in names}
    for ours in OBVIOUS_NAMES:
        places = (keys.index(spelling) for spelling in obvious_spellings(ours) if spelling in keys)
        place = next((place for place in places if place not in found.values()), None)
        if ours not in given and place is not None:
            found[ours] = place
    return found
