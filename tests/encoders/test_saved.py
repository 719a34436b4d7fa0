import subprocess
import sys

import numpy as np
import pytest

from tests.encoders.made_up import TABLE_12, MadeUpStore, tiny
from wakescope.encoders.inference import embed
from wakescope.encoders.networks import Autoencoder
from wakescope.encoders.saved import load_encoder, save_network
from wakescope.errors import InputError

STORE = MadeUpStore(count=300)


@pytest.mark.parametrize("name", TABLE_12)
def test_a_saved_encoder_embeds_as_before_whatever_the_batch(name, tmp_path):
    network = Autoencoder(tiny(name, STORE, patch_steps=5))
    network.encoder.project.bias.data += 1  # no longer what the seed gives
    save_network(network, tmp_path / "encoder")
    expected = embed(network, STORE, np.arange(300))
    saved = load_encoder(tmp_path / "encoder")
    np.testing.assert_allclose(saved.embed(STORE.x, STORE.valid), expected, atol=2e-3)
    np.testing.assert_allclose(saved.embed(STORE.x[8:9], STORE.valid[8:9]), expected[8:9], atol=2e-3)
    assert saved.embed(STORE.x[:0], STORE.valid[:0]).shape == (0, expected.shape[1])


def test_other_columns_and_damaged_weights_get_a_message(tmp_path):
    save_network(Autoencoder(tiny("tcn", STORE)), tmp_path / "encoder")
    with pytest.raises(InputError, match="takes 12 steps of 8"):
        load_encoder(tmp_path / "encoder").embed(STORE.x[..., :5], STORE.valid)
    weights = tmp_path / "encoder/weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        load_encoder(tmp_path / "encoder")


def test_loading_needs_no_lightning_and_training_no_tables():
    program = (
        "import sys, wakescope.encoders.saved; assert 'lightning' not in sys.modules;"
        "import wakescope.encoders.training; assert not {'polars', 'pydantic', 'snakemake'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
