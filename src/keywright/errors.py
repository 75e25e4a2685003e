"""The failures that a user can mend. Each message names the cause and the fix."""


class KeywrightError(Exception):
    """The call was sound but could not be carried out."""

    exit_status = 1


class InputError(KeywrightError, ValueError):
    """A request, setting or file is malformed, or past a limit."""

    exit_status = 2


class ImpossibleRequestError(InputError):
    """No text can meet the request."""


class TooTightError(InputError):
    """A bounded search found no layout for the request, though one may exist."""


class ModelError(KeywrightError):
    """The model cannot be loaded, or cannot serve this request."""
