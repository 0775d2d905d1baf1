"""A made-up corpus that a tiny model learns in seconds."""

import random
from dataclasses import dataclass
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from jurisner.training.finetune import train
from jurisner.training.options import TrainingOptions
from jurisner.training.restoring import SPECIAL_PIECES
from tests.helpers import write_jsonl

FILLER = "o a de em recurso pedido foi negado aceito por contra , . autos prova".split()  # noqa: SIM905
ENTITIES = {
    "JUIZ": ["Ana Prado", "Bruno Leal", "Célia Leal Prado", "Davi"],
    "DROGA": ["maconha", "cocaína", "pasta base"],
}
OPTIONS = TrainingOptions(epochs=4, learning_rate=4e-3, batch_size=4, window=32, device="cpu")


@dataclass
class Toy:
    folder: Path
    base: Path
    train: Path
    dev: Path
    checkpoint: Path


def records(count, seed, entities=8):
    chance = random.Random(seed)
    for _ in range(count):
        text, spans = "", []
        for _ in range(entities):
            text += " ".join(chance.choices(FILLER, k=chance.randint(1, 6))) + " "
            label = chance.choice(list(ENTITIES))
            name = chance.choice(ENTITIES[label])
            spans.append({"start": len(text), "end": len(text) + len(name), "label": label})
            text += name + " "
        yield {"text": text, "entities": spans}


def write_conll(path, examples):
    lines = []
    for example in examples:
        at = 0
        for token in example["text"].split():
            tags = [
                f"{'B' if span['start'] == at else 'I'}-{span['label']}"
                for span in example["entities"]
                if span["start"] <= at < span["end"]
            ]
            lines.append(f"{token} {tags[0] if tags else 'O'}")
            at += len(token) + 1
        lines.append("")
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def save_base(folder, model_type="bert"):
    """An untrained encoder. Long words take two pieces, and filler pieces make the table large."""
    words = [*FILLER, *(word for names in ENTITIES.values() for n in names for word in n.split())]
    parts = [part for w in words for part in ([w[:4], f"##{w[4:]}"] if len(w) > 5 else [w])]
    pieces = dict.fromkeys([*SPECIAL_PIECES.values(), *parts, *(f"p{n}" for n in range(1100))])
    vocabulary = {piece: at for at, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL_PIECES)
    wrapped.save_pretrained(folder)
    feed_forward = "hidden_dim" if model_type == "distilbert" else "intermediate_size"
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=len(pieces),
        hidden_size=48,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=66,
        pad_token_id=0,
        **{feed_forward: 128},
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def build_toy(folder):
    toy = Toy(
        folder,
        save_base(folder / "base"),
        write_jsonl(folder / "train.jsonl", records(60, seed=1)),
        write_jsonl(folder / "dev.jsonl", records(15, seed=2)),
        folder / "checkpoint",
    )
    train(base=str(toy.base), train=toy.train, dev=toy.dev, out=toy.checkpoint, options=OPTIONS)
    return toy
