"""What the models know of each language, as data: one folder a language, named by its ISO 639-1 code.

Every folder that holds a file of the right name is read, so a new language needs no code.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def files(name: str) -> dict[str, Path]:
    """The file of this name for each language that has one."""
    return {path.parent.name: path for path in sorted(FOLDER.glob(f"*/{name}"))}


@cache
def tables(name: str) -> dict[str, dict[str, Any]]:
    """The TOML file of this name for each language that has one."""
    return {language: tomllib.loads(path.read_text("utf-8")) for language, path in files(name).items()}
