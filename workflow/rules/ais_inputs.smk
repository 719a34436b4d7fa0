# Which files go to which job, and which days have traffic. Planning asks often, so the answers are kept.

from wakescope.ais.files import by_month, find_files
from wakescope.settings.ais import DECODING, source_names
from wakescope.storage.records import read_record

SOURCES = dict(zip(source_names(settings.ais), settings.ais))
DECODED = f"{WORK}/ais/decoded"
DAY_PLANS = f"{WORK}/ais/days"


@cache
def source_months(name):
    """A source's files, by the month in their names."""
    source = SOURCES[name]
    if source.download:
        return by_month(downloaded_ais(source))
    try:
        return by_month(find_files(source.patterns, f"ais.{list(SOURCES).index(name)}.files", f"{RESULTS}/"))
    except InputError as error:
        stop(error)


@cache
def files_signature(name, month):
    return users_signature(source_months(name)[month])


def decoded(file_name):
    """An input function: this output of every `decode_ais` job, the most trusted source first."""

    def outputs(wildcards):
        if not SOURCES:
            stop("Setting `ais`: this target needs AIS, and the config lists none.")
        return [f"{DECODED}/{name}/{month}/{file_name}" for name in SOURCES for month in sorted(source_months(name))]

    return outputs


def register(wildcards):
    return users_file(settings.vessels, "vessels") if settings.vessels else []


def traffic_days():
    """The sorted ISO days. Call it inside an input function: the answer waits for the checkpoint."""
    return days_listed_in(signature(checkpoints.map_days.get().output[0]))


@cache
def days_listed_in(file_signature):
    return read_record(f"{WORK}/ais/days.json")["days"]


def daily(pattern):
    """An input function: `pattern` with each day in place of `{day}`."""
    return lambda wildcards: [pattern.replace("{day}", day) for day in traffic_days()]


def day_plan(wildcards):
    if wildcards.day not in traffic_days():
        stop(f"Setting `ais`: there is no traffic on {wildcards.day}.")
    return f"{DAY_PLANS}/{wildcards.day}.json"
