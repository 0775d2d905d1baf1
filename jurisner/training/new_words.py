"""Give frequent words that a tokenizer splits a piece of their own."""

from collections.abc import Iterable

import torch
from tokenizers import AddedToken

from jurisner.progress import log
from jurisner.training.checkpoints import Checkpoint
from jurisner.training.student import count_words

_SHORTEST_WORD = 4
_FEWEST_USES = 3


def add_frequent_words(checkpoint: Checkpoint, texts: Iterable[str], *, count: int) -> None:
    """Adds the words that save most pieces. Each starts as the mean of the pieces it replaces."""
    encoder, tokenizer, model = checkpoint.encoder(), checkpoint.tokenizer, checkpoint.model
    uses = count_words(texts)
    normalizer = tokenizer.backend_tokenizer.normalizer
    # One spelling for all that the tokenizer does not tell apart.
    spellings = {
        normalizer.normalize_str(word) if normalizer else word: word
        for word, times in reversed(uses.most_common())
        if times >= _FEWEST_USES and len(word) >= _SHORTEST_WORD and word.isalpha()
    }
    known = tokenizer.get_vocab()
    pieces = {word: encoder.piece_ids(word) for word in spellings.values() if word not in known}
    savings = {word: uses[word] * (len(ids) - 1) for word, ids in pieces.items() if len(ids) > 1}
    words = sorted(savings, key=lambda word: (-savings[word], word))[:count]
    tokenizer.add_tokens([AddedToken(word, single_word=True, lstrip=True) for word in words])
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)

    head = model.get_output_embeddings()
    tables = {model.get_input_embeddings().weight, head.weight, head.bias} - {None}
    with torch.no_grad():
        for word in words:
            for table in tables:
                table[tokenizer.convert_tokens_to_ids(word)] = table[pieces[word]].mean(0)
    log.info("Added %d words to the vocabulary.", len(words))
