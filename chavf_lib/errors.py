"""The errors that the library raises on purpose."""


class ChavfError(ValueError):
    """A setting, array or file cannot be used; the message says why in one line."""


class RecordingError(ChavfError):
    """One recording cannot be used. A batch counts it and goes on."""
