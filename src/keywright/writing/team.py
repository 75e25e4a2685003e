"""Which model drafts, rewords and tests in one request."""

from collections.abc import Callable

from keywright.engines.defaults import named_tester
from keywright.engines.protocol import Card, Engine
from keywright.rules.planning import Plan
from keywright.writing.remote import RemoteResponder
from keywright.writing.responder import LocalResponder, Responder

_SMALLEST_TESTER = 1.5e9  # parameters; smaller models' answers are little better than chance


class Team:
    def __init__(
        self,
        name: str,
        load: Callable[[], Engine],
        load_tester: Callable[[], Engine],
        remote: RemoteResponder | None = None,
        together: int = 1,
    ) -> None:
        """`remote` is a server that drafts, rewords and tests in place of the local model."""
        self.name = name
        self.remote = remote
        self.together = together  # how many parts of a text may be written at once
        self._load, self._load_tester = load, load_tester
        self._engine: Engine | None = None

    def ready_for(self, plan: Plan) -> "Team":
        """With the models that the request is sure to need loaded."""
        request = plan.request
        if request.source and request.method == "guided" and not request.allow_new:
            self.tester()
        if not self.remote and (request.text is None or not plan.check(request.text).satisfied):
            self.engine()
        return self

    def engine(self) -> Engine:
        self._engine = self._engine or self._load()
        return self._engine

    def card(self) -> Card | None:
        """Of the local model, if it has been called on."""
        return self._engine.card if self._engine else None

    def responder(self) -> Responder | None:
        """What rewords and judges, if the chosen model can chat."""
        return self.remote or (LocalResponder(self.engine()) if self.engine().card.chats else None)

    def can_test(self) -> bool:
        """Whether the chosen model is a sound enough judge of a sentence against its source."""
        return bool(self.remote or (self.engine().card.chats and self.engine().card.parameters >= _SMALLEST_TESTER))

    def tester(self) -> Responder:
        own = None if named_tester() or not self.can_test() else self.responder()
        return own or LocalResponder(self._load_tester())
