"""How a model reads text. Training chooses these, and export carries them into the model folder."""

from dataclasses import dataclass

from jurisner.errors import UsageError

MIN_WINDOW = 16


@dataclass(frozen=True, kw_only=True)
class ReadingSettings:
    window: int = 256
    """Pieces in one model call, special pieces included."""
    overlap: int = 32
    """Pieces that neighbouring windows share."""
    open_cost: float = 1.0
    """Log odds that the decoder pays for each entity, which discourages fragments."""
    agreement: float = 0.0
    """From 0 to 1: how far each occurrence of an entity moves towards the others in its text."""
    case_types: bool = False
    """Whether token types carry each word's case."""

    def __post_init__(self) -> None:
        if self.window < MIN_WINDOW or not 0 <= self.overlap <= self.window // 2:
            raise UsageError(
                f"A window of {self.window} pieces with an overlap of {self.overlap} will not do: "
                f"use a window of at least {MIN_WINDOW} and an overlap of at most half of it."
            )
