"""How to reach Kafka: one group of variables for every command and both client libraries."""

import os
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from adwatch.schemas.errors import AdwatchError

DEFAULT_BROKERS = "127.0.0.1:9092"
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")

_BROKER = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})")
_PREFIX = re.compile(r"[A-Za-z0-9._-]{0,200}")
_SWITCH = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}


class Sasl(NamedTuple):
    mechanism: str
    username: str
    password: str


class KafkaNames(NamedTuple):
    """The topics and consumer groups of one deployment."""

    raw: str = "ads.raw"
    enriched: str = "ads.enriched"
    alerts: str = "ads.alerts"
    dead: str = "ads.dead"
    enrich_group: str = "adwatch-enrich"
    link_group: str = "adwatch-link"


@dataclass(frozen=True)
class KafkaSettings:
    addresses: tuple[str, ...]
    names: KafkaNames
    tls: ssl.SSLContext | None
    sasl: Sasl | None = field(repr=False)

    @classmethod
    def read(cls, environment: Mapping[str, str] = os.environ) -> Self:
        """An empty variable counts as unset, as Compose passes it."""
        given = {name: value for name, value in environment.items() if name.startswith("ADWATCH_") and value.strip()}
        sasl = _read_sasl(given)
        return cls(_read_brokers(given), _read_names(given), _read_tls(given, sasl), sasl)

    def client_options(self) -> dict[str, Any]:
        """Keyword arguments that kafka-python and aiokafka both take."""
        options: dict[str, Any] = {"bootstrap_servers": list(self.addresses), "client_id": "adwatch"}
        protocol = "SSL" if self.tls else "PLAINTEXT"
        if self.sasl:
            protocol = f"SASL_{protocol}"
            options |= zip(("sasl_mechanism", "sasl_plain_username", "sasl_plain_password"), self.sasl, strict=True)
        return options | {"security_protocol": protocol, "ssl_context": self.tls}


def _read_brokers(given: Mapping[str, str]) -> tuple[str, ...]:
    brokers = tuple(broker.strip() for broker in given.get("ADWATCH_BROKERS", DEFAULT_BROKERS).strip(", ").split(","))
    for broker in brokers:
        if not (found := _BROKER.fullmatch(broker)) or not 0 < int(found[1]) < 2**16:
            raise AdwatchError("ADWATCH_BROKERS must be host:port, or several with commas between")
    return brokers


def _read_names(given: Mapping[str, str]) -> KafkaNames:
    prefix = given.get("ADWATCH_TOPIC_PREFIX", "").strip()
    if not _PREFIX.fullmatch(prefix):
        raise AdwatchError("ADWATCH_TOPIC_PREFIX must be at most 200 letters, digits, dots, dashes and underscores")
    if prefix[-1:].isalnum():
        prefix += "."
    return KafkaNames(*(prefix + name for name in KafkaNames()))


def _read_sasl(given: Mapping[str, str]) -> Sasl | None:
    variables = [f"ADWATCH_SASL_{part.upper()}" for part in Sasl._fields]
    missing = [variable for variable in variables if variable not in given]
    if missing == variables:
        return None
    if missing:
        raise AdwatchError(f"SASL also needs {' and '.join(missing)}")
    mechanism, username, password = (given[variable] for variable in variables)
    if mechanism.upper() not in MECHANISMS:
        raise AdwatchError(f"ADWATCH_SASL_MECHANISM must be one of {', '.join(MECHANISMS)}")
    return Sasl(mechanism.upper(), username, password)


def _read_tls(given: Mapping[str, str], sasl: Sasl | None) -> ssl.SSLContext | None:
    """A password or a certificate turns TLS on, so that neither ads nor passwords go in the clear by oversight."""
    authority, certificate, key = (given.get(f"ADWATCH_TLS_{part}") for part in ("CA", "CERT", "KEY"))
    implied = any((sasl, authority, certificate, key))
    wanted = _SWITCH.get(given.get("ADWATCH_TLS", str(implied)).strip().lower())
    if wanted is None:
        raise AdwatchError("ADWATCH_TLS must be true or false")
    if not wanted:
        return None
    if key and not certificate:
        raise AdwatchError("ADWATCH_TLS_KEY also needs ADWATCH_TLS_CERT")
    try:
        context = ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise AdwatchError(f"ADWATCH_TLS_CA: {authority} can't be read as PEM: {error.strerror}") from None
    if certificate:
        try:
            context.load_cert_chain(certificate, key, given.get("ADWATCH_TLS_KEY_PASSWORD", ""))
        except OSError as error:
            raise AdwatchError(
                f"ADWATCH_TLS_CERT and ADWATCH_TLS_KEY can't be read as a PEM certificate and its key: {error.strerror}"
            ) from None
    return context
