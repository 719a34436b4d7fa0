import pytest

from wakescope.code_hash import code_hash

FILES = {
    "script.py": "from wakescope.tracks.build import build\n",
    "wakescope/tracks/build.py": "def build():\n    from wakescope.maps import geodesy\n    return geodesy.RADIUS_M\n",
    "wakescope/maps/geodesy.py": '"""The Earth."""\nRADIUS_M = 6371000\n',
    "wakescope/clusters/finch.py": "LEVELS = 3\n",
}


def hash_of(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return code_hash(folder / "script.py", folder / "wakescope")


@pytest.mark.parametrize(
    ("name", "text", "changes"),
    [
        ("wakescope/maps/geodesy.py", '"""The Earth."""\nRADIUS_M = 6378137\n', True),
        ("script.py", FILES["script.py"] + "build()\n", True),
        ("wakescope/maps/geodesy.py", '"""Our planet."""\n\n# the mean\nRADIUS_M = 6_371_000\n', False),
        ("wakescope/clusters/finch.py", "LEVELS = 4\n", False),
    ],
    ids=["imported in a function of an import", "the script", "comments and layout", "not imported"],
)
def test_only_code_that_the_script_runs_counts(tmp_path, name, text, changes):
    assert (hash_of(tmp_path / "a", FILES) != hash_of(tmp_path / "b", FILES | {name: text})) == changes
