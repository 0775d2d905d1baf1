"""Pieces a second of `adapt`, `train` and `distill`, beside the transformers Trainer.

python -m benchmarks.training SPANS.jsonl

The Trainer gets the same model, precision and batches. Only training steps are timed.
"""

import argparse
import json
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
import transformers

from jurisner.recognition.model_folder import ModelFolder
from jurisner.training.adaptation import adapt
from jurisner.training.checkpoints import half_precision
from jurisner.training.distillation import distill
from jurisner.training.finetune import train
from jurisner.training.options import STUDENT_TRAINING, StudentOptions, TrainingOptions
from jurisner.training.restoring import SPECIAL_PIECES
from tests.helpers import write_jsonl


def save_base(folder):
    """Six layers of 384. Random weights change no timing."""
    tokenizer = ModelFolder.open().tokenizer()
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL_PIECES)
    wrapped.save_pretrained(folder)
    shape = {"hidden_size": 384, "num_hidden_layers": 6, "intermediate_size": 1536}
    config = transformers.BertConfig(vocab_size=len(wrapped), **shape)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def watch(job):
    """The job's seconds of training, and the batches that it trained on."""
    batches = []

    def note(module, inputs, named, output):
        if isinstance(module, transformers.BertModel) and module.training:
            batches.append({"input_ids": inputs[0], "attention_mask": named["attention_mask"]})

    with torch.nn.modules.module.register_module_forward_hook(note, with_kwargs=True):
        return job().seconds, batches


def trainer_seconds(model, batches, *, labelled_share, accumulate, scratch):
    def collate(one):
        batch = batches[one[0]]
        chosen = torch.rand(batch["input_ids"].shape) < labelled_share
        return batch | {"labels": torch.where(chosen, 0, -100)}

    on_gpu = torch.cuda.is_available()
    precision = half_precision(torch.device("cuda" if on_gpu else "cpu"))
    arguments = transformers.TrainingArguments(
        scratch,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=accumulate,
        num_train_epochs=1,
        bf16=precision == torch.bfloat16,
        fp16=precision == torch.float16,
        use_cpu=not on_gpu,
        remove_unused_columns=False,
        save_strategy="no",
        disable_tqdm=True,
    )
    trainer = transformers.Trainer(model, arguments, collate, list(range(len(batches))))
    trainer.remove_callback(transformers.PrinterCallback)
    return trainer.train().metrics["train_runtime"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--texts", type=int, default=10)
    given = parser.parse_args()
    records = list(map(json.loads, given.corpus.read_bytes().splitlines()))[: given.texts]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        base, corpus = save_base(work / "base"), write_jsonl(work / "train.jsonl", records)
        shortest = min(records, key=lambda record: len(record["text"]))
        gold = {"train": corpus, "dev": write_jsonl(work / "dev.jsonl", [shortest])}
        jobs = {
            "adapt": partial(adapt, base=base, unlabelled=[corpus]),
            "train": partial(train, base=base, **gold, options=TrainingOptions(epochs=1)),
            "distill": partial(
                distill,
                teacher=str(work / "train"),
                unlabelled=[corpus],
                **gold,
                student=StudentOptions(base=base, gold_repeats=0),
                options=replace(STUDENT_TRAINING, epochs=1),
            ),
        }
        for name, job in jobs.items():
            ours, batches = watch(partial(job, out=work / name))
            kind, share, accumulate = (
                (transformers.AutoModelForMaskedLM, 0.15, 4)
                if name == "adapt"
                else (transformers.AutoModelForTokenClassification, 1, 1)
            )
            theirs = trainer_seconds(
                kind.from_pretrained(work / name),
                batches,
                labelled_share=share,
                accumulate=accumulate,
                scratch=scratch,
            )
            pieces = sum(int(batch["attention_mask"].sum()) for batch in batches)
            print(
                f"{name}: {pieces / ours:,.0f} pieces a second; the Trainer {pieces / theirs:,.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
