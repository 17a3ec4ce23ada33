"""Encrypts original records to a public key in the age format, and opens them with the private one."""

import os
from pathlib import Path

from adwatch.schemas.errors import AdwatchError

MAX_IDENTITY_BYTES = 65_536


def seal_to() -> str | None:
    """The public keys in ADWATCH_SEAL_TO, checked. None where nothing is to be sealed."""
    if keys := os.environ.get("ADWATCH_SEAL_TO", "").strip():
        Sealer(keys)
    return keys or None


class Sealer:
    """Each of the keys, which have spaces between them, opens what it seals."""

    def __init__(self, keys: str) -> None:
        import pyrage

        self._encrypt = pyrage.encrypt
        try:
            self._recipients = list(map(pyrage.x25519.Recipient.from_str, keys.split()))
        except pyrage.RecipientError:
            # It may be the private key, so it is not quoted.
            raise AdwatchError("ADWATCH_SEAL_TO must be an age public key, which starts with age1") from None

    def seal(self, original: bytes) -> bytes:
        return self._encrypt(original, self._recipients)


class Opener:
    """`identity` is a file of private keys, as `age-keygen` writes it."""

    def __init__(self, identity: Path) -> None:
        import pyrage

        try:
            with identity.open("rb") as file:
                lines = file.read(MAX_IDENTITY_BYTES).decode("utf-8-sig", "replace").splitlines()
        except OSError as error:
            raise AdwatchError(f"the identity file can't be read: {error.strerror}") from None
        keys = [key for key in map(str.strip, lines) if key and not key.startswith("#")]
        try:
            self._identities = list(map(pyrage.x25519.Identity.from_str, keys or [""]))
        except pyrage.IdentityError:
            raise AdwatchError(
                f"{identity} is not a file of age private keys, which start with AGE-SECRET-KEY-"
            ) from None

    def open(self, sealed: bytes) -> bytes | None:
        """None where it was sealed to another key, or is damaged."""
        import pyrage

        try:
            return pyrage.decrypt(sealed, self._identities)
        except pyrage.DecryptError:
            return None
