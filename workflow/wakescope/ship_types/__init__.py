"""The groups of ship that the encoders are probed on. They stand apart from `codes`, which needs polars."""

SHIP_GROUPS = ("sailing", "passenger", "cargo", "other")
