"""Estimate the position noise from the first days with enough closely spaced reports."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.maps.shapes import Shapes
from wakescope.running.listings import day_files
from wakescope.settings.tracks import TrackSettings
from wakescope.storage.records import write_record
from wakescope.storage.tables import scan_table
from wakescope.tracks.following import DayFollower
from wakescope.tracks.noise import STRETCH_REPORTS, Stretch, dense_stretches, estimate_noise_m

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings = TrackSettings(**snakemake.params.tracks)
    shapes = Shapes.load(snakemake.input.shapes)
    wanted = settings.noise_sample_reports // STRETCH_REPORTS
    stretches: list[Stretch] = []
    for day, file in day_files(snakemake.input.positions).items():
        follower = DayFollower(day, shapes, settings)
        fixes = follower.follow(next(follower.ships([scan_table(file)]))).reported
        stretches += dense_stretches(fixes, wanted - len(stretches))
        if len(stretches) == wanted:
            break
    estimate = {"position_noise_m": estimate_noise_m(stretches, settings), "reports": len(stretches) * STRETCH_REPORTS}
    write_record(estimate, snakemake.output[0])
