"""The secret behind every token and digest."""

import hmac
import secrets

from adwatch.schemas.errors import AdwatchError

MIN_CHARACTERS = 32
# 128 bits: no two of a billion contacts collide.
DIGEST_CHARACTERS = 32


def new_secret() -> str:
    return secrets.token_hex(32)


class Key:
    """Makes digests that nobody without the secret can reverse by trying every phone number."""

    def __init__(self, secret: str) -> None:
        if len(secret) < MIN_CHARACTERS:
            raise AdwatchError(
                f"the key must have {MIN_CHARACTERS} characters or more; `openssl rand -hex 32` makes one"
            )
        self._secret = secret
        self._keyed = hmac.new(secret.encode("utf-8", "surrogatepass"), digestmod="sha256")
        self.fingerprint = self.digest("fingerprint")[:16]

    @classmethod
    def random(cls) -> "Key":
        return cls(new_secret())

    def digest(self, *parts: str) -> str:
        """HMAC-SHA256 of the parts, in hex. The byte between parts never occurs in UTF-8, so their bounds count."""
        message = b"\xff".join([part.encode("utf-8", "surrogatepass") for part in parts])
        keyed = self._keyed.copy()
        keyed.update(message)
        return keyed.hexdigest()[:DIGEST_CHARACTERS]

    def hidden_id(self, written: str) -> str:
        """What stands for an ad's id where that would give a contact away."""
        return self.digest("id", written)[:20]

    def __reduce__(self) -> tuple[type["Key"], tuple[str]]:
        # Worker processes are sent the key, and an HMAC's state can't be pickled.
        return Key, (self._secret,)

    def __repr__(self) -> str:
        return f"Key(fingerprint={self.fingerprint})"
