"""Encode a day's reports as an NMEA log with tag blocks, all sentences at once."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

STATIC_INTERVAL_S = 360
HEX = np.frombuffer(b"0123456789ABCDEF", np.uint8)
# A field is (value or values, bits); text is (characters, 6 bits each).
Field = tuple[ArrayLike | pl.Series, int]


def nmea_log(reports: pl.DataFrame) -> bytes:
    """`reports` is in order of time, and has its ship's facts on every row."""
    static = reports.filter("sends_static").unique(
        [pl.col("mmsi"), pl.col("epoch_s") // STATIC_INTERVAL_S], keep="first", maintain_order=True
    )
    a, b = reports.filter("class_a"), reports.filter(~pl.col("class_a"))
    static_a, static_b = static.filter("class_a"), static.filter(~pl.col("class_a"))
    voyage = _payload(static_a, _type_5(static_a))
    blocks = [
        (a, _lines(a, "1,1,", _payload(a, _type_1(a)), 0, may_be_corrupt=True)),
        (b, _lines(b, "1,1,", _payload(b, _type_18(b)), 0, may_be_corrupt=True)),
        (
            static_a,
            np.hstack([_lines(static_a, "2,1,1", voyage[:, :60], 0), _lines(static_a, "2,2,1", voyage[:, 60:], 2)]),
        ),
        (static_b, _lines(static_b, "1,1,", _payload(static_b, _type_24a(static_b)), 2)),
        (static_b, _lines(static_b, "1,1,", _payload(static_b, _type_24b(static_b)), 0)),
    ]
    width = max(lines.shape[1] for _, lines in blocks)
    padded = np.vstack([np.pad(lines, ((0, 0), (0, width - lines.shape[1]))) for _, lines in blocks])
    order = np.argsort(np.concatenate([rows["epoch_s"] for rows, _ in blocks]), kind="stable")
    return padded[order].tobytes().replace(b"\0", b"")


def _type_1(rows: pl.DataFrame) -> list[Field]:
    return [
        (1, 6),
        (0, 2),
        (rows["mmsi"], 30),
        (rows["status"], 4),
        (-128, 8),
        *_motion(rows, rows["heading"]),
        (0, 25),
    ]


def _type_18(rows: pl.DataFrame) -> list[Field]:
    return [(18, 6), (0, 2), (rows["mmsi"], 30), (0, 8), *_motion(rows, 511), (1, 3), (0, 26)]


def _type_5(rows: pl.DataFrame) -> list[Field]:
    identity: list[Field] = [(rows["mmsi"], 30), (0, 32), (0, 42), *_name(rows)]
    ship: list[Field] = [*identity, (rows["ship_type"], 8), *_size(rows), (1, 4)]
    no_eta = [(0, 9), (24, 5), (60, 6)]
    return [(5, 6), (0, 2), *ship, *no_eta, (rows["draught"] * 10, 8), (0, 60), (0, 60), (0, 2)]


def _type_24a(rows: pl.DataFrame) -> list[Field]:
    return [(24, 6), (0, 2), (rows["mmsi"], 30), (0, 2), *_name(rows)]


def _type_24b(rows: pl.DataFrame) -> list[Field]:
    return [(24, 6), (0, 2), (rows["mmsi"], 30), (1, 2), (rows["ship_type"], 8), (0, 42), (0, 42), *_size(rows), (0, 6)]


def _motion(rows: pl.DataFrame, heading: pl.Series | int) -> list[Field]:
    position = [(rows["lon"] * 600_000, 28), (rows["lat"] * 600_000, 27)]
    return [(rows["sog"] * 10, 10), (1, 1), *position, (rows["cog"] * 10, 12), (heading, 9), (rows["epoch_s"] % 60, 6)]


def _size(rows: pl.DataFrame) -> list[Field]:
    return [(rows["to_bow"], 9), (rows["to_stern"], 9), (rows["to_port"], 6), (rows["to_starboard"], 6)]


def _name(rows: pl.DataFrame) -> list[Field]:
    letters = rows["name"].to_numpy().astype("S20").view(np.uint8).reshape(-1, 20)
    return [(column, 6) for column in letters.T]


def _payload(rows: pl.DataFrame, fields: list[Field]) -> np.ndarray:
    """Six-bit armoured characters, a row for each message."""
    sextets = np.zeros((-(-sum(bits for _, bits in fields) // 6), rows.height), np.uint8)
    end = 0
    for values, bits in fields:
        value = np.rint(np.asarray(values, dtype=float)).astype(np.int64) & (2**bits - 1)
        end += bits
        for sextet in range((end - bits) // 6, -(-end // 6)):
            spare = end - 6 * (sextet + 1)
            sextets[sextet] |= ((value >> spare if spare >= 0 else value << -spare) & 63).astype(np.uint8)
    return np.where(sextets < 40, sextets + 48, sextets + 56).T


def _lines(rows: pl.DataFrame, part: str, payload: np.ndarray, fill: int, may_be_corrupt: bool = False) -> np.ndarray:
    def join(*pieces: str | np.ndarray) -> np.ndarray:
        repeat = (rows.height, 1)
        return np.hstack(
            [np.tile(np.frombuffer(p.encode(), np.uint8), repeat) if isinstance(p, str) else p for p in pieces]
        )

    def checksum(text: np.ndarray, wrong: ArrayLike = False) -> np.ndarray:
        value = np.bitwise_xor.reduce(text, axis=1) ^ np.asarray(wrong, np.uint8)
        return np.column_stack([HEX[value >> 4], HEX[value & 15]])

    digits = rows["epoch_s"].to_numpy()[:, None] // 10 ** np.arange(9, -1, -1) % 10
    tag, body = join("c:", HEX[digits]), join(f"AIVDM,{part},A,", payload, f",{fill}")
    corrupt = rows["fault"].eq_missing("bad_checksum").to_numpy() & may_be_corrupt
    return join("\\", tag, "*", checksum(tag), "\\!", body, "*", checksum(body, corrupt), "\n")
