"""How an ELMo learns the language: each word from those before it, and from those after."""

import numpy as np
import torch
from numpy.typing import NDArray

from jurisner.training.baselines.characters import gather_words
from jurisner.training.language_course import LanguageCourse, Riddle
from jurisner.training.piece_stream import Rows


class ElmoCourse(LanguageCourse):
    def _hide_words(
        self, windows: list[Rows], follows: NDArray[np.int64], random: np.random.Generator
    ) -> Riddle:
        """Nothing is hidden. There is an answer for each pair of neighbouring words."""
        batch = self._encoder.pad(windows)
        pairs = sum(max(0, int(window[:, 2].sum()) - 1) for window in windows)
        return Riddle(batch, batch.input_ids < 0, np.zeros(max(1, pairs), np.int64), follows)

    def _answer(self, riddle: Riddle) -> tuple[torch.Tensor, torch.Tensor]:
        network = self._checkpoint.model
        words = gather_words(torch.from_numpy(riddle.batch.input_ids).to(network.device))
        return network.elmo.summed_loss(words, network.word_numbers(words)), torch.zeros(())
