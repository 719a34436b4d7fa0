"""Archives, limits, and files that hold no AIS."""

import bz2
import gzip
import zipfile

import pytest

from tests.ais.samples import counts, fix, read, stamped, track, write, write_rows
from tests.downloads.services import zipped
from wakescope.ais.cut import cut_to_area
from wakescope.ais.files import find_files
from wakescope.errors import InputError
from wakescope.readers.compression import zstd
from wakescope.settings.ais import AisSource, source_names

LINES = [f"{line}\n".encode() for line in stamped(*(fix(lat=54 + step / 1e4) for step in range(40)))]
LOG, HALVES = b"".join(LINES), (b"".join(LINES[:20]), b"".join(LINES[20:]))
PACKED = {
    "gz": b"".join(map(gzip.compress, HALVES)),
    "zst": b"".join(map(zstd.compress, HALVES)),
    "zip": zipped(
        {"b/2.gz": gzip.compress(HALVES[1]), "a/": "", "a/1": HALVES[0], "README.txt": "x", "__MACOSX/._1": "x"}
    ),
}


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        (tmp_path / "data.bin").write_bytes(content)
        return tmp_path / "data.bin"

    return saved


@pytest.mark.parametrize("kind", PACKED)
def test_packed_files_are_known_by_content_and_read_to_their_end(saved, kind):
    assert read(saved(PACKED[kind])).positions["lat"].to_list() == pytest.approx([54 + n / 1e4 for n in range(40)])


@pytest.mark.parametrize("kind", PACKED)
def test_a_packed_file_that_is_cut_short_is_refused(saved, kind):
    with pytest.raises(InputError, match=r"data\.bin.*cut short"):
        read(saved(PACKED[kind][:-30]))


@pytest.mark.parametrize(
    "content",
    [
        b"Dear reader,\nthis is a letter.\n",
        bytes(range(256)),
        b"1651406400 !AIVDM,1,1,,A,junk,0*00\n",
        b"mmsi,time,lon,lat\n1,never,10,54\n",
        b"mmsi,time,lon,lat\n1,1651406400,578000,6028000\n",
        b"mmsi,time,lon,lat\n2.11E+08,1651406400,10,54\n",
        b"PAR1 and no more",
        bz2.compress(LOG),
        zipped({"readme.pdf": "x"}),
    ],
    ids=lambda content: str(len(content)),
)
def test_a_file_without_a_readable_row_is_named_even_among_good_ones(saved, tmp_path, content):
    with pytest.raises(InputError, match=r"data\.bin"):
        read(write_rows(tmp_path / "good.csv", track([0])), saved(content))


@pytest.mark.parametrize(
    "content", [b"", b"\r\n\n", b"# started\n", b"mmsi,time,lon,lat\n", gzip.compress(b"")], ids=len
)
def test_an_empty_file_is_counted_among_good_ones_and_an_error_alone(saved, tmp_path, content):
    traffic = read(write_rows(tmp_path / "good.csv", track([0])), saved(content))
    assert counts(traffic, "files") == {"read": 2, "empty": 1, "kept": 1}
    with pytest.raises(InputError, match="no ship's position"):
        read(saved(content))


def test_a_log_of_one_ship_that_has_no_fix_is_sound(tmp_path):
    lost = write(tmp_path / "lost.log", stamped(*[fix(lon=181, lat=91)] * 50))
    assert counts(read(lost, write_rows(tmp_path / "good.csv", track([0]))))["no position"] == 50


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_a_line_past_the_limit_is_refused(saved, ending):
    assert read(saved(LOG + b"x" * 1000 + ending), ingest={"max_line_bytes": 1000}).positions.height == 40
    with pytest.raises(InputError, match=r"data\.bin.*max_line_bytes"):
        read(saved(LOG + b"x" * 1001 + ending), ingest={"max_line_bytes": 1000})


@pytest.mark.parametrize("pack", [gzip.compress, zstd.compress, lambda content: zipped({"a": content})])
def test_an_archive_that_expands_past_the_limit_is_refused(saved, pack):
    with pytest.raises(InputError, match=r"data\.bin.*max_expansion"):
        read(saved(pack(LINES[0] + b"\n" * 40_000_000)))


def test_members_are_not_written_anywhere(saved, tmp_path):
    path = saved(zipped({"../up.log": HALVES[0], f"{tmp_path}/absolute.log": HALVES[1]}))
    assert read(path).positions.height == 40
    assert list(tmp_path.iterdir()) == [path]
    assert not (tmp_path.parent / "up.log").exists()


def test_a_file_cut_to_an_area_reads_as_the_whole_one_does(saved, tmp_path):
    area, cut = (10, 54.001, 11, 54.002), tmp_path / "cut"
    cut_to_area(saved(LOG), area, cut)
    for small, whole in zip(
        vars(read(cut, area=area)).values(), vars(read(saved(LOG), area=area)).values(), strict=True
    ):
        assert small.equals(whole)
    with zipfile.ZipFile(cut, "a") as archive:
        archive.comment = b"99"
    with pytest.raises(InputError, match="format version 99"):
        read(cut, area=area)


def test_files_are_found_by_name_folder_or_glob_and_each_once(tmp_path):
    paths = [str(write(tmp_path / name, [])) for name in ("[2022]/a.log", "[2022]/licence_7/licence_7.txt", "c.log")]
    for name in (".DS_Store", "README.txt", "LICENSE", "~$open.xlsx"):
        write(tmp_path / "[2022]" / name, [])
    assert find_files([str(tmp_path / "[2022]"), paths[0], f"{tmp_path}/*.log"], "ais") == paths
    with pytest.raises(InputError, match=r"`ais\.0\.files`: no file matches .*\*\.csv"):
        find_files([f"{tmp_path}/*.csv"], "ais.0.files")


def test_each_source_is_named_for_its_folder_and_no_two_alike(tmp_path):
    (tmp_path / "kiel").mkdir()
    sources = [AisSource(files=files) for files in ("x/a3/*", "x/a/*", "y/a/b", f"{tmp_path}/kiel", "day.csv")]
    assert source_names(sources) == ["a3", "a", "a33", "kiel", "source5"]


def test_a_log_without_times_is_told_so(tmp_path):
    with pytest.raises(InputError, match="NMEA has none unless the logger adds it"):
        read(write(tmp_path / "a.log", [fix()]))
