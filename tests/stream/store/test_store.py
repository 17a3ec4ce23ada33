import json
import stat

import pytest

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.clusters.listing import list_clusters
from adwatch.stream.store.database import STORE_FILE
from adwatch.stream.store.store import FORMAT, Store


def test_a_newer_format_is_refused(store):
    store.db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(AdwatchError, match=f"has format {FORMAT + 1}"):
        Store(store.folder)


def test_a_file_that_is_no_store_is_named(tmp_path):
    (tmp_path / STORE_FILE).write_text("not a database, though long enough to be read as one")
    with pytest.raises(AdwatchError, match="can't be opened"):
        Store(tmp_path)


def test_a_missing_store_is_not_made_by_reading_it(adwatch, tmp_path):
    assert "holds no store" in adwatch("clusters", "--state", tmp_path / "typo", status=1).stderr
    assert not (tmp_path / "typo").exists()


def test_only_its_owner_can_read_the_state_folder(linker, store, ad):
    linker.link([ad()])
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [store.folder, *store.folder.iterdir()]} == {0}


def test_a_backup_taken_in_mid_write_holds_what_was_committed(adwatch, linker, store, ad, tmp_path):
    linker.link([ad("mia", phone="p"), ad("zoe", phone="p")])
    [committed] = list_clusters(store)
    with store.transaction():
        store.db.execute("DELETE FROM ads")
        adwatch("backup", "--state", store.folder, tmp_path / "copy")
    copied = json.loads(adwatch("clusters", "--state", tmp_path / "copy").stdout)
    assert (copied["cluster_id"], copied["ad_ids"]) == (committed["cluster_id"], ["a1", "a2"])
    assert "not empty" in adwatch("backup", "--state", store.folder, tmp_path / "copy", status=1).stderr


def test_a_folder_that_all_users_share_is_left_as_it_is(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(AdwatchError, match="shared by all users"):
        Store(tmp_path, create=True)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777
