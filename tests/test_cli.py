import pytest
from snakemake.cli import parse_args

from wakescope.cli import snakemake_arguments, write_config
from wakescope.errors import InputError


def as_snakemake_reads(*given):
    return parse_args(snakemake_arguments(list(given)))[1]


def test_init_never_overwrites(tmp_path):
    path = tmp_path / "wakescope.yaml"
    path.write_text("name: mine")
    with pytest.raises(InputError, match="exists already"):
        write_config(path)
    assert path.read_text() == "name: mine"


def test_run_takes_the_folders_config_and_passes_targets_and_options_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not as_snakemake_reads().configfile
    write_config(tmp_path / "wakescope.yaml")
    options = as_snakemake_reads("tracks", "--dry-run", "-c", "3")
    assert (list(options.targets), options.dryrun, options.cores) == (["tracks"], True, 3)
    assert [path.name for path in options.configfile] == ["wakescope.yaml"]


@pytest.mark.parametrize("given", [["--profile", "slurm"], ["--profile=slurm"]])
def test_the_slurm_profile_is_found_by_name_from_any_folder(tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    options = as_snakemake_reads(*given)
    assert (options.executor, options.retries) == ("slurm", 2)
