import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from adwatch.models.masking.key import Key
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.keys import key_file, load_key, worker_key

SECRET = "another key for tests, long enough to pass"


@pytest.fixture(autouse=True)
def new_user(tmp_path, monkeypatch):
    monkeypatch.delenv("ADWATCH_KEY")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def ads(tmp_path):
    path = tmp_path / "ads.jsonl"
    path.write_text('{"id": 1, "text": "Room to let, 702-555-0143"}\n')
    return path


def test_the_first_run_makes_a_private_key_that_later_runs_read():
    made = load_key(create=True)
    assert stat.S_IMODE(key_file().stat().st_mode) == 0o600
    assert list(key_file().parent.iterdir()) == [key_file()]
    assert load_key(create=False).fingerprint == load_key(create=True).fingerprint == made.fingerprint


def test_first_runs_at_once_agree_on_one_key():
    with ThreadPoolExecutor(8) as pool:
        assert len({key.fingerprint for key in pool.map(load_key, [True] * 8)}) == 1


def test_the_variable_overrides_the_file(monkeypatch):
    load_key(create=True)
    monkeypatch.setenv("ADWATCH_KEY", SECRET + "\n")
    assert load_key(create=True).fingerprint == worker_key().fingerprint == Key(SECRET).fingerprint


@pytest.mark.parametrize("secret", ["", "too short a secret"])
def test_a_short_key_is_refused_and_not_quoted(monkeypatch, secret):
    monkeypatch.setenv("ADWATCH_KEY", secret)
    with pytest.raises(AdwatchError, match="ADWATCH_KEY: the key must have 32 characters") as raised:
        load_key(create=True)
    assert "short a secret" not in str(raised.value)
    assert not key_file().exists()


@pytest.mark.parametrize("content", [b"", b"\xff" * 40])
def test_a_damaged_key_file_is_never_replaced(content):
    load_key(create=True)
    key_file().write_bytes(content)
    with pytest.raises(AdwatchError, match=str(key_file())):
        load_key(create=True)
    assert key_file().read_bytes() == content


def test_workers_take_no_key_file():
    load_key(create=True)
    with pytest.raises(AdwatchError, match="ADWATCH_KEY is not set"):
        worker_key()


def test_a_store_never_holds_its_key_nor_gets_a_new_one(adwatch, ads, tmp_path):
    state = tmp_path / "state"
    adwatch("scan", ads, "--state", state)
    secret = key_file().read_bytes().strip()
    stored = b"".join(path.read_bytes() for path in state.rglob("*") if path.is_file())
    assert stored
    assert secret not in stored
    key_file().unlink()
    assert "Restore the key" in adwatch("scan", ads, "--state", state, status=1).stderr
    assert not key_file().exists()
    assert "key" in adwatch("scan", ads, "--state", state, env={"ADWATCH_KEY": SECRET}, status=1).stderr
