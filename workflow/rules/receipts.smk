# Snakemake asks the receipts in the run's folder whether a job is current, not its own records in .snakemake/.

import snakemake.workflow
from snakemake.persistence.file import FilePersistence
from snakemake.settings.enums import PersistenceBackend

from wakescope.running.listings import files_under
from wakescope.running.receipts import Receipts

RECEIPTS = Receipts(RESULTS)


def made_from(job):
    params = {name: digest(value) for name, value in job.params.items()}
    return params | {str(path): RECEIPTS.stamp(path) for path in job.input}


class ReceiptPersistence(FilePersistence):
    """The param `undeclared` lists files that a job writes beside its outputs."""

    users_files_at_start = {}

    def has_metadata(self, job):
        return True

    def params_changed(self, job, file=None):
        now = made_from(job) if job.output else {}
        return next(filter(None, (RECEIPTS.why_stale(path, now) for path in ([file] if file else job.output))), False)

    def started(self, job, external_jobid=None):
        super().started(job, external_jobid)
        if workflow.is_main_process:
            for path in job.output:
                RECEIPTS.tear_up(path)
            self.users_files_at_start[job] = {
                str(path): RECEIPTS.stamp(path) for path in job.input if not RECEIPTS.covers(path)
            }

    async def finished(self, job):
        """Snakemake calls this for a job that failed too, and then removes its outputs."""
        if workflow.is_main_process and all(Path(path).exists() for path in job.output):
            now = made_from(job) | self.users_files_at_start.pop(job, {})
            for path in job.output:
                RECEIPTS.write(path, now, [*files_under(path), *job.params.get("undeclared", [])])
        await super().finished(job)


if workflow.workflow_settings.persistence_backend != PersistenceBackend.FILE:
    stop("A run keeps its own records in its folder. Leave out `--persistence-backend`.")
# Snakemake has no setting for this. tests/workflow/test_current.py fails if a new version works another way.
snakemake.workflow.FilePersistence = ReceiptPersistence
