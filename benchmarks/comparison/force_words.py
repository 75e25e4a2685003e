"""Constrained beam search by `force_words_ids`. Needs transformers 4.56."""

import re
from functools import partial
from time import process_time
from typing import Any

import torch
from harness import Job, read_jobs, rival_parser, run
from transformers import AutoModelForCausalLM, AutoTokenizer, LogitsProcessorList, StoppingCriteriaList

_SENTENCE_END = re.compile(r"[.!?][\"'”’]*$")


def search(network: Any, tokenizer: Any, beams: int, job: Job, deadline: float) -> list[str]:
    """The beams that the search returns, and then every beam that ended a sentence at a wanted length on the way."""
    shortest, longest = job["request"]["words"]
    passed: list[str] = []

    def delay_ending(input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        for row, text in zip(scores, tokenizer.batch_decode(input_ids, skip_special_tokens=True), strict=True):
            if shortest <= len(text.split()) <= longest and _SENTENCE_END.search(text):
                passed.append(text)
            else:
                row[tokenizer.eos_token_id] = -torch.inf
        return scores

    def is_over(input_ids: torch.Tensor, scores: torch.Tensor) -> bool:
        fewest_words = min(len(text.split()) for text in tokenizer.batch_decode(input_ids))
        return fewest_words > longest or process_time() > deadline

    prompt = torch.tensor([job["prompt"]])
    output = network.generate(
        # Given as ids, the prompt would itself count as holding the keywords, and nothing would be forced.
        inputs_embeds=network.get_input_embeddings()(prompt),
        attention_mask=torch.ones_like(prompt),
        force_words_ids=[tokenizer.encode(" " + keyword, add_special_tokens=False) for keyword in job["keywords"]],
        logits_processor=LogitsProcessorList([delay_ending]),
        stopping_criteria=StoppingCriteriaList([is_over]),
        num_beams=beams,
        num_return_sequences=beams,
        no_repeat_ngram_size=job["settings"]["no_repeat_ngram"],
        early_stopping=True,
        max_new_tokens=job["most_tokens"],
        pad_token_id=tokenizer.eos_token_id,
    )
    return [*tokenizer.batch_decode(output, skip_special_tokens=True), *passed]


if __name__ == "__main__":
    args = rival_parser(__doc__, width=8).parse_args()
    read_jobs(args.folder)
    network = AutoModelForCausalLM.from_pretrained(args.folder / "model", dtype=torch.float32).requires_grad_(False)
    if args.tuned:  # the rest of Keywright's tuning needs transformers 5
        from keywright.engines.pytorch.packed import RotatedInt8Linear

        for name in [name for name, layer in network.named_modules() if isinstance(layer, torch.nn.Linear)]:
            layer = network.get_submodule(name)
            network.set_submodule(name, RotatedInt8Linear(layer.weight, layer.bias))
    tokenizer = AutoTokenizer.from_pretrained(args.folder / "model")
    run(args.folder, "force_words", partial(search, network, tokenizer, args.width), args.limit)
