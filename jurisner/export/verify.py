"""Compare exported graphs with the torch model on real text."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from jurisner.errors import InputError, ModelError
from jurisner.recognition.devices import gpu_present
from jurisner.recognition.model_folder import GRAPH_FILES, ModelFolder
from jurisner.recognition.recognizer import Recognizer
from jurisner.recognition.session import OnnxNetwork
from jurisner.sample import SAMPLE
from jurisner.sources.outcomes import Failed, Read
from jurisner.sources.reader import Reader
from jurisner.sources.text import decode
from jurisner.training.corpora import Example, read_corpus
from jurisner.training.scoring import predict, score, score_spans

MAX_F1_LOSS = 0.003
MAX_DISAGREEMENT = 0.01
_MAX_UNLABELLED_DOCUMENTS = 500


@dataclass(frozen=True)
class CheckText:
    name: str
    texts: list[str]
    gold: list[Example] | None


@dataclass(frozen=True)
class GraphCheck:
    """F1 figures are None where the text had no labels."""

    graph: str
    ran_on: str
    mentions: int
    disagreement: float
    f1: float | None
    torch_f1: float | None

    @property
    def fault(self) -> str | None:
        if self.f1 is None or self.torch_f1 is None:
            if self.disagreement > MAX_DISAGREEMENT:
                return (
                    f"{self.graph} disagrees with the checkpoint on {self.disagreement:.1%} of "
                    f"{self.mentions} mentions, and the limit is {MAX_DISAGREEMENT:.0%}"
                )
        elif self.torch_f1 - self.f1 > MAX_F1_LOSS:
            return (
                f"{self.graph} scores F1 {100 * self.f1:.2f} against the checkpoint's "
                f"{100 * self.torch_f1:.2f}, and may lose at most {100 * MAX_F1_LOSS:.1f}"
            )
        return None


def read_check_text(path: Path | None) -> CheckText:
    """A labelled corpus, or anything that `run` reads; by default the bundled sample."""
    source = path or SAMPLE
    name = path.name if path else "the bundled sample"
    if _is_labelled(source):
        gold = read_corpus(source)
        return CheckText(name, [e.text for e in gold], gold if any(e.spans for e in gold) else None)
    texts = []
    for outcome in islice(Reader([source]), _MAX_UNLABELLED_DOCUMENTS):
        if isinstance(outcome, Failed):
            raise InputError(f"Cannot check on {outcome.source}: {outcome.reason}.")
        if isinstance(outcome, Read):
            texts.append(outcome.document.text)
    if not any(map(str.strip, texts)):
        raise InputError(f"{source} holds no text to check the export on.")
    return CheckText(name, texts, None)


def _is_labelled(path: Path) -> bool:
    if not path.is_file() or path.suffix.lower() not in (
        ".jsonl",
        ".json",
        ".conll",
        ".txt",
        ".tsv",
        ".iob",
        ".bio",
        "",
    ):
        return False
    try:
        read_corpus(path)
    except InputError:
        with path.open("rb") as file:
            meant_as_corpus = path.suffix == ".conll" or '"entities"' in decode(file.readline())
        if meant_as_corpus:
            raise
        return False
    return True


def check_graphs(folder: ModelFolder, original: Recognizer, text: CheckText) -> list[GraphCheck]:
    """Raises if a graph is too far from `original`. With no GPU, the CPU runs the fp16 graph."""
    expected = predict(original, text.texts)
    torch_f1 = score(text.gold, expected).micro.f1 if text.gold else None
    checks = []
    for target, graph in GRAPH_FILES.items():
        device = "cuda" if target == "cuda" and gpu_present() else "cpu"
        network = OnnxNetwork(folder.graph(target), device=device, weight_bits=folder.weight_bits)
        exported = Recognizer(network, folder.tokenizer(), folder.tags, folder.settings)
        found = predict(exported, text.texts)
        agreement = score_spans(expected, found).micro
        disagreement = 0.0 if found == expected else 1 - agreement.f1
        f1 = score(text.gold, found).micro.f1 if text.gold else None
        checks.append(GraphCheck(graph, device, agreement.support, disagreement, f1, torch_f1))
        if fault := checks[-1].fault:
            raise ModelError(
                f"Export refused: on {text.name}, {fault}. Check on more text, best labelled "
                "(--check), or keep full precision on the CPU (--no-int8)."
            )
    return checks
