class InputError(Exception):
    """A fault that the user can put right. Its message names the cause and the setting; it needs no traceback."""
