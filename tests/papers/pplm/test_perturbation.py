import pytest
import tiny_models
import torch
from transformers import DynamicCache

from keywright.papers.pplm.bag import Push
from keywright.papers.pplm.perturbation import ShiftedCache
from keywright.papers.pplm.settings import PplmSettings

TEXT = [5, 60, 7, 80, 9, 100, 11]
PROMPT_SIZE = 4
BAG = {40: 1.5, 41: 0.5, 300: 1.0}


def attribute_loss(log_p):
    return -sum(weight * log_p[token].exp() for token, weight in BAG.items()).log()


@torch.no_grad()
def unperturbed(network, size):
    return network(input_ids=torch.tensor([TEXT[:size]]), use_cache=True)


@torch.no_grad()
def shifted(network, settings):
    """The log probabilities after the prompt and after each later token of the text."""
    cache = ShiftedCache(network, [TEXT[:PROMPT_SIZE]], settings)
    rows = []
    for size in range(PROMPT_SIZE, len(TEXT) + 1):
        reference = unperturbed(network, size).logits[:, -1].log_softmax(-1)
        rows.append(cache.advance(torch.tensor([TEXT[size - 1]]), reference, [Push(BAG)])[0])
    return torch.stack(rows)


def shifted_by_the_book(network, settings):
    """The same, with the stock attention and autograd on the whole cache."""

    def run(past, token):
        cache = DynamicCache()
        for number, (keys, values) in enumerate(past):
            cache.update(keys, values, number)
        logits = network(input_ids=torch.tensor([[token]]), cache=cache, use_cache=True).logits
        return logits[0, -1].log_softmax(-1), [torch.stack([layer.keys, layer.values]) for layer in cache.layers]

    past = [torch.stack([layer.keys, layer.values]) for layer in unperturbed(network, PROMPT_SIZE - 1).cache.layers]
    norms = [0.0] * len(past)
    rows = []
    for size in range(PROMPT_SIZE, len(TEXT) + 1):
        reference = unperturbed(network, size).logits[0, -1].log_softmax(-1)
        for _ in range(settings.iterations):
            past = [layer.detach().requires_grad_() for layer in past]
            log_p, _ = run(past, TEXT[size - 1])
            loss = attribute_loss(log_p) + settings.kl_scale * (log_p.exp() * (log_p - reference)).sum()
            for number, gradient in enumerate(torch.autograd.grad(loss, past)):
                if settings.cache_window:
                    gradient[..., : -settings.cache_window, :] = 0
                norms[number] = max(norms[number], gradient.norm())
                past[number] = past[number] - settings.step_size * gradient / norms[number] ** settings.gamma
        log_p, past = run(past, TEXT[size - 1])
        rows.append(log_p.detach())
    return torch.stack(rows)


@pytest.mark.parametrize("kind", ["gpt2", "llama", "gpt_neox", "mistral", "olmo2", "phi", "qwen2", "qwen3"])
@pytest.mark.parametrize(
    "settings",
    [PplmSettings(step_size=0.3), PplmSettings(step_size=0.2, iterations=2, kl_scale=2, gamma=1, cache_window=4)],
)
def test_the_steps_are_those_of_autograd_on_the_whole_cache(kind, settings):
    network = tiny_models.network(kind)
    ours = shifted(network, settings)
    torch.testing.assert_close(ours, shifted_by_the_book(network, settings), atol=1e-3, rtol=0)


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
def test_a_perturbation_lowers_the_attribute_loss(kind):
    network = tiny_models.network(kind)
    none, weak, strong = (
        attribute_loss(shifted(network, PplmSettings(step_size=step_size))[0]) for step_size in (0, 0.02, 0.5)
    )
    assert none > weak > strong


def test_the_kl_term_holds_the_distribution_near_the_unperturbed_one():
    network = tiny_models.network("llama")
    reference = unperturbed(network, PROMPT_SIZE).logits[0, -1].log_softmax(-1)
    loose, tight = (
        shifted(network, PplmSettings(step_size=0.3, iterations=10, kl_scale=scale))[0] for scale in (0, 10)
    )
    assert (tight.exp() * (tight - reference)).sum() < (loose.exp() * (loose - reference)).sum() / 2


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
def test_packed_weights_take_the_same_steps_and_follow_a_change(kind):
    network = tiny_models.network(kind).requires_grad_(False)
    settings = PplmSettings(step_size=0.3)
    for _ in range(2):
        torch.testing.assert_close(
            shifted(network, settings), shifted_by_the_book(network, settings), atol=0.05, rtol=0
        )
        network.get_output_embeddings().weight.neg_()
