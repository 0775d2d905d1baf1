from typing import Annotated

from typer import Argument

from jurisner.cli import common


def cite(
    citation: Annotated[list[str], Argument(help="A citation as people write it.")],
    as_json: common.AsJson = False,
) -> None:
    """Show the keys of a citation.

    \b
    jurisner cite "art. 5º, LIV e LV, da CF/88"
    """
    from jurisner.citations import typed
    from jurisner.citations.wording import name_of

    keys = typed.cite(" ".join(citation))
    if as_json:
        common.print_json(keys)
    else:
        for key in keys:
            print(common.harmless(f"{key}  {name_of(key)}"))
