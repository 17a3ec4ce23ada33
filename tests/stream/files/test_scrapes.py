"""Shapes in which scrapers of ordinary classifieds save their tables."""

import pytest

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.files.feed import Feed

TEXTS = ["Oak table with four chairs, pickup only", "Blue sofa that is clean and very comfortable"]


def read(tmp_path, table, **fields):
    path = tmp_path / "ads.csv"
    path.write_text(table, "utf-8")
    return list(Feed([path], None, pytest.fail, fields=fields.items()))


def test_a_table_with_no_header_names_the_option_that_reads_every_row(tmp_path):
    table = "".join(f'2026-03-01,$200,"{text}"\n' for text in TEXTS)
    with pytest.raises(AdwatchError, match="--field text=column3"):
        read(tmp_path, table)
    assert [ad.text for ad in read(tmp_path, table, text="column3")] == TEXTS


@pytest.mark.parametrize("header", ["nombre,precio", "producto,precio", "House Name,price", "titles,price"])
def test_a_short_name_beside_a_price_is_the_title(tmp_path, header):
    assert [ad.title for ad in read(tmp_path, f"{header}\nmesa,40\nsilla,15\n")] == ["mesa", "silla"]


def test_a_list_of_people_is_no_table_of_ads(tmp_path):
    with pytest.raises(AdwatchError, match="--field text="):
        read(tmp_path, "name,city\nPat,Reno\nLou,Elko\n")


@pytest.mark.parametrize("name", ["Job Description", "descripcion_del_piso"])
def test_the_texts_column_may_be_named_after_the_goods(tmp_path, name):
    table = f"title,{name}\n" + "".join(f'Sale,"{text}"\n' for text in TEXTS)
    assert [ad.text for ad in read(tmp_path, table)] == TEXTS


def test_a_long_list_of_fittings_stops_nothing(tmp_path):
    rows = [
        f"Coche {colour},elevalunas cierre centralizado llantas navegador techo {colour}" for colour in ("rojo", "gris")
    ]
    ads = read(tmp_path, "\n".join(["descripcion,equipamiento", *rows]))
    assert [ad.text for ad in ads] == ["Coche rojo", "Coche gris"]


def test_an_endless_quote_with_no_header_gets_a_message(tmp_path):
    with pytest.raises(AdwatchError, match="header"):
        read(tmp_path, '"' + ("x" * 19_000 + "\n") * 60)
