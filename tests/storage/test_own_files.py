import polars as pl
import pytest

from wakescope.errors import InputError
from wakescope.storage.atomic import atomic_file, atomic_folder
from wakescope.storage.audit import audit_rows
from wakescope.storage.provenance import checksums
from wakescope.storage.records import read_record, write_record
from wakescope.storage.tables import read_table, write_table
from wakescope.storage.versions import FORMAT_VERSION, VERSION_KEY

TABLE = pl.DataFrame({"mmsi": [211000001, 211000002]})


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "table.txt"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), atomic_file(path) as partial:
        partial.write_text("ne")
        raise OSError("full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.txt", "old")]


def test_a_folder_is_replaced_whole_and_a_killed_try_is_cleared(tmp_path):
    (tmp_path / ".model.partial/killed").mkdir(parents=True)
    for name in ("first", "second"):
        with atomic_folder(tmp_path / "model") as partial:
            (partial / name).touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "second"]


def test_a_table_comes_back_from_a_path_that_looks_like_a_glob(tmp_path):
    path = tmp_path / "run [1]" / "day=2*.parquet"
    write_table(TABLE.lazy(), path)
    assert read_table(path).equals(TABLE)


def test_newer_foreign_and_cut_tables_are_refused(tmp_path):
    path = tmp_path / "table.parquet"
    TABLE.write_parquet(path, metadata={VERSION_KEY: str(FORMAT_VERSION + 1)})
    with pytest.raises(InputError, match="Upgrade wakescope"):
        read_table(path)
    TABLE.write_parquet(path)
    with pytest.raises(InputError, match="no wakescope format version"):
        read_table(path)
    write_table(TABLE, path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


def test_a_record_comes_back_and_a_cut_one_is_refused(tmp_path):
    path = tmp_path / "record.json"
    write_record({"name": "Færgen"}, path)
    assert read_record(path) == {"name": "Færgen"}
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(InputError, match="damaged"):
        read_record(path)


def test_a_row_lost_without_a_reason_stops_the_audit():
    with pytest.raises(RuntimeError, match="does not add up"):
        audit_rows("tracks", "all", None, read=10, kept=7, dropped={"on land": 2})


def test_a_checksum_follows_the_files_content(tmp_path):
    path = tmp_path / "log.nmea"
    path.write_bytes(b"ab")
    earlier = checksums([path])
    path.write_bytes(b"abc")
    # The example of FIPS 180-2.
    assert checksums([path], earlier)[0]["sha256"].startswith("ba7816bf8f01cfea414140de5dae2223")
