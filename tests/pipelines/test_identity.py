"""Promise 4: ids never cost a document."""

import pytest

from jurisner import run, search
from jurisner.documents import text_hash
from tests.helpers import RULINGS, counts, stored, write_jsonl

FIRST = RULINGS[0]["text"]
REVISED = FIRST + "\nRetificado o nome do apelado."
OTHER = RULINGS[1]["text"]


@pytest.fixture
def archive(tmp_path):
    class Archive:
        folder = tmp_path / "in"
        store = tmp_path / "store"

        def put(self, name, *texts, **fields):
            write_jsonl(self.folder / name, [{"id": "x", "text": t} | fields for t in texts])

        def run(self, **options):
            return run(self.folder, store=self.store, **options)

        def texts(self):
            rows = stored(self.store)
            assert {hit.id for hit in search("", store=self.store, limit=None)} == rows.keys()
            return {key: row["text"] for key, row in rows.items()}

    Archive.folder.mkdir()
    return Archive()


def test_a_moved_archive_adds_nothing(archive):
    archive.put("a.jsonl", FIRST, id=None)
    (archive.folder / "b.txt").write_text(OTHER, encoding="utf-8")
    archive.run()
    archive.folder = archive.folder.rename(archive.folder.with_name("moved"))
    assert counts(archive.run()) == (0, 2, 0, 0)
    assert archive.texts() == {text_hash(FIRST): FIRST, text_hash(OTHER): OTHER}


def test_a_later_revision_replaces_and_can_be_undone(archive):
    for text in (FIRST, REVISED, FIRST):
        archive.put("a.jsonl", text)
        assert counts(archive.run()) == (1, 0, 0, 0)
        assert archive.texts() == {"x": text}


@pytest.mark.parametrize("name", ["0-sorts-first.jsonl", "z-sorts-last.jsonl"])
def test_a_revision_beside_its_old_version_stays(archive, name):
    archive.put("m.jsonl", FIRST)
    archive.run()
    archive.put(name, REVISED)
    assert archive.run().replaced == 1
    assert counts(archive.run()) == (0, 1, 1, 0)
    assert archive.texts() == {"x": REVISED}


def test_another_text_under_a_stored_id_is_kept_beside_it(archive):
    archive.put("a.jsonl", FIRST)
    archive.run()
    archive.put("a.jsonl", OTHER)
    assert archive.run().clashes == 1
    assert counts(archive.run()) == (0, 1, 0, 0)
    assert archive.texts() == {"x": FIRST, f"x~{text_hash(OTHER)}": OTHER}


def test_similar_texts_of_one_run_are_both_kept(archive):
    archive.put("a.jsonl", FIRST, REVISED, FIRST)
    assert counts(archive.run()) == (2, 1, 0, 0)
    assert counts(archive.run()) == (0, 3, 0, 0)
    assert archive.texts() == {"x": FIRST, f"x~{text_hash(REVISED)}": REVISED}


def test_with_replace_the_last_text_wins(archive):
    archive.put("a.jsonl", FIRST, OTHER)
    archive.run(replace=True)
    assert archive.run(replace=True).processed == 0
    assert archive.texts() == {"x": OTHER}


def test_changed_fields_cost_no_inference(archive):
    archive.put("a.jsonl", FIRST, court="STJ")
    archive.run()
    before = stored(archive.store)["x"]
    archive.put("a.jsonl", FIRST, court="STF")
    report = archive.run()
    after = stored(archive.store)["x"]
    assert (report.processed, report.words) == (1, 0)
    assert (after["court"], after["mentions"]) == ("STF", before["mentions"])


@pytest.mark.parametrize(
    ("edited", "copied", "expected"),
    [
        (REVISED, False, {REVISED}),
        (OTHER, False, {FIRST, OTHER}),
        (REVISED, True, {FIRST, REVISED}),
    ],
    ids=["revised", "name reused", "a copy remains"],
)
def test_an_edited_text_file(archive, edited, copied, expected):
    for name in ["a.txt", "b.txt"][: 1 + copied]:
        (archive.folder / name).write_text(FIRST, encoding="utf-8")
    archive.run()
    (archive.folder / "a.txt").write_text(edited, encoding="utf-8")
    assert archive.run().processed == 1
    assert set(archive.texts().values()) == expected
