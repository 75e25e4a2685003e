"""The real bytes of each token."""

from collections.abc import Callable, Iterable, Sequence


class Vocabulary:
    def __init__(
        self,
        pieces: Sequence[bytes],
        tokenize: Callable[[str], list[int]],
        end_tokens: Sequence[int],
        markers: Sequence[str] = (),
    ) -> None:
        """`tokenize` adds no token of its own. `markers` are the spellings of the special tokens."""
        self.pieces = pieces  # empty for special and unused tokens
        self.tokenize = tokenize
        self.end_tokens = list(end_tokens)
        self._markers = markers
        self._by_piece = {piece: token for token, piece in enumerate(pieces) if piece}
        self._longest_piece = max(map(len, self._by_piece))
        self.newlines = [token for piece, token in self._by_piece.items() if not piece.strip(b"\n")]

    def spell(self, text: str) -> tuple[int, ...] | None:
        """Tokens whose bytes are exactly this text: the tokenizer's own choice where it has one."""
        wanted = text.encode()
        # SentencePiece adds a space of its own in front.
        for attempt in (text, text.lstrip()):
            tokens = tuple(self.tokenize(attempt))
            if all(token < len(self.pieces) and self.pieces[token] for token in tokens) and self.join(tokens) == wanted:
                return tokens
        return self._fewest_tokens(wanted)

    def token_of(self, piece: bytes) -> int | None:
        return self._by_piece.get(piece)

    def join(self, tokens: Iterable[int]) -> bytes:
        return b"".join(self.pieces[token] for token in tokens)

    def defuse(self, text: str) -> str:
        """Break up the special tokens that a user's text spells, so that it cannot end a turn or a document."""
        for marker in self._markers:
            text = text.replace(marker, f"{marker[0]} {marker[1:]}")
        return text

    def _fewest_tokens(self, wanted: bytes) -> tuple[int, ...] | None:
        best: dict[int, tuple[int, ...]] = {0: ()}
        for end in range(1, len(wanted) + 1):
            ways = [
                (*best[start], self._by_piece[wanted[start:end]])
                for start in range(max(0, end - self._longest_piece), end)
                if start in best and wanted[start:end] in self._by_piece
            ]
            if ways:
                best[end] = min(ways, key=len)
        return best.get(len(wanted))
