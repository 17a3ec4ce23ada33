"""Connects to the brokers, or says why it can't."""

import logging
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from kafka import KafkaAdminClient
from kafka.errors import KafkaError, SaslAuthenticationFailedError

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka.brokers import CONNECT_SECONDS, Brokers, python_client_options
from adwatch.stream.settings import KafkaSettings

# For a second try, where a broker listens and was too busy to finish the login.
PATIENT_SECONDS = 30

# What the libraries say, and what to tell the operator in its place.
_PLAINER = {
    # When a refusal and the hang-up arrive together, kafka-python drops the refusal.
    "socket disconnected": "the broker hung up, as it does when authentication fails or only one side uses TLS",
    "Invalid frame length": "the answer is not Kafka's, as when only one side uses TLS",
    "does not include key usage": (
        "the authority's certificate has no key usage extension, which Python 3.13 and later ask for. Make it again"
        " from the same key, under the same subject, and the broker's certificate stays valid: `openssl req -x509"
        " -key ca.key -subj /CN=NAME -days 3650 -addext keyUsage=critical,keyCertSign,cRLSign -out ca.pem`"
    ),
    "Missing Authority Key Identifier": (
        "the broker's certificate has no authority key identifier, which Python 3.13 and later ask for. Sign it again"
        " with `authorityKeyIdentifier=keyid` in the file that `openssl x509 -req` takes as -extfile"
    ),
}


class _Failures(logging.Handler):
    """kafka-python reports every failure to connect as a timeout, and gives the real cause only to its log."""

    cause: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        for argument in record.args or ():
            if isinstance(argument, BaseException):
                self.cause = max(argument, self.cause or argument, key=_how_telling)


def _how_telling(error: BaseException) -> tuple[bool, bool]:
    """A broker hangs up after it refuses a login, and the last attempt always runs out of time."""
    is_named = isinstance(error, SaslAuthenticationFailedError) or "SSL" in str(error)
    return not _is_timeout(error), is_named


def _is_timeout(error: BaseException) -> bool:
    return "timeout" in repr(error).lower() or "timed out" in str(error).lower()


def _listens(address: str) -> bool:
    host, _, port = address.rpartition(":")
    with suppress(OSError), socket.create_connection((host.strip("[]"), int(port)), timeout=1):
        return True
    return False


@contextmanager
def connect(settings: KafkaSettings) -> Iterator[Brokers]:
    with closing(_admin_client(settings)) as admin:
        yield Brokers(settings, admin)


def _admin_client(settings: KafkaSettings) -> KafkaAdminClient:
    failures = _Failures()
    log = logging.getLogger("kafka")
    log.handlers, log.propagate = [failures], False
    for seconds in CONNECT_SECONDS, PATIENT_SECONDS:
        try:
            return KafkaAdminClient(**python_client_options(settings) | {"bootstrap_timeout_ms": seconds * 1000})
        except KafkaError as error:
            cause = failures.cause or error
        if not _is_timeout(cause) or not any(map(_listens, settings.addresses)):
            break
    told = next((plain for said, plain in _PLAINER.items() if said in str(cause)), cause)
    raise AdwatchError(
        f"can't connect to Kafka at {','.join(settings.addresses)}: {told}."
        " Check that it runs, and ADWATCH_BROKERS and the ADWATCH_TLS and ADWATCH_SASL variables"
    )
