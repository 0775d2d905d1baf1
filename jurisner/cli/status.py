from dataclasses import asdict

from jurisner.cli import common


def status(store: common.StoreFolder, as_json: common.AsJson = False) -> None:
    """Show a store's counts, models and last runs, and whether its index agrees.

    \b
    jurisner status --store store
    """
    from jurisner.indexing import health

    found = health.status(store=store)
    if as_json:
        common.print_json(asdict(found))
        return
    print(f"{found.documents:,} documents in {found.files:,} files, format {found.format}.")
    for model, count in found.models.items():
        print(f"Model {model}: {count:,} documents.")
    verdict = found.index_problem or ("It agrees with the store." if found.index_agrees else "")
    entries = "" if found.indexed is None else f", {found.indexed:,} entries"
    print(f"Index: {found.index}{entries}. {verdict}")
    for run in found.runs:
        counts = ", ".join(
            f"{run[name]:,} {name}" for name in ("processed", "unchanged", "skipped", "failed")
        )
        print(common.harmless(f"{run['started']}  {counts}. {run.get('error') or ''}"))
    for failure in found.runs[0]["failures"] if found.runs else ():
        print(common.one_line(f"Failed in the last run: {failure['source']}: {failure['reason']}"))
