"""Build the small BERT: a vocabulary learnt on court text, and layers taken from a base model."""

import copy
from collections import Counter
from collections.abc import Iterable, Sequence

import torch
import transformers
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from jurisner.errors import UsageError
from jurisner.recognition.pieces import Case, PieceEncoder
from jurisner.recognition.settings import ReadingSettings
from jurisner.recognition.words import clean_word, split_words
from jurisner.training.checkpoints import Checkpoint
from jurisner.training.restoring import NO_DROPOUT, SPECIAL_PIECES


def count_words(texts: Iterable[str]) -> Counter[str]:
    return Counter(clean_word(word) for text in texts for word in split_words(text).texts)


def learn_vocabulary(texts: Iterable[str], size: int) -> Tokenizer:
    """Uncased, since case is a feature of its own. Of a number it keeps only the shape."""
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.BertNormalizer(strip_accents=True, lowercase=True),
            normalizers.Replace(Regex(r"(?<!\d)(?:19|20)(?=\d\d(?!\d))"), "yy"),  # a year
            normalizers.Replace(Regex(r"\d"), "0"),
        ]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(
        vocab_size=size,
        min_frequency=2,
        limit_alphabet=200,
        special_tokens=list(SPECIAL_PIECES.values()),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]",
        special_tokens=[(piece, tokenizer.token_to_id(piece)) for piece in ("[CLS]", "[SEP]")],
    )
    return tokenizer


def build_student(
    base: Checkpoint, vocabulary: Tokenizer, words: Counter[str], *, layers: int
) -> Checkpoint:
    config = copy.deepcopy(base.model.config)
    if config.model_type != "bert" or not 1 <= layers <= config.num_hidden_layers:
        raise UsageError(
            f"The student needs a BERT of at least {layers} layers to start from, not a "
            f"{config.model_type} of {config.num_hidden_layers}. Change --base or --layers."
        )
    kept = [at * config.num_hidden_layers // layers for at in range(layers)]
    config.update(
        {
            "num_hidden_layers": layers,
            "vocab_size": vocabulary.get_vocab_size(),
            "type_vocab_size": len(Case),
            "pad_token_id": vocabulary.token_to_id("[PAD]"),
            **NO_DROPOUT,
        }
    )
    model = transformers.BertForTokenClassification(config)
    old, new = base.model.bert, model.bert
    for layer, source in zip(new.encoder.layer, kept, strict=True):
        layer.load_state_dict(old.encoder.layer[source].state_dict())
    old_table = old.embeddings.word_embeddings.weight.detach()
    rows = [old_table[ids].mean(0) for ids in _base_pieces(base, vocabulary, words)]
    first_type = old.embeddings.token_type_embeddings.weight[:1]
    new.embeddings.load_state_dict(
        old.embeddings.state_dict()
        | {
            "word_embeddings.weight": torch.stack(rows),
            "token_type_embeddings.weight": first_type.repeat(len(Case), 1),
        }
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=vocabulary, **SPECIAL_PIECES)
    return Checkpoint(model.to(base.model.device), tokenizer, ReadingSettings(case_types=True), [])


def _base_pieces(
    base: Checkpoint, vocabulary: Tokenizer, words: Counter[str]
) -> Sequence[list[int]]:
    """For each new piece, the base model's pieces for its commonest spelling."""
    spellings: dict[str, str] = {}
    # Words in capitals come last: the base model knows them least.
    for word in sorted(words, key=lambda word: (word.isupper() and len(word) > 4, -words[word])):
        spellings.setdefault(vocabulary.normalizer.normalize_str(word), word)
    specials = {new: getattr(base.tokenizer, f"{role}_id") for role, new in SPECIAL_PIECES.items()}
    encoder = PieceEncoder(base.plain_tokenizer(), case_types=False)
    known = base.tokenizer.get_vocab()
    pieces = []
    for piece, _ in sorted(vocabulary.get_vocab().items(), key=lambda item: item[1]):
        bare = piece.removeprefix("##")
        if piece in specials:
            pieces.append([specials[piece] or 0])
        elif bare != piece and (piece in known or bare in known):
            pieces.append([known[piece if piece in known else bare]])
        else:
            pieces.append(encoder.piece_ids(spellings.get(piece, bare)) or [0])
    return pieces
