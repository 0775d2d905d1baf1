import apache_beam as beam
from apache_beam.ml.inference.base import RunInference
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from jurisner import Document, tag
from jurisner.pipelines.inference import RecognizerHandler
from tests.helpers import RULINGS


def test_the_handler_gives_the_recognisers_mentions(recognizer):
    texts = [ruling["text"] for ruling in RULINGS[:3]]
    elements = ["", texts[0], *(Document("id", text) for text in texts[1:])]
    mentions = [document.mentions for document in tag(elements, model=recognizer)]
    expected = list(zip(elements, mentions, strict=True))
    with beam.Pipeline(FnApiRunner()) as pipeline:
        results = pipeline | beam.Create(elements) | RunInference(RecognizerHandler(device="cpu"))
        assert_that(results | beam.Map(lambda r: (r.example, r.inference)), equal_to(expected))
