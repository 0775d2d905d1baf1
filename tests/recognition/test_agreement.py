import numpy as np

from jurisner.recognition.agreement import pooled
from jurisner.recognition.decoding import Decoder


def test_sure_occurrences_win_over_a_doubtful_one_and_leave_other_words_alone():
    words = ["Ana", "Leal", "e", "ANA", "LEAL", "e", "Ana", "Leal", "e", "Ana"]
    outside, opens, goes_on = np.eye(3) * 0.97 + 0.01
    doubtful = [[0.6, 0.4, 0], [0.6, 0, 0.4]]
    rows = [opens, goes_on, outside, *doubtful, outside, opens, goes_on, outside, outside]
    before, decoder = np.array(rows, np.float32), Decoder(["O", "B-P", "I-P"], open_cost=0)
    assert [span.first for span in decoder.spans(before)] == [0, 6]
    after = pooled(before, words, decoder.spans(before), weight=0.5)
    assert [span.first for span in decoder.spans(after)] == [0, 3, 6]
    assert np.array_equal(after[[2, 9]], before[[2, 9]])
