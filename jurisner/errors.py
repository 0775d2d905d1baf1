"""Errors that users see. Each message gives the bad value and the remedy."""


class JurisnerError(Exception):
    """The job could not finish."""


class UsageError(JurisnerError):
    """An argument or setting is wrong."""


class NotFoundError(UsageError):
    """No stored ruling has the id."""


class InputError(JurisnerError):
    """A file or record cannot be read."""


class ModelError(JurisnerError):
    """A model cannot be loaded, trained or exported."""


class CollapseError(ModelError):
    """Training diverged, or the model says O everywhere."""


class DeviceError(JurisnerError):
    """The GPU was asked for, or is present, but cannot be used."""


class StoreError(JurisnerError):
    """The store cannot be opened or written."""


class SearchIndexError(JurisnerError):
    """The index cannot be reached, written or queried."""
