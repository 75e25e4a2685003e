"""Training speed: `keywright train` with LoRA against a plain fp32 `Trainer` loop, on the same stories.

python benchmarks/training.py --data stories.jsonl
"""

import argparse
import json
import tempfile
from dataclasses import replace
from random import Random

import torch
from transformers import DataCollatorForSeq2Seq, PrinterCallback, Trainer, TrainingArguments

from keywright.engines.pytorch.pretrained import window_of
from keywright.training.base_model import load_base_model
from keywright.training.plan import TrainingPlan, plan_training
from keywright.training.trainer import train


def plain_tokens_per_second(plan: TrainingPlan) -> float:
    """Every weight in fp32, with `Trainer`'s defaults: random batches, each padded to its longest story."""
    model, tokenizer, _ = load_base_model(plan.settings.model, plan.recipe.task)
    tokenizer.add_tokens(list(plan.recipe.new_tokens), special_tokens=True)
    tokenizer.pad_token = tokenizer.eos_token
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    random = Random(0)
    records = (plan.corpus[number] for number in plan.training_numbers)
    examples = [plan.recipe.example(record, tokenizer, window_of(model, tokenizer), random) for record in records]
    rows = [{"input_ids": e.prompt + e.target, "labels": [-100] * len(e.prompt) + e.target} for e in examples]
    arguments = TrainingArguments(
        str(plan.out),
        num_train_epochs=1,
        per_device_train_batch_size=plan.settings.batch_size,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
        use_cpu=True,
    )
    trainer = Trainer(model, arguments, DataCollatorForSeq2Seq(tokenizer), rows)
    trainer.remove_callback(PrinterCallback)
    return sum(len(example.target) for example in examples) / trainer.train().metrics["train_runtime"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="a corpus of stories")
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--stories", type=int, default=256, help="how many each side trains on, once")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        plan = plan_training("positions", args.data, folder, model=args.model, epochs=1, valid_size=0, device="cpu")
        plan = replace(plan, training_numbers=plan.training_numbers[: args.stories])
        run = train(plan).run
        plain = plain_tokens_per_second(plan)
    tuned = run["target_tokens"] / run["seconds"]
    report = {
        "model": args.model,
        "stories": run["examples"],
        "threads": torch.get_num_threads(),
        "precision": run["precision"],
        "keywright_text_tokens_per_second": round(tuned, 1),
        "plain_text_tokens_per_second": round(plain, 1),
        "speedup": round(tuned / plain, 2),
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
