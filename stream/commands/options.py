"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        allow_dash=True,
        help="Ads as JSON Lines, JSON, CSV, TSV, xlsx or Parquet. Text may be gzipped. - is JSON on standard input.",
    ),
]
_STATE = typer.Option("--state", envvar="ADWATCH_STATE", metavar="DIR", help="The folder that holds the store.")
State = Annotated[Path, _STATE]
OptionalState = Annotated[Path | None, _STATE]
Models = Annotated[
    Path | None,
    typer.Option("--models", envvar="ADWATCH_MODELS", metavar="DIR", help="Use the models found in this folder."),
]
NewModels = Annotated[
    Path, typer.Option("--models", envvar="ADWATCH_MODELS", metavar="DIR", help="The folder to write the model into.")
]
Region = Annotated[
    str, typer.Option("--region", envvar="ADWATCH_REGION", help="The country whose national phone numbers are read.")
]
