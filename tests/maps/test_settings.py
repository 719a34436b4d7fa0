import pytest

from wakescope.errors import InputError
from wakescope.settings.maps import MapSettings
from wakescope.settings.root import load_settings


def maps_of(**maps):
    return load_settings({"name": "a", "ais": [{"files": "a.csv"}], "maps": maps}).maps


def test_short_forms_mean_the_same_as_long_ones():
    long = maps_of(land={"file": "a.gpkg"}, depth=[{"file": "a.tif", "positive": "down"}])
    assert maps_of(land="a.gpkg", depth="a.tif") == maps_of(Land="a.gpkg", depth={"File": "a.tif"}) == long


def test_emodnet_is_positive_up_also_after_passing_through_a_rule():
    maps = maps_of(depth={"download": "EMODnet"})
    assert MapSettings.model_validate(maps.plain()).depth[0].positive == "up"


@pytest.mark.parametrize(
    ("maps", "message"),
    [
        ({"land": {"download": "emodnet"}}, "maps.land.download.*osm"),
        ({"land": {"file": "a", "download": "osm"}}, "either `file` or `download`"),
        ({"depth": {"download": "emodnet", "positive": "down"}}, "`positive` is `up`"),
        ({"depth": {"file": "a", "postive": "up"}}, "Did you mean `positive`"),
    ],
)
def test_contradictions_are_refused(maps, message):
    with pytest.raises(InputError, match=message):
        maps_of(**maps)
