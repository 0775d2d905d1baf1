from typing import Annotated

from typer import Argument

from jurisner.cli import common


def reindex(
    store: common.StoreFolder,
    beam_options: Annotated[list[str] | None, Argument(help="Beam's options, after --.")] = None,
    index: common.IndexToWrite = None,
    show_cpf: common.ShowCpf = False,
    shards: common.Shards = None,
    replicas: common.Replicas = None,
) -> None:
    """Compute keys again and build a new index, without the model or a gap in search.

    \b
    jurisner reindex --store store --index http://localhost:9200/rulings --shards 3
    """
    from jurisner.pipelines import reindexing

    count = reindexing.reindex(
        store=store,
        index=index,
        show_cpf=show_cpf,
        shards=shards,
        replicas=replicas,
        beam_options=beam_options or (),
    )
    print(f"{count:,} documents are up to date.")
