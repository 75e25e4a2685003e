"""Writing with PPLM: sampling from a mix of the model and the same model over a shifted cache."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from keywright.engines.protocol import Engine
from keywright.engines.pytorch.stock import supports_tree
from keywright.errors import ModelError
from keywright.papers.pplm.bag import Bag
from keywright.papers.pplm.perturbation import ShiftedCache
from keywright.writing.sampler import draw, log_softmax
from keywright.writing.sampling import banned_tokens, decode, stop_tokens

if TYPE_CHECKING:
    from keywright.papers.pplm.method import Order


def pplm_texts(orders: Sequence["Order"]) -> list[str]:
    """The engine runs the unperturbed model, so that with no perturbation this is plain sampling."""
    engine, settings = orders[0].engine, orders[0].settings
    network, ends = _network(engine), stop_tokens(engine)
    limits = [min(order.most_tokens, engine.card.room_after(len(order.prompt))) for order in orders]
    bags = [Bag(order.request, settings, engine.vocabulary) for order in orders]
    shifted = ShiftedCache(network, [order.prompt for order in orders], settings) if settings.perturbs else None
    written: list[list[int]] = [[] for _ in orders]
    states = {row: engine.start(order.prompt) for row, order in enumerate(orders)}
    while states:
        scores = {row: log_softmax(state.logits) for row, state in states.items()}
        if shifted:
            pushes = {row: bags[row].push(written[row]) for row in shifted.rows if row in states}
            shifted.drop({row for row in shifted.rows if row not in pushes or pushes[row].over})
            if rows := shifted.rows:
                last = torch.tensor([(written[row] or orders[row].prompt)[-1] for row in rows], device=network.device)
                plain = torch.from_numpy(np.stack([scores[row] for row in rows])).to(network.device)
                fused = plain.lerp(shifted.advance(last, plain, [pushes[row] for row in rows]), settings.fusion)
                scores |= {row: own for row, own in zip(rows, fused.cpu().numpy(), strict=True) if pushes[row].weights}
        for row, own in scores.items():
            own[banned_tokens(written[row], settings, ends)] = -np.inf
            written[row].append(draw(own, settings, orders[row].rng)[0])
        going = [row for row in states if written[row][-1] not in ends and len(written[row]) < limits[row]]
        states = dict(zip(going, engine.advance([(states[row], written[row][-1:]) for row in going]), strict=True))
    return [decode(engine, [token for token in tokens if token not in ends]) for tokens in written]


def _network(engine: Engine) -> Any:
    network, card = getattr(engine, "network", None), engine.card
    if network is None or card.precision.startswith("packed"):
        raise ModelError(
            f'the method "pplm" needs gradients, which "{card.name}" does not give as it is loaded; choose a '
            "transformers model, loaded with tuned=False"
        )
    if not supports_tree(network):
        kind = "an encoder-decoder" if card.is_encoder_decoder else "of another type"
        raise ModelError(
            f'the method "pplm" needs a GPT-2 or Llama-type model, and "{card.name}" is {kind}; choose another model '
            "or method"
        )
    return network
