import json
import shutil
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from adwatch.models.masking.key import Key
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.monitor import Monitor
from adwatch.stream.restore import Restored, restore
from adwatch.stream.store.audit import AuditLog
from adwatch.stream.store.backup import back_up
from adwatch.stream.store.store import Store
from tests.stream.desk.bench import ONE, THREE, TWO, ad, files_holding, trio

KEPT, ERASED, LATER = trio(), trio("b", TWO, text="marzipan"), ad("c", "Eve", THREE)


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def backup(tmp_path, state):
    """Since it was made, three of its ads and a later one have been erased."""
    with Monitor(state) as monitor:
        monitor.link(KEPT + ERASED)
        monitor.lookup(ONE)
        back_up(state, tmp_path / "backup")
        monitor.link([LATER])
        monitor.erase(TWO)
        monitor.erase(THREE)
    return tmp_path / "backup"


def ids_after_a_replay(state):
    with Monitor(state) as monitor:
        monitor.link([*ERASED, LATER])
        return [stored.id for stored, _ in monitor.store.ads.with_texts()]


@pytest.mark.parametrize("name", ["", "store.sqlite", "audit.sqlite"])
@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda path: path.write_bytes(b"rubbish" * 999)], ids=["lost", "damaged"]
)
def test_erasures_are_repeated_while_either_file_tells_of_them(backup, state, name, harm):
    if name:
        harm(state / name)
    assert restore(backup, state) == Restored(ads=3, erased_again=3, knows_erasures=True)
    assert files_holding(state, "marzipan") == []
    assert ids_after_a_replay(state) == ["a1", "a2", "a3"]
    assert files_holding(backup, "marzipan") == ["store.sqlite"]


def test_an_audit_log_that_was_started_anew_is_not_taken_to_tell_of_every_erasure(backup, state):
    (state / "audit.sqlite").unlink()
    AuditLog(state).close()
    assert restore(backup, state).erased_again == 3


def test_a_mistaken_expiry_is_undone_and_the_audit_log_keeps_everything(backup, state):
    with Monitor(state) as monitor:
        assert monitor.expire(0) == 3
    assert restore(backup, state).ads == 3
    with closing(AuditLog(state)) as audit:
        assert [event.action for event in audit.events()] == ["search", "erase", "erase", "expire", "restore"]


def test_a_restore_into_an_empty_folder_says_that_it_knows_of_no_erasure(adwatch, backup, tmp_path):
    done = adwatch("restore", backup, "--state", tmp_path / "new")
    assert json.loads(done.stdout) == {"ads": 6, "erased_again": 0}
    assert "Repeat any such erasure" in done.stderr


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_killed_workers_journal_does_not_corrupt_the_backup(backup, state, tmp_path, by_hand):
    killed = tmp_path / "killed"
    with Monitor(state) as monitor:
        monitor.link([ad(f"n{number}") for number in range(100)])
        subprocess.run(["cp", "-r", state, killed], check=True)
    assert (killed / "store.sqlite-wal").stat().st_size
    if by_hand:
        shutil.copytree(backup, killed, dirs_exist_ok=True)
    else:
        restore(backup, killed)
    with Store(killed) as store:
        assert store.db.value("PRAGMA integrity_check") == "ok"
        assert store.ads.count() == (6 if by_hand else 3)


def test_a_store_in_use_a_damaged_backup_and_another_key_change_nothing(backup, state, tmp_path):
    with Store(state), pytest.raises(AdwatchError, match="is in use"):
        restore(backup, state)
    Monitor(tmp_path / "other", key=Key.random()).close()
    with pytest.raises(AdwatchError, match="another key"):
        restore(tmp_path / "other", state)
    with pytest.raises(AdwatchError, match="holds no backup"):
        restore(tmp_path / "typo", state)
    (backup / "store.sqlite").write_bytes((backup / "store.sqlite").read_bytes()[:20_000])
    with pytest.raises(AdwatchError, match="can't be copied"):
        restore(backup, state)
    assert ids_after_a_replay(state) == ["a1", "a2", "a3"]
    assert not (state / "restoring").exists()


def test_a_backup_of_format_1_is_upgraded_and_its_erasures_are_repeated(state, tmp_path):
    for folder in state, (backup := tmp_path / "backup"):
        with tarfile.open(Path(__file__).with_name("released") / "state.tar.gz") as archive:
            archive.extractall(folder, filter="data")
    with Monitor(state) as monitor:
        erased = monitor.erase(monitor.clusters()[0]["ad_ids"][0], "id").ad_ids
        left = monitor.store.ads.count()
    assert restore(backup, state) == Restored(left, len(erased), True) != Restored(left, 0, True)
    with Store(backup) as old, Store(state) as new:
        assert (old.format, new.format) == (1, 2)
