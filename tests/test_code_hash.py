import os
import shutil
import subprocess
import sys

import pytest

from wakescope.code_hash import code_hash
from wakescope.paths import PACKAGE

EARTH = '"""The Earth."""\nRADIUS_M = 6371000\nFLATTENING = 0.003\n'
BUILD = """
from wakescope.geo.earth import FLATTENING
from wakescope.settings.tracks import TrackSettings

def build():
    from wakescope.geo.earth import RADIUS_M
    return _scaled(RADIUS_M, TrackSettings())

def _scaled(value, settings):
    return value * 2

def unused():
    return FLATTENING
"""
SETTINGS = """
class TrackSettings:
    speed_kn: float = setting(40, "The speed limit.")

    def speed_m_s(self):
        return self.speed_kn * 0.514
"""
FILES = {
    "script.py": "from wakescope.tracks.build import build\n",
    "wakescope/tracks/build.py": BUILD,
    "wakescope/geo/earth.py": EARTH,
    "wakescope/settings/tracks.py": SETTINGS,
    "wakescope/clusters/finch.py": "LEVELS = 3\n",
}
EDITS = {
    "a constant that a function imports": ("wakescope/geo/earth.py", "6371000", "6378137", True),
    "the script": ("script.py", "\n", "\nbuild()\n", True),
    "a helper": ("wakescope/tracks/build.py", "* 2", "* 3", True),
    "logic in settings": ("wakescope/settings/tracks.py", "0.514", "0.5", True),
    "a default": ("wakescope/settings/tracks.py", "40", "45", True),
    "what happens on import": ("wakescope/geo/earth.py", "FLATTENING = 0.003", "FLATTENING = 0.003\nseed(1)", True),
    "a constant that is changed later": ("wakescope/geo/earth.py", "0.003", "0.003\nRADIUS_M += 1", True),
    "a setting's description": ("wakescope/settings/tracks.py", "The speed limit", "How fast", False),
    "comments and layout": (
        "wakescope/geo/earth.py",
        'Earth."""\nRADIUS_M = 6371',
        'globe."""\n# mean\nRADIUS_M=6_371_',
        False,
    ),
    "a constant that only unused code reads": ("wakescope/geo/earth.py", "0.003", "0.004", False),
    "an unused function": ("wakescope/tracks/build.py", "return FLATTENING", "return 0", False),
    "a module that is not imported": ("wakescope/clusters/finch.py", "3", "4", False),
}


def hash_of(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return code_hash(folder / "script.py", folder / "wakescope")


@pytest.mark.parametrize(("name", "old", "new", "changes"), EDITS.values(), ids=EDITS)
def test_only_code_that_the_script_runs_counts(tmp_path, name, old, new, changes):
    assert old in FILES[name]
    edited = FILES | {name: FILES[name].replace(old, new)}
    assert (hash_of(tmp_path / "a", FILES) != hash_of(tmp_path / "b", edited)) == changes


def test_a_module_that_is_imported_whole_counts_whole(tmp_path):
    files = FILES | {"script.py": "from wakescope.geo import earth\n"}
    edited = files | {"wakescope/geo/earth.py": EARTH.replace("0.003", "0.004")}
    assert hash_of(tmp_path / "a", files) != hash_of(tmp_path / "b", edited)


def test_a_kernel_is_cached_until_its_callee_in_another_file_changes(tmp_path):
    package = tmp_path / "wakescope"
    package.mkdir()
    for name in ("__init__", "code_hash", "kernels", "paths"):
        shutil.copy(PACKAGE / f"{name}.py", package)
    header = "from wakescope.kernels import kernel\n"
    (package / "outer.py").write_text(
        f"{header}from wakescope.inner import inner\n@kernel()\ndef outer(): return inner()"
    )

    def value_and_cache_hits(value):
        (package / "inner.py").write_text(f"{header}@kernel()\ndef inner(): return {value}")
        code = "from wakescope.outer import outer; print(outer(), outer.stats.cache_hits.total())"
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-B", "-c", code], env=environment, text=True).split()

    assert [value_and_cache_hits(value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
