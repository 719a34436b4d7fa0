"""Write a day's reports in the Danish Maritime Authority's CSV layout."""

import polars as pl

from wakescope.simulate.traffic import from_epoch

TYPE_NAMES = {30: "Fishing", 36: "Sailing", 37: "Pleasure", 50: "Pilot", 52: "Tug"}
TYPE_NAMES |= {60: "Passenger", 70: "Cargo", 80: "Tanker", 90: "Other"}
STATUS_NAMES = {
    0: "Under way using engine",
    1: "At anchor",
    5: "Moored",
    7: "Engaged in fishing",
    8: "Under way sailing",
}


def dma_csv(reports: pl.DataFrame) -> bytes:
    """`reports` has its ship's facts on every row."""
    class_a, static = pl.when("class_a"), pl.when("sends_static")
    unknown, undefined, empty = pl.lit("Unknown"), pl.lit("Undefined"), pl.lit(None, pl.String)
    columns = {
        "# Timestamp": from_epoch("epoch_s"),
        "Type of mobile": class_a.then(pl.lit("Class A")).otherwise(pl.lit("Class B")),
        "MMSI": pl.col("mmsi"),
        "Latitude": pl.col("lat").round(6),
        "Longitude": pl.col("lon").round(6),
        "Navigational status": class_a.then(pl.col("status").replace_strict(STATUS_NAMES)).fill_null("Unknown value"),
        "ROT": empty,
        "SOG": pl.col("sog"),
        "COG": pl.col("cog"),
        "Heading": class_a.then("heading"),
        "IMO": unknown,
        "Callsign": unknown,
        "Name": static.then("name"),
        "Ship type": static.then(pl.col("ship_type").replace_strict(TYPE_NAMES)).otherwise(undefined),
        "Cargo type": empty,
        "Width": static.then("width"),
        "Length": static.then("length"),
        "Type of position fixing device": undefined,
        "Draught": static.then(class_a.then("draught")),
        "Destination": unknown,
        "ETA": empty,
        "Data source type": pl.lit("AIS"),
        "A": static.then("to_bow"),
        "B": static.then("to_stern"),
        "C": static.then("to_port"),
        "D": static.then("to_starboard"),
    }
    return reports.select(**columns).write_csv(datetime_format="%d/%m/%Y %H:%M:%S").encode()
