# A daily rule's job makes a batch of days. Its inputs and outputs are listings of the daily files.

from wakescope.ais.files import signature
from wakescope.running.batches import batch_span
from wakescope.running.listings import read_listing

BATCHES = f"{WORK}/batches"
BEFORE_LINKING = ("positions", "work/audit/positions", "work/followed/ends")


def listing(table):
    """A daily rule's output, for the files `<table>/<day>.parquet` in the run's folder."""
    return f"{BATCHES}/{table}/{{batch}}.json"


def batches():
    """Each batch's first and last day, in order. Call it in an input function: it waits for the checkpoint."""
    return batches_in(signature(checkpoints.map_days.get().output.batches))


@cache
def batches_in(file_signature):
    names = {Path(entry.file).stem for entry in read_listing(rules.map_days.output.batches).values()}
    return {name: batch_span(name) for name in sorted(names)}


def tracks_cross_midnight():
    spans = list(batches().values())
    return settings.tracks.method != "paper" and spans[0][0] < spans[-1][1]


def daily(table):
    """An input function: this table's listings for all days. Read them with `day_files`."""

    def listings(wildcards):
        if table not in BEFORE_LINKING and tracks_cross_midnight():
            checkpoints.link_tracks.get()
        return [listing(table).replace("{batch}", name) for name in batches()]

    return listings


def around(table):
    """An input function: this table's listings for the job's batch, the day before it and the day after."""

    def listings(wildcards):
        first, last = batch_span(wildcards.batch)
        near = [name for name, (start, end) in batches().items() if max(start - last, first - end).days <= 1]
        return [listing(table).replace("{batch}", name) for name in near]

    return listings
