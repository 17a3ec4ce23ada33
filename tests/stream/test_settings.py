import pytest

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.settings import KafkaSettings

LOGIN = {"ADWATCH_SASL_MECHANISM": "plain", "ADWATCH_SASL_USERNAME": "analyst", "ADWATCH_SASL_PASSWORD": "hush-hush"}


def test_the_default_is_a_plain_broker_on_loopback_and_empty_variables_are_unset():
    settings = KafkaSettings.read({"ADWATCH_BROKERS": "", "ADWATCH_TLS": " ", "ADWATCH_SASL_USERNAME": ""})
    assert settings.addresses == ("127.0.0.1:9092",)
    assert settings.names.raw == "ads.raw"
    assert settings.client_options()["security_protocol"] == "PLAINTEXT"


def test_brokers_are_split_at_commas():
    settings = KafkaSettings.read({"ADWATCH_BROKERS": "one.example.com:9092, [::1]:9093,"})
    assert settings.addresses == ("one.example.com:9092", "[::1]:9093")


@pytest.mark.parametrize(("prefix", "start"), [("east", "east."), ("east.", "east."), ("east-", "east-")])
def test_a_prefix_goes_before_every_topic_and_group(prefix, start):
    names = KafkaSettings.read({"ADWATCH_TOPIC_PREFIX": prefix}).names
    assert list(names) == [start + name for name in KafkaSettings.read({}).names]


def test_a_password_turns_tls_on_unless_told_otherwise_and_is_never_shown():
    settings = KafkaSettings.read(LOGIN)
    assert settings.client_options()["security_protocol"] == "SASL_SSL"
    assert settings.tls.check_hostname
    assert "hush" not in repr(settings)
    assert (
        KafkaSettings.read(LOGIN | {"ADWATCH_TLS": "false"}).client_options()["security_protocol"] == "SASL_PLAINTEXT"
    )


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"ADWATCH_BROKERS": "localhost"}, "ADWATCH_BROKERS"),
        ({"ADWATCH_BROKERS": "localhost:70000"}, "ADWATCH_BROKERS"),
        ({"ADWATCH_BROKERS": "kafka://localhost:9092"}, "ADWATCH_BROKERS"),
        ({"ADWATCH_TOPIC_PREFIX": "two words"}, "ADWATCH_TOPIC_PREFIX"),
        ({"ADWATCH_SASL_USERNAME": "analyst"}, "ADWATCH_SASL_MECHANISM and ADWATCH_SASL_PASSWORD"),
        (LOGIN | {"ADWATCH_SASL_MECHANISM": "GSSAPI"}, "SCRAM-SHA-256"),
        ({"ADWATCH_TLS": "perhaps"}, "ADWATCH_TLS"),
        ({"ADWATCH_TLS_CA": "missing.pem"}, "ADWATCH_TLS_CA"),
        ({"ADWATCH_TLS_CERT": __file__}, "ADWATCH_TLS_CERT"),
        ({"ADWATCH_TLS_KEY": "key.pem"}, "ADWATCH_TLS_CERT"),
    ],
)
def test_a_bad_setting_is_named(variables, named):
    with pytest.raises(AdwatchError, match=named):
        KafkaSettings.read(variables)
