import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from wakescope.ais.days import days_with_traffic
from wakescope.jobs import job
from wakescope.storage.records import read_record, write_record
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    days = [str(day) for day in days_with_traffic(read_table(snakemake.input.audits), params.area)]
    plans: dict[str, dict[str, list[str]]] = {day: {} for day in days}
    for batch in map(read_record, snakemake.input.fragments):
        for day in plans.keys() & batch["days"].keys():
            plans[day].setdefault(batch["source"], []).extend(batch["days"][day])

    # A day's plan is its job's only input. It is left untouched, and the job with it, unless its files have changed.
    for day, sources in plans.items():
        plan = {"sources": [[name, fragments] for name, fragments in sources.items()]}
        path = Path(params.plans, f"{day}.json")
        if not path.exists() or read_record(path) != plan:
            write_record(plan, path)

    for folder in (params.plans, *params.daily_folders):
        for path in Path(folder).glob("????-??-??.*"):
            if path.stem not in plans:
                path.unlink()
    batches = {Path(path).parent for path in snakemake.input.fragments}
    for unlisted in set(Path(params.batches).glob("*/*")) - batches:
        shutil.rmtree(unlisted)
    write_record({"days": days}, snakemake.output[0])
