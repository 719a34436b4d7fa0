from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
import shapely

from tests.features.made_up import NOON, run_features, track, tracks_of, vessels_of
from tests.report.texts import MARKUP
from wakescope.clusters import comparison, profiles
from wakescope.clusters.baselines import expert_vectors
from wakescope.clusters.fitting import Pool
from wakescope.clusters.pool import choose_pool
from wakescope.clusters.space import Space
from wakescope.clusters.tables import METRICS, assign_all, pool_members
from wakescope.maps.shapes import Shapes
from wakescope.report.sections.behaviour_results import BehaviourResults
from wakescope.settings.clusters import ClusterSettings


@pytest.fixture(scope="session")
def traffic(tmp_path_factory):
    """Each day ships 1 to 10 run east, and meet 11 to 15 that run west; 16 to 18 circle slowly, far to the north."""
    ways = [{"course": 90, "speed": 7}] * 10 + [{"east_m": 4000, "course": 270, "speed": 4}] * 5
    ways += [{"north_m": 9000, "speed": 1.5, "turn": 3}] * 3
    ships = [
        track(mmsi, start=NOON + timedelta(days=day, hours=mmsi % 5), **way | {"speed": way["speed"] + mmsi / 100})
        for day in range(4)
        for mmsi, way in enumerate(ways, 1)
    ]
    vessels = vessels_of(*({"mmsi": mmsi} for mmsi in range(1, len(ways) + 1)))
    return run_features(tmp_path_factory.mktemp("store"), tracks_of(*ships), vessels)


@pytest.fixture(scope="session")
def behaviours_of(traffic):
    """Clusters of that traffic, as the report gets them. Ship 1 and the largest behaviour have markup for a name."""

    def cluster(**given):
        settings = ClusterSettings(leiden={"n_neighbors": 8, "resolution": 0.05}, **given)
        segments, store = traffic.segments, traffic.store
        pool = choose_pool(segments["segment_id"], settings.pool, seed=0)
        rows, vectors = pool["row"].to_numpy(), expert_vectors(store, "motion")
        vectors += np.random.default_rng(0).normal(0, 0.05, vectors.shape).astype(np.float32)
        found = Pool(Space(vectors[rows]), settings, seed=0).cluster("leiden")
        behaviour_map = replace(found.map, representation="behaviour")
        assignments = assign_all(segments.select("segment_id", embedding=vectors), rows, found.labels, behaviour_map)
        members = pool_members(assignments.lazy(), pool, segments)
        members = members.hstack(profiles.segment_facts(store, members))
        members = members.with_columns(ship_name=pl.when(pl.col("mmsi") == 1).then(pl.lit(MARKUP)))
        metrics = pl.DataFrame([{"representation": "behaviour", "method": "leiden", **found.metrics}], METRICS)
        described = profiles.cluster_profiles(members, settings.wording)
        return BehaviourResults(
            map=replace(
                behaviour_map, names={0: MARKUP}, descriptions=dict(described["cluster", "description"].rows())
            ),
            members=members,
            behaviours=assignments.join(segments, on="segment_id"),
            metrics=metrics,
            agreement=comparison.agreement(members, metrics),
            confounds=comparison.confounds(members, metrics, seed=0),
            ship_groups=comparison.ship_groups(members, metrics, seed=0),
            profiles=described,
            typical=profiles.typical_segments(members, settings.examples),
            risk=profiles.risk_cells(store, members, [10.1, 54.3, 10.3, 54.5], cell_m=10),
            umap=members.select("segment_id", "representation", x="east", y="speed_kn"),
            shap=None,
            importance=None,
            recovery=None,
            name_messages=[],
            store=store,
            shapes=Shapes({"land": shapely.box(10.1, 54.42, 10.21, 54.44)}),
        )

    return cluster
