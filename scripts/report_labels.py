"""The report's section on labelling jobs and hydrophones."""

from pathlib import Path
from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.report.section import Section
from wakescope.report.sections.hydrophones import add_hydrophone
from wakescope.report.sections.labels import add_job, add_overview
from wakescope.report.sections.recordings import add_recordings
from wakescope.settings.labelling import Hydrophone

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    section = Section("Labels", simulated=snakemake.params.simulated)
    folders = [Path(summary).parent for summary in snakemake.input.jobs]
    add_overview(section, folders)
    for windows in map(Path, snakemake.input.windows):
        add_hydrophone(section, windows.parent, Hydrophone(**snakemake.params.hydrophones[windows.parent.name]))
    for folder in folders:
        add_job(section, folder)
        if folder / "audio" in map(Path, snakemake.input.audio):
            add_recordings(section, folder)
    section.save(snakemake.output[0])
