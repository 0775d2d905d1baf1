"""Teach a small BERT from a teacher's output on unlabelled rulings, plus the gold data."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer

from jurisner.documents import text_hash
from jurisner.errors import InputError, UsageError
from jurisner.files import replacing
from jurisner.recognition.decoding import bio_tags, labels_of
from jurisner.recognition.pieces import Batch
from jurisner.sources.field_names import FieldChoices
from jurisner.training.adaptation import learn_language
from jurisner.training.checkpoints import Checkpoint, load_checkpoint, public_name
from jurisner.training.corpora import labels_in, read_corpora, read_corpus
from jurisner.training.loop import Trainer, TrainingRecord
from jurisner.training.narrowing import narrow
from jurisner.training.options import (
    STUDENT_TRAINING,
    AdaptationOptions,
    StudentOptions,
    TrainingOptions,
)
from jurisner.training.passages import choose_passages
from jurisner.training.student import build_student, count_words, learn_vocabulary
from jurisner.training.tagging_course import TaggingCourse
from jurisner.training.teacher_labels import consult
from jurisner.training.unlabelled import unlabelled_texts

_MASKED_SHARE = 0.06
_NARROWING_PASSAGES = 100
# A short adaptation of a small model can take more masks and a higher rate than BERT's.
_GUESSED_SHARE = 0.25
_ADAPTATION_RATE = 6e-4


def distill(
    *,
    teacher: str | Sequence[str],
    unlabelled: Sequence[str | Path],
    train: Path | Sequence[Path],
    dev: Path,
    out: Path,
    cache: Path | None = None,
    exclude: Sequence[Path] = (),
    fields: FieldChoices | None = None,
    student: StudentOptions | None = None,
    options: TrainingOptions = STUDENT_TRAINING,
) -> TrainingRecord:
    """Keep in `out` the student that is best on `dev`. `cache` holds the teachers' labels.

    Several teachers are averaged.
    """
    student = student or StudentOptions()
    cache = cache or out / "cache"
    (gold, gold_names), dev_examples = read_corpora(train), read_corpus(dev)
    names = [teacher] if isinstance(teacher, str) else teacher
    teachers = [load_checkpoint(name, device=options.device) for name in names]
    arbiter = load_checkpoint(student.arbiter, device=options.device) if student.arbiter else None
    masters = [*teachers, arbiter] if arbiter else teachers
    labels = labels_of(masters[0].tags)
    if any(labels_of(master.tags) != labels for master in masters):
        raise UsageError("The teachers have different labels. Train them on the same corpus.")
    if unknown := sorted(set(labels_in(gold)) - set(labels)):
        raise InputError(
            f"{', '.join(gold_names)} has labels that the teacher lacks: {', '.join(unknown)}. "
            "Train the teacher on the same corpus."
        )
    rulings = partial(unlabelled_texts, unlabelled, fields, exclude=exclude)
    passages = choose_passages(rulings(), words=student.words, seed=options.seed)
    if not passages:
        raise InputError("The unlabelled input holds no text. Give rulings as `run` reads them.")

    # The student comes first, so that a wrong setting shows before the teacher's long work.
    torch.manual_seed(options.seed)
    pupil = load_checkpoint(student.base, device=options.device, new_tags=bio_tags(labels))
    if not pupil.settings.case_types:  # else it is an earlier student, which goes on learning
        texts = [*passages, *(example.text for example in gold)]
        vocabulary = _vocabulary(texts, student.vocabulary, cache)
        pupil = build_student(pupil, vocabulary, count_words(texts), layers=student.layers)
    pupil.set_window(options.window)
    if student.feed_forward:
        sample = passages[:: max(1, len(passages) // _NARROWING_PASSAGES)]
        narrow(pupil, sample, width=student.feed_forward)
    if student.adapt_words:
        pupil = _adapted(pupil, rulings(), student=student, out=out / "adapted", options=options)
    step = {
        "step": "distill",
        "base": "the step before" if pupil.history else public_name(student.base),
        "data": [*gold_names, f"{sum(len(p.split()) for p in passages):,} teacher-labelled words"],
        "epochs": options.epochs,
    }
    steps = [*(earlier for master in masters for earlier in master.history), *pupil.history, step]
    pupil.history = [each for at, each in enumerate(steps) if each not in steps[:at]]

    taught = consult(
        teachers,
        passages,
        arbiter=arbiter,
        arbiter_share=student.arbiter_share,
        cache=cache,
        mixed_precision=options.mixed_precision,
    )
    del masters, teachers, arbiter
    course = TaggingCourse(
        pupil,
        gold * student.gold_repeats,
        dev_examples,
        dev_file=dev,
        out=out,
        options=options,
        taught=taught,
        augment=partial(_hide_pieces, mask_id=pupil.tokenizer.mask_token_id),
    )
    return Trainer(course, out=out, options=options).run()


def _adapted(
    pupil: Checkpoint,
    texts: Iterable[str],
    *,
    student: StudentOptions,
    out: Path,
    options: TrainingOptions,
) -> Checkpoint:
    network = transformers.BertForMaskedLM(copy.deepcopy(pupil.model.config))
    network.bert.load_state_dict(pupil.model.bert.state_dict())
    learn_language(
        replace(pupil, model=network.to(pupil.model.device)),
        texts,
        base=student.base,
        out=out,
        adaptation=AdaptationOptions(words=student.adapt_words, masked_share=_GUESSED_SHARE),
        options=replace(options, epochs=1, learning_rate=_ADAPTATION_RATE, swap_share=0.0),
    )
    torch.manual_seed(options.seed)  # the new head must not depend on whether that was resumed
    return load_checkpoint(out, device=options.device, new_tags=pupil.tags)


def _vocabulary(texts: list[str], size: int, cache: Path) -> Tokenizer:
    """Cached, because the learner breaks ties at random and a resumed job needs the same pieces."""
    key = text_hash(" ".join(map(text_hash, texts)))
    path = cache / f"vocabulary-{size}-{key}.json"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with replacing(path) as unfinished:
            learn_vocabulary(texts, size).save(str(unfinished))
    return Tokenizer.from_file(str(path))


def _hide_pieces(batch: Batch, random: np.random.Generator, *, mask_id: int) -> None:
    """So that context must carry the label."""
    columns = np.arange(batch.input_ids.shape[1])
    content = (columns > 0) & (columns < batch.attention_mask.sum(axis=1, keepdims=True) - 1)
    batch.input_ids[content & (random.random(content.shape) < _MASKED_SHARE)] = mask_id
