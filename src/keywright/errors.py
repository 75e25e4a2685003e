"""The failures that a user can mend. Each message names the cause and the fix."""

from collections.abc import Iterable


class KeywrightError(Exception):
    """Every failure is one of its two kinds: an `InputError` or a `ModelError`."""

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
    """The call is sound, but the model, or what runs it, cannot carry it out."""


class NoTextError(ModelError):
    """The model wrote no text that meets the request. Another seed or model may."""


class TimeLimitError(ModelError, TimeoutError):
    """A call took longer than its `time_limit`, which is the one argument."""

    def __str__(self) -> str:
        return f'the call passed its limit of {self.args[0]:g} seconds; raise time_limit, or set effort to "fast"'


class NoLocalModelError(ModelError):
    """A server's text needs a local model to finish it, and none was named or is on this machine."""

    def __init__(self, reason: str | None = None) -> None:
        super().__init__(
            reason
            or "no local model is on this machine to finish the text, and the usual one could not be loaded without a "
            "download; loosen the rules, or name a model with --local-model, which downloads it if need be"
        )


class MissingExtraError(ModelError):
    """An optional part is not installed."""

    def __init__(self, job: str, package: str, extra: str) -> None:
        super().__init__(
            f'{job} needs {package}; install Keywright with its "{extra}" extra: '
            f"pip install '.[{extra}]' in its folder"
        )
