"""The models that one request may call on. Each is loaded when it is first needed."""

from collections.abc import Callable

from keywright.engines.protocol import Card, Engine
from keywright.writing.assistant import Assistant, LocalAssistant
from keywright.writing.remote import RemoteAssistant

_SMALLEST_TESTER = 1.5e9  # parameters; smaller models' answers are little better than chance


class Team:
    def __init__(
        self,
        name: str,
        load: Callable[[], Engine],
        load_tester: Callable[[], Engine],
        has_own_tester: bool = False,
        remote: RemoteAssistant | None = None,
        together: int = 1,
    ) -> None:
        """`remote` is a server that drafts, rewords and tests in place of the local model."""
        self.name = name
        self.remote = remote
        self.together = together  # how many parts of a text may be written at once
        self._load, self._load_tester, self._has_own_tester = load, load_tester, has_own_tester
        self._engine: Engine | None = None

    def engine(self) -> Engine:
        self._engine = self._engine or self._load()
        return self._engine

    def card(self) -> Card | None:
        """Of the local model, if it has been called on."""
        return self._engine.card if self._engine else None

    def assistant(self) -> Assistant | None:
        """What rewords and judges, if the chosen model can chat."""
        return self.remote or (LocalAssistant(self.engine()) if self.engine().card.chats else None)

    def can_test(self) -> bool:
        """Whether the chosen model is a sound enough judge of a sentence against its source."""
        return bool(self.remote or (self.engine().card.chats and self.engine().card.parameters >= _SMALLEST_TESTER))

    def tester(self) -> Assistant:
        own = None if self._has_own_tester or not self.can_test() else self.assistant()
        return own or LocalAssistant(self._load_tester())
