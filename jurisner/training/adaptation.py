"""Continue pretraining an encoder on unlabelled rulings."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import torch

from jurisner.errors import ModelError, UsageError
from jurisner.sources.field_names import FieldChoices
from jurisner.training.baselines.course import ElmoCourse
from jurisner.training.baselines.starting import ELMO, new_baseline
from jurisner.training.checkpoints import Checkpoint, load_language_model, public_name
from jurisner.training.language_course import LanguageCourse
from jurisner.training.loop import Trainer, TrainingRecord
from jurisner.training.new_words import add_frequent_words
from jurisner.training.options import ADAPTATION_TRAINING, AdaptationOptions, TrainingOptions
from jurisner.training.piece_stream import distinct_passages, encode_stream
from jurisner.training.unlabelled import unlabelled_texts


def adapt(
    *,
    base: str,
    unlabelled: Sequence[str | Path],
    out: Path,
    exclude: Sequence[Path] = (),
    fields: FieldChoices | None = None,
    adaptation: AdaptationOptions | None = None,
    options: TrainingOptions = ADAPTATION_TRAINING,
) -> TrainingRecord:
    """Leave in `out` a checkpoint that `train` and `distill` take as their base."""
    adaptation = adaptation or AdaptationOptions()
    if adaptation.new_words and (options.freeze_embeddings or options.freeze_layers):
        raise UsageError("New words cannot be learnt with frozen embeddings. Choose one.")
    torch.manual_seed(options.seed)
    if base == ELMO and not Path(base).exists():
        texts = unlabelled_texts(unlabelled, fields, exclude=exclude)
        checkpoint = new_baseline(texts, elmo=True, device=options.device)
    else:
        checkpoint = load_language_model(base, device=options.device)
    if checkpoint.is_baseline and checkpoint.model.elmo:
        options = options.for_a_baseline()
        if adaptation.new_words or adaptation.next_sentence:
            raise UsageError("An ELMo takes neither --new-words nor --next-sentence.")
    elif checkpoint.tokenizer.mask_token_id is None:
        raise ModelError(f"{base} has no mask token. Adapt an encoder such as BERT, or `elmo`.")
    checkpoint.set_window(options.window)
    if adaptation.new_words:
        passages = distinct_passages(unlabelled_texts(unlabelled, fields, exclude=exclude))
        add_frequent_words(checkpoint, passages, count=adaptation.new_words)
    texts = unlabelled_texts(unlabelled, fields, exclude=exclude)
    return learn_language(
        checkpoint, texts, base=base, out=out, adaptation=adaptation, options=options
    )


def learn_language(
    checkpoint: Checkpoint,
    texts: Iterable[str],
    *,
    base: str,
    out: Path,
    adaptation: AdaptationOptions,
    options: TrainingOptions,
) -> TrainingRecord:
    stream = encode_stream(distinct_passages(texts), checkpoint.encoder(), folder=out)
    words = min(stream.words, adaptation.words or stream.words)
    checkpoint.history.append(
        {
            "step": "adapt",
            "base": public_name(base),
            "data": [f"{words:,} unlabelled words"],
            "epochs": options.epochs,
        }
    )
    kind = ElmoCourse if checkpoint.is_baseline else LanguageCourse
    course = kind(checkpoint, stream, out=out, adaptation=adaptation, options=options)
    return Trainer(course, out=out, options=options).run()
