"""An ad that hits a bug costs that ad alone, in a file and in the library as on Kafka."""

import json
import os
import shutil

import pytest

import adwatch as library
from adwatch.models.folders import model_folder
from adwatch.models.masking.masker import Masker
from adwatch.stream import linker, runner

ADS = [{"id": f"a{number}", "text": f"In town this week, flat {number}. Call 415-555-0187"} for number in range(700)]
# Python runs this at the start of each process, the enriching ones too.
BUG = """
from adwatch.models.folders import model_folder
from adwatch.models.masking.masker import Masker

def mask_all(self, ads, mask_all=Masker.mask_all):
    for ad in ads:
        if ad.id == "a600":
            raise ValueError(ad.text)
    return mask_all(self, ads)

Masker.mask_all = mask_all
"""


@pytest.mark.parametrize("padding", [0, runner.PARALLEL_BYTES // 100_000], ids=["one process", "several"])
def test_a_scan_names_the_line_of_an_ad_that_breaks_a_model_and_goes_on(adwatch, tmp_path, padding):
    (tmp_path / "sitecustomize.py").write_text(BUG)
    lines = [*map(json.dumps, ADS), *[" " * 100_000] * padding]
    lines.insert(1, "not JSON")
    (file := tmp_path / "ads.jsonl").write_text("\n".join(lines))
    variables = {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])}
    done = adwatch("scan", file, "--state", tmp_path / "state", status=3, env=variables)
    assert f"{file}, line 602: enriching raised ValueError" in done.stderr
    assert "2 records were rejected" in done.stderr and "555-0187" not in done.stderr
    with library.Monitor(tmp_path / "state") as monitor:
        assert monitor.store.ads.count() == len(ADS) - 1


def test_the_library_logs_an_ad_that_breaks_the_linker_and_links_the_rest(monkeypatch, caplog):
    def register(store, ad, *others, register=linker.register):
        assert ad.id != "a3"
        return register(store, ad, *others)

    monkeypatch.setattr(linker, "register", register)
    with library.Monitor() as monitor:
        monitor.process(ADS[:6])
        assert [cluster.ad_ids for cluster in monitor.clusters()] == [["a0", "a1", "a2", "a4", "a5"]]
    assert "4: linking raised AssertionError" in caplog.text


def test_a_fault_that_every_ad_meets_stops_the_run(monkeypatch, caplog):
    monkeypatch.setattr(Masker, "mask_all", None)
    with pytest.raises(library.AdwatchError, match="enriching failed on 25 ads in a row"):
        library.enrich(ADS)
    assert caplog.text.count("an ad failed") == 25


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("language.npz", lambda written: b""),
        ("language.npz", lambda written: written[:1000]),
        ("model.json", lambda written: written.replace(b'"cosine"', b'"sine"')),
    ],
)
def test_a_damaged_link_model_is_blamed_and_not_the_ads(tmp_path, file, damage):
    path = shutil.copytree(model_folder("links", None), tmp_path / "links") / file
    path.write_bytes(damage(path.read_bytes()))
    with library.Monitor(models=tmp_path) as monitor, pytest.raises(library.AdwatchError, match="not a link model"):
        monitor.process(ADS[:3])
