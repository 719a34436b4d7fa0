import polars as pl
import pytest
import yaml
from pydantic import ValidationError

from tests.labels.jobs import saved
from wakescope.errors import InputError
from wakescope.labels.schemes import make_labels
from wakescope.labels.sources import read_source
from wakescope.settings.labelling import LabellingJob, Scheme


@pytest.fixture
def labels_of(tmp_path):
    def labels(name, columns, **own):
        path = saved(pl.DataFrame(columns).with_row_index(), tmp_path)
        job = LabellingJob(table=str(path), labels=name)
        return make_labels(
            name, read_source("job", job, path), job, {name: Scheme(**own)} if own else {}
        ).values.to_list()

    return labels


@pytest.mark.parametrize(
    "types", [[72, 84, 52, 37, 61, 0], ["Bulk carrier", "TANKER", "Tugboat", "yacht", "Ferry", None]]
)
@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("ais_type", ["Cargo", "Tanker", "Tug", "Pleasure", "Passenger", None]),
        ("ship_group", ["cargo", "cargo", "other", "sailing", "passenger", None]),
        ("shipsear", ["D", "D", "A", "B", "C", None]),
        ("deepship", ["cargo", "tanker", "tug", None, "passenger", None]),
    ],
)
def test_built_in_schemes_read_ais_codes_and_type_names(labels_of, types, scheme, expected):
    assert labels_of(scheme, {"Ship Type": types}) == expected


def test_a_registers_own_type_codes_are_passed_over(labels_of):
    assert labels_of("ship_group", {"SHIPTYPE": [7, 6], "ship_type": ["Cargo", "Passenger"]}) == ["cargo", "passenger"]


def test_spellings_of_one_label_are_one_label(labels_of):
    written = ["Große Fähre", "Große Fähre", " große  fähre", "Große Fa\u0308hre", "n/a", "none"]
    assert labels_of("kind", {"Kind": written}) == ["Große Fähre"] * 4 + [None, "none"]


def test_length_classes_hold_their_lower_edge_and_no_length_of_0(labels_of):
    expected = [None, "under 25 m", "25-50 m", "50-100 m", "100 m or more"]
    assert labels_of("length_class", {"Length (m)": [0.0, 24.9, 25, 99.9, 100]}) == expected


def test_own_schemes_go_by_value_lists_or_ranges(labels_of):
    flags = {"flag": ["dk", " SE", "PA", None]}
    own = {"column": "Flag", "values": {"nordic": ["DK", "se"]}, "otherwise": "foreign"}
    assert labels_of("home", flags, **own) == ["nordic", "nordic", "foreign", None]
    own = {"column": "db", "ranges": {"quiet": [None, 0], "loud": [10, None]}, "values": {"broken": [999]}}
    assert labels_of("level", {"db": [-3.5, 0, 10, 999]}, **own) == ["quiet", None, "loud", "broken"]


@pytest.mark.parametrize(
    ("written", "cells"),
    [
        ("[DK, NO]", ["DK", "NO", "PA"]),
        ("[0, 1]", [0, 1, 2]),
        ("yes", ["Yes", "yes", "no"]),
        ("true", [True, True, False]),
    ],
)
def test_values_that_yaml_could_take_for_true_or_false_match_as_written(labels_of, written, cells):
    own = {"column": "cell", "values": {"listed": yaml.safe_load(written)}, "otherwise": "other"}
    assert labels_of("own", {"cell": cells}, **own) == ["listed", "listed", "other"]


@pytest.mark.parametrize("rules", [{"ranges": {"a": [0, 10], "b": [9, 20]}}, {"values": {"a": ["x"], "b": ["X"]}}, {}])
def test_a_scheme_must_give_each_value_one_label(rules):
    with pytest.raises(ValidationError):
        Scheme(column="any", **rules)


def test_a_built_in_scheme_without_its_column_names_the_setting(labels_of):
    with pytest.raises(InputError, match="Set `type_column`"):
        labels_of("shipsear", {"length": [1, 2]})


@pytest.mark.slow
def test_shipsears_type_names_give_its_own_classes(labels_of, real_data):
    published = pl.read_csv(real_data / "shipsear/recordings.csv")
    assert labels_of("shipsear", published.select("type")) == published["class"].to_list()
