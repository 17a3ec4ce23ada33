"""The command and its groups. Each module beside this one adds its own commands to them."""

from typing import Annotated

import typer


def _group(help: str) -> typer.Typer:
    # Typer's own tracebacks would print local variables, and so raw ads.
    return typer.Typer(
        help=help, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )


app = _group("Turns classified ads into explained leads for human review.")
train = _group("Train a model of your own.")
evaluate = _group("Measure a model beside its baselines.")
watch = _group("Keep a watch on a contact, a name or a phrase.")
worker = _group("Run a Faust agent.")
app.add_typer(watch, name="watch")
app.add_typer(train, name="train")
app.add_typer(evaluate, name="eval")
app.add_typer(worker, name="worker")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"adwatch {version('adwatch')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass
