"""Settings of the training jobs, apart from torch so that the command line can show them."""

from dataclasses import dataclass, replace

from jurisner.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    epochs: int = 4
    learning_rate: float | None = None
    """By default 5e-5, or 3e-3 for a baseline, which starts from nothing."""
    batch_size: int = 16
    """Most windows in a batch."""
    batch_pieces: int = 1024
    """Most pieces in a batch, padding included."""
    accumulate: int = 1
    """Batches whose gradients make one step."""
    window: int | None = None
    """Pieces in a window; by default the base model's own, or 256."""
    freeze_embeddings: bool = False
    freeze_layers: int = 0
    """Lowest layers that stay as they are, with the embeddings. Half saves a third of the time."""
    swap_share: float = 0.0
    """Share of the gold entities that each epoch swaps for others of their label."""
    capitals_share: float = 0.0
    """Share of the text that each epoch puts in capitals."""
    outside_weight: float = 1.0
    """Weight of the tag O in the loss. Below 1 it favours rare entities."""
    select: str = "exact"
    """The dev score that chooses the epoch: exact, overlap or words."""
    mixed_precision: bool = True
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        for name in (
            "epochs",
            "learning_rate",
            "batch_size",
            "batch_pieces",
            "accumulate",
            "outside_weight",
        ):
            if getattr(self, name) is not None and not getattr(self, name) > 0:
                raise UsageError(f"{name} is {getattr(self, name)}. It must be above zero.")
        if self.select not in ("exact", "overlap", "words"):
            raise UsageError(f"select is {self.select!r}. Use exact, overlap or words.")
        for name in ("swap_share", "capitals_share"):
            if not 0 <= getattr(self, name) <= 1:
                raise UsageError(f"{name} is {getattr(self, name)}. It must be from 0 to 1.")

    @property
    def peak_rate(self) -> float:
        return self.learning_rate or 5e-5

    def for_a_baseline(self) -> "TrainingOptions":
        return replace(self, learning_rate=self.learning_rate or 3e-3, mixed_precision=False)

    def described(self) -> str:
        """All that shapes the result: a job may resume on another device."""
        return repr(replace(self, device=""))


ADAPTATION_TRAINING = TrainingOptions(epochs=1, batch_pieces=2048, accumulate=4)


@dataclass(frozen=True, kw_only=True)
class AdaptationOptions:
    words: int | None = None
    """Most words to study in an epoch, drawn at random; by default all."""
    masked_share: float = 0.15
    next_sentence: bool = False
    """Whether the model also learns to tell if one passage follows another."""
    new_words: int = 0
    """Frequent words to add to the vocabulary."""

    def __post_init__(self) -> None:
        if not 0 < self.masked_share < 1:
            raise UsageError(f"masked_share is {self.masked_share}. It must be between 0 and 1.")


STUDENT_TRAINING = TrainingOptions(
    epochs=5, learning_rate=4e-4, batch_size=64, batch_pieces=3072, window=192, capitals_share=0.25
)


@dataclass(frozen=True, kw_only=True)
class StudentOptions:
    base: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """The BERT whose layers and embeddings the student starts from, or an earlier student."""
    layers: int = 6
    feed_forward: int | None = None
    """Units in each feed-forward block; by default the base's."""
    vocabulary: int = 20_000
    words: int = 2_000_000
    """How much unlabelled text the teacher labels."""
    arbiter: str | None = None
    """A slow, strong teacher, for only the passages that leave the others most in doubt."""
    arbiter_share: float = 0.3
    adapt_words: int = 0
    """How much unlabelled text the student studies by masked language modelling first."""
    gold_repeats: int = 2
    """Times that the gold data appears in each epoch."""
