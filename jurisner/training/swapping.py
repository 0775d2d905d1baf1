"""Swap entities for others of their label, so that a model learns contexts and not only names."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from jurisner.training.corpora import Example, Span


class EntitySwapper:
    def __init__(self, examples: Sequence[Example], *, share: float) -> None:
        self._share = share
        # Each spelling counts once, so rare entities are drawn as often as page headers.
        spellings: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for example in examples:
            for span in example.spans:
                spellings[span.label][example.text[span.start : span.end]] = None
        self._spellings = {label: list(found) for label, found in spellings.items()}

    def swap(self, example: Example, random: np.random.Generator) -> Example:
        if not self._share:
            return example
        parts: list[str] = []
        spans: list[Span] = []
        read = written = 0
        for span in example.spans:
            entity = example.text[span.start : span.end]
            if random.random() < self._share:
                choices = self._spellings[span.label]
                other = choices[random.integers(len(choices))]
                # The spaces keep the newcomer from fusing with a neighbouring word.
                entity = f" {other.upper() if entity.isupper() and ' ' in entity else other} "
            written += span.start - read
            spans.append(Span(written, written + len(entity), span.label))
            parts += [example.text[read : span.start], entity]
            read, written = span.end, written + len(entity)
        return Example("".join(parts) + example.text[read:], tuple(spans))
