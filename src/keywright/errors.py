"""The failures that a user can mend. Each message names the cause and the fix."""

from collections.abc import Iterable


class KeywrightError(Exception):
    """The call was sound but could not be carried out."""

    exit_status = 1


class InputError(KeywrightError, ValueError):
    """A request, setting or file is malformed, or past a limit. `keywords` are the indexes of those at fault."""

    exit_status = 2

    def __init__(self, message: str, keywords: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.keywords = tuple(keywords)


class ImpossibleRequestError(InputError):
    """No text can meet the request."""


class TooTightError(InputError):
    """A bounded search found no layout for the request, though one may exist."""


class ModelError(KeywrightError):
    """The model cannot be loaded, or cannot serve this request."""


class NoLocalModelError(ModelError):
    """A server's text needs a local model to finish it, and none was named or is on this machine."""

    def __init__(self, reason: str | None = None) -> None:
        super().__init__(
            reason
            or "no local model is on this machine to finish the text, and the usual one could not be loaded without a "
            "download; loosen the rules, or name a model with --local-model, which downloads it if need be"
        )


class MissingExtraError(KeywrightError):
    """An optional part is not installed."""

    def __init__(self, job: str, package: str, extra: str) -> None:
        super().__init__(
            f'{job} needs {package}; install Keywright with its "{extra}" extra: '
            f"pip install '.[{extra}]' in its folder"
        )
