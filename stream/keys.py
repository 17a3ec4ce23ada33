"""Where the key comes from: ADWATCH_KEY, or a file in the user's config folder."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from adwatch.models.masking.key import Key, new_secret
from adwatch.schemas.errors import AdwatchError

VARIABLE = "ADWATCH_KEY"


def key_file() -> Path:
    return user_config_path("adwatch") / "key"


def worker_key() -> Key:
    """The key in ADWATCH_KEY. Workers take no other, since each machine would make a file of its own."""
    if VARIABLE not in os.environ:
        raise AdwatchError(f"{VARIABLE} is not set. Give every worker the same key, such as `adwatch key` prints")
    return _parse(os.environ[VARIABLE], VARIABLE)


def load_key(create: bool) -> Key:
    """The key in ADWATCH_KEY, or else in the key file. Pass `create` only where no store holds tokens yet."""
    return _parse(*secret(create))


def secret(create: bool) -> tuple[str, str]:
    """The key as it is written, and where."""
    if VARIABLE in os.environ:
        return os.environ[VARIABLE], VARIABLE
    path = key_file()
    try:
        if not path.exists():
            if not create:
                raise AdwatchError(
                    f"no key: {VARIABLE} is not set and {path} is missing. "
                    "Restore the key that the store was made with, since a new one would match none of its tokens"
                )
            _create(path)
        return path.read_text("utf-8-sig").strip(), str(path)
    except OSError as error:
        raise AdwatchError(f"can't use the key file {path}: {error.strerror}. Mend that, or set {VARIABLE}") from None
    except UnicodeDecodeError:
        raise AdwatchError(f"the key file {path} is not UTF-8 text. Restore it, or set {VARIABLE}") from None


def _parse(written: str, place: str) -> Key:
    try:
        return Key(written.strip())
    except AdwatchError as error:
        raise AdwatchError(f"{place}: {error}") from None


def _create(path: Path) -> None:
    """Writes a whole key, mode 0600, or none. Of two first runs at once, one makes the link and both read its key."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(new_secret() + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
