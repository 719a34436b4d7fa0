"""The same autoencoder on torch's stock Transformer layers: the reference for outputs and for speed."""

from torch import nn

from wakescope.encoders.networks import Autoencoder


class StockEncoderLayer(nn.TransformerEncoderLayer):
    def forward(self, x, valid):
        return super().forward(x, src_key_padding_mask=~valid)


class StockDecoderLayer(nn.TransformerDecoderLayer):
    def forward(self, x, valid, memory):
        return super().forward(x, memory, tgt_key_padding_mask=~valid, memory_key_padding_mask=~valid)


def stock_autoencoder(config):
    network = Autoencoder(config)
    weights = network.state_dict()
    sizes = [config.settings[name] for name in ("width", "heads", "feedforward_width", "dropout")]
    for part, layer in ((network.encoder, StockEncoderLayer), (network.decoder, StockDecoderLayer)):
        part.layers = nn.ModuleList(layer(*sizes, batch_first=True) for _ in part.layers)
    for module in network.modules():
        if isinstance(module, nn.MultiheadAttention):
            module.dropout = 0.0  # wakescope drops no attention weights, so the reference is spared that work too
    network.load_state_dict(weights)
    return network
