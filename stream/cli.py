"""The `adwatch` command."""

import sys
from importlib import import_module

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.commands.groups import app
from adwatch.stream.garbage import collect_garbage_seldom
from adwatch.stream.store.database import DatabaseError, is_damage
from adwatch.stream.threads import start_no_pools

# Importing a module of commands registers them, and the help lists them in this order.
for module in (
    "pipeline",
    "inspection",
    "linking",
    "desk",
    "watches",
    "originals",
    "kafka",
    "upkeep",
    "names",
    "style",
    "risk",
):
    import_module(f"adwatch.stream.commands.{module}")

TRAINING_PACKAGES = {
    "cvxopt",
    "faker",
    "matplotlib",
    "onnx",
    "sklearn",
    "skweak",
    "spacy",
    "tokenizers",
    "torch",
    "transformers",
    "wordfreq",
}


def main() -> None:
    if sys.argv[1:2] not in (["train"], ["eval"]):
        start_no_pools()
    collect_garbage_seldom()
    try:
        app(prog_name="adwatch")
    except (AdwatchError, OSError) as error:
        sys.exit(f"adwatch: {error}")
    except DatabaseError as error:
        if not is_damage(error):
            raise
        sys.exit(f"adwatch: a database in the state folder is damaged ({error}). Restore the folder from a backup")
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in TRAINING_PACKAGES:
            raise
        sys.exit(f"adwatch: this command needs {error.name}. Install adwatch with its extra: adwatch[train]")
