"""What users call their ships, as the integer `mmsi` of our tables.

A whole number stands for itself. Any other id gets a number from its hash, the same in every file and run.
"""

from hashlib import blake2b

import polars as pl

from wakescope.readers.numbers import GAP_WORDS

# Fifteen digits, which a spreadsheet and a browser still hold exactly.
HASHED = range(10**14, 10**15)
NO_SHIP = [*GAP_WORDS, "unknown", "undefined", "missing", "inf"]
PLACEHOLDERS = [0, -1, *(1 - 10**digits for digits in range(1, 10))]
SPOILT = r"^(-?\d([.,]\d+[eE]\+?|[eE]\+)\d+|#[A-Z/0]+[!?]|#+)$"  # 2.11E+08 and #REF! would merge ships


def ship_numbers(written: pl.Series) -> pl.Series:
    """Null for a gap, a placeholder such as 0 or -999, and a number that a spreadsheet has spoilt."""
    numbers = _cast(written)
    if numbers.null_count() > written.null_count() and not written.dtype.is_float():
        text = _text(written)
        distinct = text.drop_nulls().unique()
        hashes = pl.Series([_hashed(name) if name else None for name in text_ids(distinct)], dtype=pl.Int64)
        numbers = text.replace_strict(distinct, _whole_numbers(distinct).fill_null(hashes), return_dtype=pl.Int64)
    return numbers.scatter(numbers.is_in(PLACEHOLDERS).arg_true(), None)


def ship_number(written: str | int) -> int | None:
    return ship_numbers(pl.Series([str(written)])).item()


def text_ids(written: pl.Series) -> pl.Series:
    """The ids that are no whole numbers, as they were written; null for the others."""
    if written.dtype.is_float() or _cast(written).null_count() == written.null_count():
        return pl.repeat(None, len(written), dtype=pl.String, eager=True).alias(written.name)
    text = _text(written)
    is_id = _whole_numbers(text).is_null() & ~text.str.to_lowercase().is_in(NO_SHIP) & ~text.str.contains(SPOILT)
    return pl.select(pl.when(is_id).then(text)).to_series()


def is_hashed(mmsi: pl.Expr) -> pl.Expr:
    return mmsi.is_between(HASHED.start, HASHED.stop, closed="left")


def ship_title(mmsi: int, name: str | None) -> str:
    """For a sentence. The name of a ship with a text id holds that id."""
    return name if name and mmsi in HASHED else f"MMSI {mmsi}"


def _hashed(text: str) -> int:
    return HASHED[int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) % len(HASHED)]


def _text(written: pl.Series) -> pl.Series:
    text = written.bin.encode("hex") if written.dtype == pl.Binary else written.cast(pl.String)
    return text.str.strip_chars(" \t\r\xa0\"'").str.normalize("NFC")


def _cast(written: pl.Series) -> pl.Series:
    """The usual case, and many times faster than the others."""
    if written.dtype == pl.Float32:  # it has too few digits, and would merge ships
        written = written.set(written.abs() > 2**24, None)
    is_plain = written.dtype.is_numeric() or written.dtype == pl.String
    return (written if is_plain else _text(written)).cast(pl.Int64, strict=False)


def _whole_numbers(text: pl.Series) -> pl.Series:
    text = text.str.normalize("NFKC").str.replace(r"^(\d)[.,](\d{8})0*[eE]\+?0?8$", "$1$2")  # with all nine digits
    text = text.str.replace(r"[.,](0{1,2}|0{4,})$", "").str.replace(r"^(-?\d{4,})[.,]000$", "$1")
    grouped = text.str.extract(r"^(-?\d{1,3}(?:[.,\s']\d{3})+)$").str.replace_all(r"[^\d-]", "")
    return text.cast(pl.Int64, strict=False).fill_null(grouped.cast(pl.Int64, strict=False))
