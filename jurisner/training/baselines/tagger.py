"""The character-and-word BiLSTM-CRF of Luz de Araujo et al. (2018), optionally over an ELMo."""

from typing import Any

import torch
import transformers
from torch import nn
from transformers.modeling_outputs import TokenClassifierOutput

from jurisner.training.baselines import crf, elmo
from jurisner.training.baselines.characters import ALPHABET, WordBatch, gather_words, word_codes

_CHARACTER_WIDTH = 50
_WORD_STATE = 200
_DROPOUT = 0.4
_FORGOTTEN_WORDS = 0.05  # so that the vector for unknown words is learnt too
_SURE = 30.0


class LstmConfig(transformers.PretrainedConfig):  # type: ignore[misc]
    model_type = "lstm-crf"

    def __init__(
        self, words: int = 1, word_width: int = 100, elmo: bool = False, **others: Any
    ) -> None:
        super().__init__(**others)
        self.words, self.word_width, self.elmo = words, word_width, elmo
        self.max_position_embeddings = 8192


class LstmTagger(transformers.PreTrainedModel):  # type: ignore[misc]
    config_class = LstmConfig

    def __init__(self, config: LstmConfig) -> None:
        super().__init__(config)
        self.register_buffer("known_codes", torch.zeros(config.words, dtype=torch.int64))
        self.words = nn.Embedding(config.words + 1, config.word_width)
        self.characters = nn.Embedding(len(ALPHABET), _CHARACTER_WIDTH)
        self.spelling = nn.LSTM(
            _CHARACTER_WIDTH, _CHARACTER_WIDTH, bidirectional=True, batch_first=True
        )
        self.elmo = elmo.Elmo(config.words + 1) if config.elmo else None
        self.mix = nn.Linear(3, 1)
        width = config.word_width + 2 * _CHARACTER_WIDTH + 2 * elmo.WIDTH * config.elmo
        self.context = nn.ModuleList(
            nn.LSTM(width, _WORD_STATE, batch_first=True) for _ in range(2)
        )
        self.dropout = nn.Dropout(_DROPOUT)
        self.classifier = nn.Linear(2 * _WORD_STATE, config.num_labels)
        self.transitions = nn.Linear(config.num_labels, config.num_labels, bias=False)
        self.post_init()

    def _init_weights(self, module: Any) -> None:
        """As torch starts each layer, and only those that the checkpoint did not fill."""
        is_filled = (
            getattr(p, "_is_hf_initialized", False) for p in module.parameters(recurse=False)
        )
        if hasattr(module, "reset_parameters") and not all(is_filled):
            module.reset_parameters()
            if isinstance(module, nn.Embedding):
                module.weight.data *= 0.3

    def get_input_embeddings(self) -> nn.Module:
        return self.words

    def word_numbers(self, words: WordBatch) -> torch.Tensor:
        """Zero for an unknown word."""
        codes = word_codes(words.characters)
        places = torch.searchsorted(self.known_codes, codes).clamp(max=len(self.known_codes) - 1)
        return torch.where(self.known_codes[places] == codes, places + 1, 0)

    def _scores(self, words: WordBatch) -> torch.Tensor:
        numbers = self.word_numbers(words)
        if self.training:
            numbers = numbers * (
                torch.rand(numbers.shape, device=numbers.device) > _FORGOTTEN_WORDS
            )
        spellings, places = words.characters.flatten(0, 1).unique(dim=0, return_inverse=True)
        ends = self.spelling(self.characters(spellings))[1][0].transpose(0, 1).flatten(1)
        features = [self.words(numbers), ends[places].unflatten(0, numbers.shape)]
        if self.elmo:
            with torch.no_grad():
                layers = nn.functional.layer_norm(self.elmo(words), [2 * elmo.WIDTH])
            shares = self.mix.weight[0].softmax(0) * self.mix.bias.exp()
            features.append(torch.einsum("l,lrwf->rwf", shares, layers))
        inputs = self.dropout(torch.cat(features, 2))
        backward = self.context[1](elmo.mirrored(inputs, words.present))[0]
        states = torch.cat([self.context[0](inputs)[0], elmo.mirrored(backward, words.present)], 2)
        scores: torch.Tensor = self.classifier(self.dropout(states))
        return scores.float()

    def sequence_loss(self, input_ids: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        words = gather_words(input_ids)
        tags = torch.zeros_like(words.characters[..., 0])
        tags[words.present] = targets[words.firsts].argmax(1)
        return crf.negative_log_likelihood(
            self._scores(words), self.transitions.weight, tags, words.present
        )

    def forward(self, input_ids: torch.Tensor) -> TokenClassifierOutput:
        """The CRF's best path, as logits that leave the shared decoder no doubt."""
        words = gather_words(input_ids)
        best = crf.best_tags(self._scores(words), self.transitions.weight, words.present)
        tags = torch.zeros_like(input_ids)
        tags[words.firsts] = best[words.present]
        return TokenClassifierOutput(
            logits=_SURE * nn.functional.one_hot(tags, self.config.num_labels)
        )


transformers.AutoConfig.register(LstmConfig.model_type, LstmConfig)
transformers.AutoModelForTokenClassification.register(LstmConfig, LstmTagger)
transformers.AutoModelForMaskedLM.register(LstmConfig, LstmTagger)
