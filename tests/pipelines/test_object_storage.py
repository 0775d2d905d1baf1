import uuid

import pytest

from jurisner import dump, forget, run, search, status
from jurisner.errors import StoreError, UsageError
from jurisner.files import create_once, locate
from jurisner.sources.reader import Reader
from jurisner.store import lease
from jurisner.store.layout import Store
from jurisner.store.writer import Changes, open_writer
from tests import makers, object_storage
from tests.helpers import RULINGS, counts, interrupt, write_jsonl


@pytest.fixture(scope="module")
def storage(tmp_path_factory):
    with (
        object_storage.running(tmp_path_factory.mktemp("s3")) as environment,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in environment.items():
            patch.setenv(name, value)
        yield


@pytest.fixture
def bucket(storage, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.2)
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 2)
    return locate(f"s3://{object_storage.BUCKET}/{uuid.uuid4().hex}")


def test_input_store_and_model_on_object_storage(
    bucket, toy_model, elasticsearch, tmp_path, monkeypatch
):
    for file in toy_model.path.iterdir():
        (bucket / "model" / file.name).write_bytes(file.read_bytes())
    write_jsonl(bucket / "in/2020/a.jsonl", RULINGS[:3])
    (bucket / "in/b.docx").write_bytes(makers.docx(["Pedido de Ana Prado."]))
    store, index = f"{bucket}/store", f"{elasticsearch}/test-{bucket.name}"
    with pytest.raises(UsageError, match="needs a store on a disk"):
        run(f"{bucket}/in", store=store)
    assert counts(run(f"{bucket}/in", store=store, index=index, model=f"{bucket}/model")) == (
        4,
        0,
        0,
        0,
    )

    with monkeypatch.context() as patch:
        interrupt(patch, Reader, "read_file", after=0)
        assert counts(run(f"{bucket}/in/**/*.jsonl", store=store)) == (0, 3, 0, 0)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another machine"))
    write_jsonl(
        bucket / "in/2020/a.jsonl",
        [RULINGS[0] | {"text": RULINGS[0]["text"] + " Fim."}, RULINGS[1]],
    )
    report = run(f"{bucket}/in", store=store, prune=True)
    assert (counts(report), report.removed, report.model) == (
        (1, 2, 0, 0),
        1,
        toy_model.fingerprint,
    )
    forget("ficticio-02", store=store)
    assert search("", store=store).total == len(list(dump("documents", store=store))) == 2
    assert status(store=store).index_agrees


def test_a_live_lease_refuses_and_a_dead_one_gives_way(bucket):
    store = Store(bucket / "store")
    with (
        open_writer(store, create=True),
        pytest.raises(StoreError, match="Another jurisner"),
        open_writer(store),
    ):
        pass
    create_once(store.path / ".leases/000000000007", b"its holder was killed")
    with open_writer(store) as writer:
        writer.commit([], Changes())
    assert store.last_commit() == 1


def test_a_holder_whose_lease_lapsed_cannot_commit(bucket, monkeypatch):
    store = Store(bucket / "store")
    monkeypatch.setattr(lease, "RENEW_SECONDS", 999)
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0)
    with open_writer(store, create=True) as frozen:
        with open_writer(store):
            pass
        with pytest.raises(StoreError, match="lapsed"):
            frozen.commit([], Changes())
    assert store.last_commit() == 0
    with pytest.raises(FileExistsError):
        create_once(store.path / "store.json", b"")
