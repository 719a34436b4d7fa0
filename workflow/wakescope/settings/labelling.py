"""Labelling jobs, schemes and hydrophones."""

from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, StrictBool, field_validator, model_validator

from wakescope.settings.base import Group, Name, setting

Method = Literal["kmeans", "lbg", "gmm", "hierarchical", "dbscan"]


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


Columns = Annotated[list[str], BeforeValidator(_listed)]
Values = Annotated[list[StrictBool | str], BeforeValidator(_listed)]


class SoundSettings(Group):
    windows: Literal["all", "first", "middle"] = setting("all", "Which windows of a recording become items.")
    window_s: int = setting(5, "Seconds in a window; each second gives its own values.", ge=1, le=60)
    rate_hz: int | None = setting(
        None, "Every recording is resampled to this rate. Omitted: 16,000, or the slowest recorder's.", le=192000
    )
    mfccs: int = setting(20, "Mel-frequency cepstral coefficients per second.", ge=1, le=128)
    lofar_top_hz: float = setting(1000, "The highest frequency of the LOFAR spectrum.", ge=200, le=48000)
    lofar_background_hz: int = setting(40, "Width of the split window that estimates LOFAR's background.", ge=10)
    demon_band_hz: tuple[float, float] = setting((50, 5000), "The band whose envelope DEMON analyses.")
    demon_top_hz: float = setting(50, "The highest frequency of the DEMON spectrum.", ge=10, le=200)
    demon_segment_s: int = setting(10, "DEMON averages spectra of this length; 10 s resolves 0.1 Hz.", ge=2, le=60)
    shaft_hz: tuple[float, float] = setting((1, 15), "The shaft rates to consider, in turns per second.")
    blades: tuple[int, int] = setting((3, 7), "The fewest and most propeller blades to consider.")
    bands: int = setting(25, "As features, each LOFAR and DEMON spectrum is pooled into this many bands.", ge=1, le=100)

    @property
    def lowest_rate_hz(self) -> int:
        return round(max(2000, 2 * self.lofar_top_hz, 4 * self.demon_band_hz[0]))

    @model_validator(mode="after")
    def _fits_the_rate(self) -> Self:
        for name in ("demon_band_hz", "shaft_hz", "blades"):
            if not 0 < getattr(self, name)[0] <= getattr(self, name)[1]:
                raise ValueError(f"`{name}` is [lowest, highest], both above 0")
        if self.rate_hz is not None and self.rate_hz < self.lowest_rate_hz:
            raise ValueError(f"`rate_hz` must be {self.lowest_rate_hz} or more for `lofar_top_hz` and `demon_band_hz`")
        if self.shaft_hz[1] > self.demon_top_hz:
            raise ValueError("`shaft_hz` reaches above `demon_top_hz`")
        return self


class LabellingJob(Group):
    table: str | None = setting(None, "The items: a CSV, Excel or Parquet table. Or give `folder` or `hydrophone`.")
    folder: str | None = setting(None, "A folder of WAV or FLAC files: ShipsEar, DeepShip, or one subfolder per class.")
    hydrophone: Name | None = setting(None, "An entry of `hydrophones`, whose AIS-labelled windows are the items.")
    audio: str | None = setting(None, "The column of `table` that holds paths of recordings, relative to the table.")
    features: Columns | None = setting(
        None, "Columns to cluster on. Omitted: every numeric column but identifiers and labels. `[]`: audio alone."
    )
    audio_features: Annotated[list[Literal["paper", "lofar", "demon"]], BeforeValidator(_listed)] = setting(
        ["paper"], "Features of the audio: the paper's 125 values, LOFAR bands, DEMON bands with shaft and blade rate."
    )
    labels: Columns = setting(
        [],
        "Schemes to map the clusters onto: columns, entries of `schemes`, or the built-in `ais_type`, `ship_group`, "
        "`shipsear`, `deepship` and `length_class`. Items without a label get one from their cluster. Omitted: `label` "
        "for a folder, `ship_group` for a hydrophone, else none.",
    )
    type_column: str | None = setting(None, "The AIS codes or type names for built-in schemes. Omitted: found by name.")
    length_column: str | None = setting(None, "The lengths in metres for `length_class`. Omitted: found by name.")
    group: str | None = setting(
        None, "The column that tells vessels apart. Omitted: one named like mmsi, imo or vessel, else the recording."
    )
    recording: str | None = setting(
        None, "The column that tells recordings apart. Omitted: `audio`, or one named recording or file."
    )
    keep: dict[str, Values] = setting({}, "Use only rows whose column holds one of these values.")
    gaps: Literal["impute", "drop"] = setting("impute", "Fill a missing feature with its median, or leave the row out.")
    positive: Columns = setting(
        ["length", "loa", "width", "beam", "breadth", "draught", "draft", "dwt", "deadweight", "tonnage", "kw", "mcr"],
        "In a column with one of these words in its name, 0 or less is a gap, unless it has many negative values.",
    )
    methods: Annotated[list[Method], BeforeValidator(_listed)] = setting(
        ["kmeans", "lbg", "gmm", "hierarchical", "dbscan"],
        "Clustering methods. The first gives the saved codebook, the cross-walk and the mapped labels.",
        min_length=1,
    )
    k: tuple[int, int] = setting((2, 12), "The fewest and most clusters to try; one number fixes K.")
    refine: Annotated[list[int], BeforeValidator(_listed)] = setting(
        [], "Clusters of the first method to split into subclusters; 0 is the largest."
    )
    codebook: str | None = setting(
        None, "Label these items with another job's codebook: that job's name, or the path of a `codebook.json`."
    )
    folds: int = setting(5, "Held-out scores leave out this many groups of vessels in turn.", ge=2, le=50)
    shuffles: int = setting(
        1000, "Chance is the mean over this many shuffles; fewer above 2,000 vessels.", ge=1, le=10000
    )
    restarts: int = setting(10, "K-means keeps the best of this many starts.", ge=1, le=100)
    fit_items: int = setting(10000, "Codebooks are fitted on a sample of at most this many items.", ge=100)
    pair_items: int = setting(
        2000, "Silhouettes, hierarchical clustering and DBSCAN use at most this many items.", ge=100, le=10000
    )
    dbscan_neighbours: int = setting(5, "A core item of DBSCAN has this many items within its radius.", ge=2)
    nearest: int = setting(3, "How many nearest other recordings to list for each recording.", ge=1, le=100)
    sound: SoundSettings = setting(SoundSettings(), "How audio becomes features and spectra.")

    @property
    def has_audio(self) -> bool:
        return bool(self.audio or self.folder or self.hydrophone)

    @model_validator(mode="before")
    @classmethod
    def _usual_scheme(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        keys = {str(key).strip().lower(): value for key, value in given.items()}
        usual = [scheme for key, scheme in (("folder", "label"), ("hydrophone", "ship_group")) if keys.get(key)]
        return given if "labels" in keys else {**given, "labels": usual}

    @field_validator("k", mode="before")
    @classmethod
    def _one_number_fixes_k(cls, given: Any) -> Any:
        return (given, given) if isinstance(given, int) else given

    @field_validator("labels", "methods", "audio_features", "features", "refine")
    @classmethod
    def _each_once(cls, given: list[Any] | None) -> list[Any] | None:
        return given and list(dict.fromkeys(given))

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if [self.table, self.folder, self.hydrophone].count(None) != 2:
            raise ValueError("give exactly one of `table`, `folder` and `hydrophone`")
        if self.audio and not self.table:
            raise ValueError("`audio` names a column of `table`; leave it out with `folder` or `hydrophone`")
        if not 2 <= self.k[0] <= self.k[1] <= 200:
            raise ValueError("`k` is [fewest, most], from 2 to 200")
        if self.codebook and self.refine:
            raise ValueError("`codebook` brings its own clusters; leave out `refine`")
        return self


class Scheme(Group):
    column: str = setting(..., "The column that the labels are made from.")
    values: dict[str, Values] = setting({}, "Each label with the values that it covers, in any letter case.")
    ranges: dict[str, tuple[float | None, float | None]] = setting(
        {}, "Each label with its [from, below]; null leaves an end open."
    )
    otherwise: str | None = setting(None, "The label of every other value. Omitted: such items are unlabelled.")

    @model_validator(mode="after")
    def _gives_one_label_each(self) -> Self:
        if not (self.values or self.ranges):
            raise ValueError("give `values` or `ranges`")
        owners: dict[str, str] = {}
        for label, values in self.values.items():
            for value in values:
                if owners.setdefault(str(value).strip().lower(), label) != label:
                    raise ValueError(f"the value {value} is listed under two labels")
        reached = -float("inf")
        for low, high, label in sorted(self.spans()):
            if not reached <= low < high:
                raise ValueError(f"the range of `{label}` is empty or overlaps another")
            reached = high
        return self

    def spans(self) -> list[tuple[float, float, str]]:
        return [
            (-float("inf") if low is None else low, float("inf") if high is None else high, label)
            for label, (low, high) in self.ranges.items()
        ]


class Hydrophone(Group):
    lon: float = setting(..., "The hydrophone's longitude.", ge=-180, le=180)
    lat: float = setting(..., "The hydrophone's latitude.", ge=-90, le=90)
    table: str = setting(..., "A table with a row per recording: its path, relative to the table, and its start time.")
    audio: str = setting("file", "The column of paths.")
    start: str = setting("start", "The column of start times.")
    timezone: str = setting("UTC", "The zone of start times that carry none.")
    range_m: float = setting(2000, "A window belongs to a ship that stays within this range.", gt=0, le=100_000)
    clear_m: float = setting(4000, "No other ship may come within this wider range.", gt=0, le=200_000)
    window_s: int = setting(10, "Recordings are cut into windows of this length.", ge=1, le=3600)
    report_gap_s: float = setting(
        400, "A ship is placed between two reports at most this far apart in time; beyond, it is uncertain.", gt=0
    )
    silent_ship_s: float = setting(
        3600, "A ship that falls silent in or near the wider range may be there for this long.", gt=0
    )
    coverage_m: float = setting(20_000, "Only reports from at most this far beyond `clear_m` show AIS coverage.", ge=0)
    coverage_gap_s: float = setting(200, "Longer than this without such a report is no AIS coverage.", gt=0)
    passage_gap_s: float = setting(1800, "A ship's windows further apart than this are separate passages.", gt=0)

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, timezone: str) -> str:
        try:
            ZoneInfo(timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"{timezone} is no time zone; write it like Europe/Berlin") from None
        return timezone

    @model_validator(mode="after")
    def _wider_range_is_wider(self) -> Self:
        if self.clear_m < self.range_m:
            raise ValueError(f"`clear_m` ({self.clear_m:g}) must be at least `range_m` ({self.range_m:g})")
        return self
