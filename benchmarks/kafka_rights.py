"""A Kafka user for each command, with just the rights that docs/kafka.md lists for it."""

import re

from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType

from benchmarks.deployment import ROOT, Deployment

COMMANDS = ("topics", "ingest", "enrich", "link", "alerts")
PASSWORD = "a-password-for-tests"
AUTHORIZER = "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer"


def plain_logins(*users: str) -> str:
    """A listener's JAAS setting."""
    passwords = " ".join(f'user_{user}="{PASSWORD}"' for user in (*COMMANDS, *users))
    return f"org.apache.kafka.common.security.plain.PlainLoginModule required {passwords};"


def login_of(command: str, *addresses: str) -> dict[str, str]:
    return {
        "ADWATCH_BROKERS": ",".join(addresses),
        "ADWATCH_TLS": "false",
        "ADWATCH_SASL_MECHANISM": "PLAIN",
        "ADWATCH_SASL_USERNAME": command,
        "ADWATCH_SASL_PASSWORD": PASSWORD,
    }


def grant_documented_rights(deployment: Deployment) -> None:
    page = (ROOT / "docs/kafka.md").read_text().partition("## Rights")[2].partition("\n## ")[0]
    header, _, *rows = (re.findall(r"\| ([^|]*)", line) for line in page.splitlines() if line.startswith("|"))
    prefix, acls = deployment.environment["ADWATCH_TOPIC_PREFIX"], []
    for resource, *cells in rows:
        kind = ResourceType.GROUP if "group" in resource else ResourceType.TOPIC
        pattern = ResourcePattern(kind, f"{prefix}.{resource.split('`')[1]}")
        for heading, cell in zip(header[1:], cells, strict=False):
            user = f"User:{heading.strip('` ')}"
            for right in re.findall(r"[A-Z]\w+", cell):
                operation = ACLOperation[right.replace("Configs", "_Configs").upper()]
                acls.append(ACL(user, "*", operation, ACLPermissionType.ALLOW, pattern))
    if failed := deployment.brokers.ask(deployment.brokers.admin.create_acls, acls)["failed"]:
        raise RuntimeError(f"rights were not granted: {failed}")
