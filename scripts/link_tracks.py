"""Give each track that crosses midnight the id and the step of its first day."""

from pathlib import Path
from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.running.listings import Listed, day_files, write_listing
from wakescope.running.receipts import digest
from wakescope.storage.tables import read_table, write_table
from wakescope.tracks.linking import link_tracks

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    links = link_tracks(read_table(day_files(snakemake.input.ends).values()))
    write_table(links, snakemake.output.links)
    # A day's stamp follows its own links alone, so that a new day makes no other stale.
    of_day = links.rows_by_key("day")
    listings = {}
    for ends in snakemake.input.ends:
        path = snakemake.params.links.replace("{batch}", Path(ends).stem)
        write_listing(
            {str(day): Listed(snakemake.output.links, digest(of_day.get(day))) for day in day_files(ends)}, path
        )
        listings[Path(ends).stem] = Listed(path, "")
    write_listing(listings, snakemake.output.listing)
