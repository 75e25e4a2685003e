"""How surprising texts are to a language model: perplexity and seams, from one pass."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

import torch

from keywright.engines.pytorch.loading import load_engine
from keywright.engines.pytorch.tuning import fuse_activations
from keywright.errors import ModelError
from keywright.evaluation.fluency import Fluency, Passage

_BATCH_TOKENS = 1024
_WIDEST_WINDOW = 2048  # logits take gigabytes beyond it
_TOKENS_AFTER_KEYWORD = 2


class Judge:
    def __init__(self, name: str, device: str | None = None) -> None:
        engine = load_engine(name, device, tuned=False)
        self._network, self._tokenizer = engine.network, engine.tokenizer
        first = self._tokenizer.bos_token_id
        self._start = self._tokenizer.eos_token_id if first is None else first
        if engine.card.is_encoder_decoder or self._start is None:
            raise ModelError(f'"{name}" cannot judge a text alone; give --judge a decoder-only model such as gpt2')
        fuse_activations(self._network)
        self.name, self.revision = name, engine.card.revision
        self.window = min(engine.card.window, _WIDEST_WINDOW)

    def read(self, passages: Sequence[Passage]) -> Iterator[tuple[Passage, Fluency]]:
        """Each passage as it is finished. Only those with equally many tokens share a batch, so none is padded."""
        by_size = defaultdict(list)
        for passage in passages:
            encoded = self._tokenizer(
                passage.text,
                add_special_tokens=False,
                split_special_tokens=True,
                return_offsets_mapping=True,
                verbose=False,
            )
            by_size[len(encoded.input_ids)].append((passage, encoded.input_ids, encoded.offset_mapping))
        for size, group in by_size.items():
            rows = max(_BATCH_TOKENS // max(size, 1), 1)
            for batch in (group[start : start + rows] for start in range(0, len(group), rows)):
                windows = list(self._surprisals([ids for _, ids, _ in batch]))
                for row, (passage, _, offsets) in enumerate(batch):
                    surprisals = [surprisal for window in windows for surprisal in window[row]]
                    seams = list(_seams(passage, offsets, surprisals))
                    yield passage, Fluency(sum(surprisals), size, seams, len(windows))

    @torch.inference_mode()
    def _surprisals(self, texts: list[list[int]]) -> Iterator[list[list[float]]]:
        """Every token's, once. Past the first window, each token has at least half a window before it."""
        network = self._network
        ids = torch.tensor([[self._start, *text] for text in texts], device=network.device)
        done, size = 0, len(texts[0])
        while done < size:
            end = min(size, done + (self.window // 2 if done else self.window))
            inputs, new = ids[:, max(end - self.window, 0) : end], end - done
            logits = network(input_ids=inputs, use_cache=False, logits_to_keep=new).logits[:, -new:]
            chosen = logits.gather(2, ids[:, done + 1 : end + 1, None]).squeeze(2)
            yield (logits.logsumexp(2) - chosen).tolist()
            done = end


def _seams(passage: Passage, offsets: list[tuple[int, int]], surprisals: list[float]) -> Iterator[float]:
    for start, end in passage.spans:
        if inside := [token for token, (first, last) in enumerate(offsets) if last > start and first < end]:
            yield fmean([surprisals[inside[0]], *surprisals[inside[-1] + 1 :][:_TOKENS_AFTER_KEYWORD]])
