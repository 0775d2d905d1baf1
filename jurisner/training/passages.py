"""Choose the unlabelled passages that are worth the teacher's time."""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from jurisner.recognition.words import split_words
from jurisner.spelling import fold

PASSAGE_WORDS = 380
# Passages are ranked within a random pool of this many times the words wanted.
_POOL_FACTOR = 6
_DIGIT = re.compile(r"\d")


def choose_passages(texts: Iterable[str], *, words: int, seed: int) -> list[str]:
    """About `words` words, from the passages that bring the most unseen names and citations.

    Court text repeats itself, so a plain sample would spend the teacher on boilerplate.
    """
    chance = random.Random(seed)
    pool = _sample(cut_passages(texts), max(1, _POOL_FACTOR * words // PASSAGE_WORDS), chance)
    pool = list(dict.fromkeys(pool))
    chance.shuffle(pool)
    seen: set[int] = set()
    ranked = sorted(pool, key=lambda passage: -_novelty(passage, seen))
    taken = accumulate((len(passage.split()) for passage in ranked), initial=0)
    return [passage for passage, before in zip(ranked, taken, strict=False) if before < words]


def cut_passages(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        words = text.split()
        count = -(-len(words) // PASSAGE_WORDS)
        for at in range(count):
            yield " ".join(words[at * len(words) // count : (at + 1) * len(words) // count])


def _sample(passages: Iterable[str], size: int, chance: random.Random) -> list[str]:
    pool: list[str] = []
    for number, passage in enumerate(passages):
        if number < size:
            pool.append(passage)
        elif (slot := chance.randrange(number + 1)) < size:
            pool[slot] = passage
    return pool


def _novelty(passage: str, seen: set[int]) -> float:
    """New word pairs with a capital or a digit in them, for each word. Adds them to `seen`."""
    words = split_words(_DIGIT.sub("0", passage)).texts
    pairs = {
        hash(fold(f"{left} {right}"))
        for left, right in pairwise(words)
        if _stands_out(left) or _stands_out(right)
    }
    new = pairs - seen
    seen |= new
    return len(new) / (len(words) + 50)


def _stands_out(word: str) -> bool:
    # Not words in capitals: whole headnotes are written so.
    return word.istitle() or word[0] == "0"
