"""The baselines read characters as their pieces, and gather them back into words."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from jurisner.recognition.pieces import MAX_WORD_PIECES

# Padding, then the stand-in for any other character.
ALPHABET = "\0\ufffd" + "".join(map(chr, [*range(33, 127), *range(161, 256)])) + "–—“”‘’"
_NUMBERS = {character: at for at, character in enumerate(ALPHABET)}
# Case and the values of digits do not change which word it is.
_PLAIN = [_NUMBERS["0" if c.isdecimal() else c.lower()] for c in ALPHABET]
_PRIME = 2**47 - 115


class WordBatch(NamedTuple):
    characters: torch.Tensor
    """Rows, words, characters; zero where there is none."""
    firsts: torch.Tensor
    """True at each word's first piece."""

    @property
    def present(self) -> torch.Tensor:
        return self.characters[..., 0] > 0


def character_tokenizer() -> Any:
    """A piece's id is its character's number, plus the alphabet's size unless it opens a word."""
    pieces = [*ALPHABET, *(f"##{character}" for character in ALPHABET)]
    tokenizer = Tokenizer(
        models.WordPiece({p: at for at, p in enumerate(pieces)}, unk_token="\ufffd")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer)


def gather_words(input_ids: torch.Tensor) -> WordBatch:
    firsts = (input_ids > 0) & (input_ids < len(ALPHABET))
    word = firsts.cumsum(1) - 1
    columns = torch.arange(input_ids.shape[1], device=input_ids.device)
    place = columns - (columns * firsts).cummax(1).values
    kept = (input_ids > 0) & (word >= 0)  # a window may start inside a word
    characters = input_ids.new_zeros(len(input_ids), max(1, int(word.max()) + 1), MAX_WORD_PIECES)
    characters[kept.nonzero()[:, 0], word[kept], place[kept]] = input_ids[kept] % len(ALPHABET)
    return WordBatch(characters, firsts)


def word_codes(characters: torch.Tensor) -> torch.Tensor:
    plain = torch.tensor(_PLAIN, device=characters.device)[characters]
    code = torch.zeros_like(plain[..., 0])
    for column in plain.unbind(-1):
        code = (code * 257 + column) % _PRIME
    return code


def codes_of(words: Iterable[str]) -> list[int]:
    rows = [
        [_NUMBERS.get(c, 1) for c in word[:MAX_WORD_PIECES].ljust(MAX_WORD_PIECES, "\0")]
        for word in words
    ]
    return word_codes(torch.tensor(rows)).tolist() if rows else []
