"""The model and the grammar together: texts in, documents with keyed mentions out."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from jurisner.citations.resolving import resolve
from jurisner.documents import Document, text_hash
from jurisner.recognition.recognizer import Recognizer


def tag(
    texts: Iterable[str | Document] | str, *, model: Recognizer | str | Path | None = None
) -> Iterator[Document]:
    """Streams, in order. A `Document`'s court and date help to resolve its citations."""
    if not isinstance(model, Recognizer):
        from jurisner.recognition.session import load_recognizer  # training runs without ONNX

        model = load_recognizer(model)
    given = [texts] if isinstance(texts, str) else texts
    documents = (Document(text_hash(t), t) if isinstance(t, str) else t for t in given)
    labels = model.decoder.labels
    return (resolve(document, labels) for document in model.tag_documents(documents))
