import numpy as np
import pytest
import torch
from scipy import stats

from tests.encoders.made_up import TABLE_12, MadeUpStore, config_of, tiny
from wakescope.encoders.evidential import nig_negative_log_likelihood, nig_parameters, uncertainties
from wakescope.encoders.group_masking import risk_variance
from wakescope.encoders.mixer import MaskedBatchNorm
from wakescope.encoders.networks import Autoencoder, Classifier
from wakescope.encoders.patches import merge_steps
from wakescope.errors import InputError

STORE = MadeUpStore()
X, VALID = torch.tensor(STORE.x[:16]), torch.tensor(STORE.valid[:16])
TARGET = torch.arange(16) % 3
PAPER_SHAPED = MadeUpStore(count=4, steps=120, width=74)


def parameters(name):
    return sum(parameter.numel() for parameter in Autoencoder(config_of(name, PAPER_SHAPED)).parameters())


def test_parameter_counts_are_table_12s():
    assert [parameters(name) for name in ("gmae_rex", "dae", "eae")] == [1_012_938, 740_746, 738_408]
    assert parameters("list") == pytest.approx(600_000, rel=0.03)
    assert parameters("transformer") == pytest.approx(580_000, rel=0.07)


def test_a_seed_gives_the_weights_and_dropout_that_it_gave_in_the_first_release():
    network = Autoencoder(tiny("transformer", STORE, encoder_layers=2, decoder_layers=2))
    assert network(X, VALID, TARGET).item() == pytest.approx(1.287187, abs=1e-5)
    assert network.eval().embed(X, VALID)[0, :3].tolist() == pytest.approx([-0.493168, -1.042444, -0.006336], abs=1e-5)


@pytest.mark.parametrize("patch_steps", [1, 5])
@pytest.mark.parametrize("name", TABLE_12)
def test_padding_reaches_no_loss_gradient_or_embedding(name, patch_steps):
    def results(x):
        config, batch = tiny(name, STORE, patch_steps=patch_steps), merge_steps(x, VALID, patch_steps)
        for network in (Autoencoder(config), Classifier(config, 3)):
            loss = network(*batch, TARGET)
            yield from (loss, *torch.autograd.grad(loss, list(network.parameters())), network.eval().embed(*batch))

    for clean, spoilt in zip([*results(X)], [*results(torch.where(VALID[..., None], X, torch.nan))], strict=True):
        assert torch.equal(clean, spoilt)


@pytest.mark.parametrize(
    ("steps", "patch_steps", "patches"), [(120, None, 15), (60, None, 15), (20, None, 20), (10, None, 10), (10, 30, 1)]
)
@pytest.mark.parametrize("name", TABLE_12)
def test_every_encoder_takes_ten_minutes_at_any_step(name, steps, patch_steps, patches):
    store = MadeUpStore(count=16, steps=steps)
    config = tiny(name, store, patch_steps=patch_steps)
    batch = merge_steps(torch.tensor(store.x), torch.tensor(store.valid), config.settings["patch_steps"])
    assert batch[0].shape[1] == config.patches == patches
    for network in (Autoencoder(config), Classifier(config, 3)):
        gradients = torch.autograd.grad(network(*batch, TARGET), list(network.parameters()))
        assert all(gradient.isfinite().all() for gradient in gradients)


@pytest.mark.parametrize("name", ["transformer", "eae", "tcn"])
def test_a_padded_segment_scores_as_the_same_segment_unpadded(name):
    padded, short = (Autoencoder(tiny(name, MadeUpStore(steps=steps), noise=0)).eval() for steps in (12, 7))
    valid = (torch.arange(12) < 7).expand(16, -1)
    torch.testing.assert_close(padded(X, valid, TARGET), short(X[:, :7], valid[:, :7], TARGET))
    torch.testing.assert_close(padded.embed(X, valid), short.embed(X[:, :7], valid[:, :7]))


@pytest.mark.parametrize("name", TABLE_12)
def test_no_loss_or_gradient_reads_a_value_on_the_host(name):
    """Tensors on the meta device have no values, so whatever would wait for a GPU fails here."""
    config, batch = tiny(name, STORE), [tensor.to("meta") for tensor in (X, VALID, TARGET)]
    for network in (Autoencoder(config).to("meta"), Classifier(config, 3).to("meta")):
        assert all(part.is_meta for part in torch.autograd.grad(network(*batch), list(network.parameters())))


@pytest.mark.parametrize("name", TABLE_12)
def test_mixed_precision_gives_nearly_the_same_loss_in_float32(name):
    def loss(halves):
        network = Autoencoder(tiny(name, STORE, dropout=0.0))
        with torch.autocast("cpu", torch.bfloat16, enabled=halves):
            return network(X, VALID, TARGET)

    torch.testing.assert_close(loss(True), loss(False), rtol=0.02, atol=0)


def test_masked_batch_norm_is_batch_norm_of_the_valid_steps():
    torch.testing.assert_close(MaskedBatchNorm(8)(X, VALID)[VALID], torch.nn.BatchNorm1d(8)(X[VALID]))


def test_a_patch_is_the_mean_of_its_valid_steps():
    x, valid = merge_steps(torch.arange(7.0).view(1, 7, 1), torch.arange(7)[None] < 5, 3)
    assert (x.flatten().tolist(), valid.flatten().tolist()) == ([1, 3.5, 0], [True, True, False])


def test_a_masked_value_cannot_change_the_output():
    network = Autoencoder(tiny("gmae_rex", STORE)).eval()
    outputs = []
    network.decoder.register_forward_hook(lambda module, inputs, output: outputs.append(output))
    torch.manual_seed(1)
    _, hidden = network.objective.corrupt(X)
    for x in (X, X + 9 * hidden, X + 9 * ~hidden):
        torch.manual_seed(1)
        network(x, VALID, TARGET)
    assert torch.equal(outputs[0], outputs[1])
    assert not torch.allclose(outputs[0], outputs[2])


@pytest.mark.parametrize(("rate", "groups"), [(0.01, 1), (0.5, 2), (0.99, 3)])
def test_whole_groups_are_hidden_never_none_and_never_all(rate, groups):
    hidden = Autoencoder(tiny("gmae_rex", STORE, mask_rate=rate)).objective.corrupt(X)[1].view(16, 4, 2)
    assert torch.equal(hidden.all(-1), hidden.any(-1))
    assert hidden.all(-1).sum(1).tolist() == [groups] * 16
    assert len(hidden.unique(dim=0)) > 1


def test_one_mask_group_is_refused():
    with pytest.raises(InputError, match="mask_groups"):
        Autoencoder(tiny("gmae_rex", MadeUpStore(groups=1)))


def test_masked_loss_is_the_mean_over_hidden_values_plus_rex():
    objective = Autoencoder(tiny("gmae_rex", STORE, rex_weight=3)).objective
    _, hidden = objective.corrupt(X)
    errors = np.ma.array(X.numpy() ** 2, mask=~(hidden & VALID[..., None]).numpy())
    risks = errors.mean((1, 2))
    expected = errors.mean() + 3 * np.var([risks[environment::3].mean() for environment in range(3)])
    assert objective.loss(torch.zeros_like(X), X, VALID, hidden, TARGET).item() == pytest.approx(expected, rel=1e-5)


def test_rex_is_zero_in_one_environment():
    assert risk_variance(torch.tensor([1.0, 5.0]), torch.tensor([15, 15])) == 0


def test_nig_likelihood_is_a_student_t():
    error, v, alpha, beta = nig_parameters(2 * torch.randn(200, 4, generator=torch.Generator().manual_seed(0)))
    expected = -stats.t.logpdf(error, df=2 * alpha, scale=(beta * (1 + v) / (v * alpha)).sqrt())
    np.testing.assert_allclose(nig_negative_log_likelihood(error, v, alpha, beta), expected, rtol=1e-4, atol=1e-4)


def test_uncertainties_are_the_inverse_gammas_mean_and_that_over_v():
    output = torch.tensor([[[0.0, 2, 3, 4], [9, 9, 9, 9]]])
    _, v, alpha, beta = (float(part[0, 0]) for part in nig_parameters(output))
    mean = stats.invgamma.mean(alpha, scale=beta)
    np.testing.assert_allclose(uncertainties(output, torch.tensor([[True, False]])), [[mean, mean / v]], rtol=1e-5)


@pytest.mark.parametrize(("blocks", "steps_seen"), [(3, 29), (5, 120)])
def test_tcn_sees_only_the_past_within_its_reach(blocks, steps_seen):
    encoder = Autoencoder(tiny("tcn", PAPER_SHAPED, encoder_layers=blocks)).encoder.eval()
    x, valid = torch.tensor(PAPER_SHAPED.x, requires_grad=True), torch.ones(4, 120, dtype=torch.bool)
    last, first = (torch.autograd.grad(encoder(x, valid)[:, step].sum(), x)[0].any(2).any(0) for step in (-1, 0))
    assert (last.sum(), first.sum()) == (steps_seen, 1)
