"""What a search for sizes survives, and any other job stops at."""

from wakescope.errors import InputError

REMEDY = "Lower `training.learning_rate` (or `finetune_learning_rate`), or look for wild values."


class Diverged(InputError):
    """A loss or an output became NaN or infinite."""
