"""Label a hydrophone's recordings from AIS."""

from pathlib import Path
from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.labels.hydrophones import check_area, count_windows, describe_windows, label_windows, read_recordings
from wakescope.running.listings import day_files
from wakescope.settings.labelling import Hydrophone
from wakescope.storage.tables import read_table, scan_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    name, hydrophone = snakemake.wildcards.hydrophone, Hydrophone(**snakemake.params.hydrophone)
    check_area(name, hydrophone, snakemake.params.area)
    recordings = read_recordings(name, hydrophone, relative_to=Path(snakemake.output.recordings).parent)
    days = day_files(snakemake.input.positions)
    windows = label_windows(recordings, lambda day: scan_table(days[day]) if day in days else None, hydrophone)
    write_table(describe_windows(windows, read_table(snakemake.input.vessels), hydrophone), snakemake.output.windows)
    write_table(count_windows(recordings, windows), snakemake.output.recordings)
