"""A small ELMo: character convolutions under a two-layer language model in each direction."""

import torch
from torch import nn
from torch.nn.functional import cross_entropy

from jurisner.training.baselines.characters import ALPHABET, WordBatch

WIDTH = 192
_FILTERS = {1: 32, 2: 32, 3: 64, 4: 64, 5: 128}
_LAYERS = 2


def mirrored(states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
    """Each row's words in reverse, with the padding still on the right."""
    places = torch.arange(states.shape[1], device=states.device)
    order = (present.sum(1, keepdim=True) - 1 - places) % states.shape[1]
    return states[torch.arange(len(states), device=states.device)[:, None], order]


class Elmo(nn.Module):
    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(len(ALPHABET), 16)
        self.filters = nn.ModuleList(nn.Conv1d(16, count, size) for size, count in _FILTERS.items())
        self.projection = nn.Linear(sum(_FILTERS.values()), WIDTH)
        self.layers = nn.ModuleList(
            nn.LSTM(WIDTH, WIDTH, batch_first=True) for _ in range(2 * _LAYERS)
        )
        self.next_word = nn.Linear(WIDTH, vocabulary)

    def forward(self, words: WordBatch) -> torch.Tensor:
        """Layers, rows, words, and the two directions side by side."""
        spelt = self.characters(words.characters.flatten(0, 1)).transpose(1, 2)
        features = torch.cat([each(spelt).amax(2).relu() for each in self.filters], 1)
        onward = self.projection(features).unflatten(0, words.characters.shape[:2])
        backward = mirrored(onward, words.present)
        states = [torch.cat([onward, onward], 2)]
        for at in range(_LAYERS):
            onward = onward + self.layers[2 * at](onward)[0]
            backward = backward + self.layers[2 * at + 1](backward)[0]
            states.append(torch.cat([onward, mirrored(backward, words.present)], 2))
        return torch.stack(states)

    def summed_loss(self, words: WordBatch, numbers: torch.Tensor) -> torch.Tensor:
        """Of guessing each word from its left and from its right, averaged over the two."""
        onward, backward = self(words)[-1].chunk(2, 2)
        pairs = words.present[:, 1:]
        states = torch.cat([onward[:, :-1][pairs], backward[:, 1:][pairs]])
        answers = torch.cat([numbers[:, 1:][pairs], numbers[:, :-1][pairs]])
        return cross_entropy(self.next_word(states).float(), answers, reduction="sum") / 2
