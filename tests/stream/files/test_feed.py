import csv
import gzip
import io
import json
import sys
import tracemalloc
import zipfile
from datetime import UTC, datetime

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adwatch.schemas.ad import MAX_RECORD_BYTES, Ad
from adwatch.schemas.dates import Order
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.files.feed import MANY_REJECTED, Feed

RECORDS = [
    {"id": "1", "text": 'Room; "quiet", café\nnearby', "city": "Austin, TX", "date": "2026-03-25 18:30"},
    {"id": "2", "text": "Sofa 🛋", "city": "", "date": ""},
]
ADS = [
    Ad(id="1", text=RECORDS[0]["text"], city="Austin, TX", posted_at=datetime(2026, 3, 25, 18, 30, tzinfo=UTC)),
    Ad(id="2", text="Sofa 🛋"),
]
MIB = 2**20


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def table(records, separator=",", **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, records[0], delimiter=separator, **options)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def workbook(*sheets):
    book, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """The ads in a file of this content, and the reports on it."""
    folder = tmp_path_factory.mktemp("feeds")

    def read(name, content, order=None, **options):
        path, reports = folder / name, []
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        ads = list(Feed([path], order, reports.append, **options))
        return ads, [report.removeprefix(f"{path}, ") for report in reports]

    return read


TEXT_FILES = {
    "lines.jsonl": json_lines(RECORDS),
    "windows.jsonl": "\ufeff" + json_lines(RECORDS).replace("\n", "\r\n\r\n"),
    "lines.json": json_lines(RECORDS).rstrip(),
    "array.json": json.dumps(RECORDS),
    "indented.jsonl": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"total": 2, "data": {"ads": RECORDS}}),
    "wrapped-indented.json": json.dumps({"title": "March export", "items": RECORDS}, indent=1),
    "pages.jsonl": json_lines({"page": 1, "search_objects": [record]} for record in RECORDS),
    "pages.json": json.dumps([{"results": RECORDS}, {"results": []}]),
    "two-runs.json": json.dumps(RECORDS[:1]) + json.dumps(RECORDS[1:]),
    "empty-first-run.json": "[\n\n]" + json.dumps(RECORDS),
    "objects.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "commas.jsonl": json_lines(RECORDS).replace("}\n", "},\n"),
    "by-id.json": json.dumps({record["id"]: record for record in RECORDS}),
    "frame.json": json.dumps({key: {"0": RECORDS[0][key], "1": RECORDS[1][key]} for key in RECORDS[0]}),
    "split.json": json.dumps({"columns": list(RECORDS[0]), "data": [list(record.values()) for record in RECORDS]}),
    "export": json_lines(RECORDS),
    "commas.csv": table(RECORDS),
    "quoted.CSV": "\ufeff" + table(RECORDS, quoting=csv.QUOTE_ALL),
    "semicolons.csv": table(RECORDS, ";"),
    "stated.csv": "sep=;\r\n" + table(RECORDS, ";"),
    "tabs.tsv": table(RECORDS, "\t"),
    "tabs.txt": table(RECORDS, "\t", lineterminator="\r"),
    "titled.csv": "Title,March export\n\n" + table(RECORDS) + ",,,\n\n",
    "renamed.csv": table(RECORDS).replace("id,text,city,date", "Ad ID, Description ,LOCATION,Posted At"),
    "joined.csv": table(RECORDS[:1]) + table(RECORDS[1:]),
}


@pytest.mark.parametrize("name", TEXT_FILES)
def test_every_text_format_gives_the_same_ads_gzipped_or_not(read, name):
    assert read(name, TEXT_FILES[name]) == (ADS, [])
    assert read(f"{name}.gz", gzip.compress(TEXT_FILES[name].encode())) == (ADS, [])


def test_a_workbook_gives_the_ads_of_every_sheet(read):
    first = [
        ["March export"],
        [],
        ["ID", "Text", "City", "Date"],
        [1, ADS[0].text, "Austin, TX", datetime(2026, 3, 25, 18, 30)],
    ]
    sheets = workbook([["Notes"], ["none"]], first, [["body", "id"], [], ["Sofa 🛋", 2.0], [None, 3]])
    assert read("book.xlsx", sheets) == (ADS, ["sheet 3, row 4: the ad has no text, description, body or title"])


@pytest.mark.parametrize(
    ("name", "content"), [("a.jsonl", ""), ("a.csv", "\n"), ("a.csv", "id,text\n"), ("a.json", "[ ]")]
)
def test_an_empty_feed_is_no_error(read, name, content):
    assert read(name, content) == ([], [])


LARGE = b"secret" * (MAX_RECORD_BYTES // 2)


@pytest.mark.parametrize(
    ("name", "bad", "report"),
    [
        ("a.jsonl", b'{"text": "secret', "line 2: not valid JSON"),
        ("a.jsonl", b'"secret"', "line 2: the record is not a JSON object"),
        ("a.jsonl", b'{"text": "secret\xe9"}', "line 2: the record is not UTF-8"),
        ("a.jsonl", b'{"text": "' + LARGE + b'"}', "line 2: the record is over the limit of 256 KiB"),
        ("a.json", b'{"text": "secret" "x": {"y": 1}}', "record 2, line 2: not valid JSON"),
        ("a.json", b'"secret"', "record 2, line 2: the record is not a JSON object"),
        ("a.json", b'{"text": "secret\xe9"}', "record 2, line 2: the record is not UTF-8"),
        ("a.json", b'{"text": "' + LARGE + b'"}', "record 2, line 2: not valid JSON, or the record is over"),
        ("a.csv", b'2,"secret', "line 3: a quote is misplaced"),
        ("a.csv", b"2,secret, and more", "line 3: the row has 3 cells and the header has 2"),
        ("a.csv", b"secret", "line 3: the row has 1 cells"),
        ("a.csv", b"secret,", "line 3: the ad has no text"),
        ("a.csv", b"2,secret\xe9", "line 3: the record is not UTF-8"),
        ("a.csv", b"2," + LARGE, "line 3: the record is over the limit of 256 KiB"),
        ("a.csv", b'2,"' + b"secret\n" * 50_000 + b'"', "line 3: the record is over the limit of 256 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_is_reported_by_place_and_cause_and_the_rest_go_on(read, name, bad, report):
    content = {
        "a.jsonl": b'{"text": "first"}\n%s\n{"text": "last"}\n',
        "a.json": b'[{"text": "first"},\n%s,\n{"text": "last"}]',
        "a.csv": b"id,text\n1,first\n%s\n3,last\n",
    }[name] % bad
    ads, reports = read(name, content)
    assert [ad.text for ad in ads] == ["first", "last"]
    assert len(reports) == 1
    assert reports[0].startswith(report)
    assert "secret" not in reports[0]


def test_a_stray_quote_in_a_long_file_costs_its_own_row(read):
    ads, reports = read("a.csv", 'id,text\n1,"stray\n' + f"2,{'room ' * 20}\n" * 5000)
    assert (len(ads), len(reports)) == (5000, 1)


def test_quotes_in_an_unquoted_tsv_are_text(read):
    ads, reports = read("a.tsv", 'id\ttext\n1\t"Sunny" room\n2\t"Big\n3\tTV, 42"\n')
    assert ([ad.text for ad in ads], reports) == (['"Sunny" room', '"Big', 'TV, 42"'], [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "secret,price\n1,2\n", "names a text, description, body or title column"),
        ("a.csv", table(RECORDS).encode("utf-16"), "--encoding utf-16"),
        ("a.xlsx", workbook([["secret"], [1]]), "names a text"),
        ("a.xlsx", b"PK\x03\x04secret", "not an xlsx workbook"),
        ("a.xls", b"\xd0\xcf\x11\xe0secret", "Save it as plain xlsx or CSV"),
        ("a.json", '// secret\n[\n{"text": "a"}]', "text before the JSON"),
        ("a.gz", b"\x1f\x8bsecret, not gzip", "gzip data is damaged"),
        ("a.csv", "título;descripción\nsecret;a\n".encode("cp1252"), "--encoding cp1252"),
        ("a.parquet", b"PAR1\x15secret", "not a Parquet file"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_fails_with_its_name_and_cause(read, name, content, cause):
    with pytest.raises(AdwatchError, match=f"{name}: .*{cause}") as raised:
        read(name, content)
    assert "secret" not in str(raised.value)


def test_a_missing_file_fails_before_any_ad_is_given(tmp_path):
    (tmp_path / "a.jsonl").write_text(json_lines(RECORDS))
    with pytest.raises(AdwatchError, match=r"b\.jsonl: No such file"):
        Feed([tmp_path / "a.jsonl", tmp_path / "b.jsonl"], None, print)


def test_a_file_cut_short_gives_what_it_has_and_says_so(read):
    ads, reports = read("a.jsonl.gz", gzip.compress(json_lines(RECORDS).encode())[:-4])
    assert (ads, reports) == (ADS, ["line 2: nothing after this could be read: the gzip data is damaged or cut short"])
    ads, reports = read("a.json", json.dumps(RECORDS)[:-1])
    assert ads == ADS
    assert "cut short" in reports[0]


def test_a_later_date_shows_the_order_of_day_and_month(read):
    ads, _ = read("a.csv", "text,date\na,03/04/2026\nb,25/04/2026\n")
    assert [ad.posted_at.month for ad in ads] == [4, 4]


def test_dates_of_unknown_order_need_the_option(read):
    ads, reports = read("a.csv", "text,date\na,03/04/2026\n")
    assert ads == [Ad(text="a")]
    assert "--date-order" in reports[0]
    assert read("a.csv", "text,date\na,03/04/2026\n", Order.MONTH_FIRST)[0][0].posted_at.month == 3


@pytest.mark.parametrize("unit", [b"a" * MIB, b"a" * (MIB - 1) + b"\n", (b" " * 1023 + b"\n") * 1024], ids=len)
def test_a_gzip_bomb_is_given_up_long_before_its_end(read, unit):
    bomb = gzip.compress(b'{"text": "first"}\n') + gzip.compress(unit) * 5000 + gzip.compress(b'\n{"text": "last"}')
    ads, reports = read("bomb.jsonl.gz", bomb)
    assert [ad.text for ad in ads] == ["first"]
    assert "nothing after this could be read" in reports[-1]


def test_a_bomb_of_bad_records_is_given_up_but_a_plain_file_of_them_is_not(read):
    _, reports = read("bomb.jsonl.gz", gzip.compress(b"{}\n" * MIB) * 100)
    assert len(reports) < 2 * MANY_REJECTED
    assert "more bad records than it has bytes" in reports[-1]
    assert read("a.jsonl", "{}\n" * 2 * MANY_REJECTED + '{"text": "last"}')[0] == [Ad(text="last")]


def test_a_workbook_bomb_is_refused_unopened(read):
    data = io.BytesIO(workbook([["text"], ["a"]]))
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 20 * MIB)
    with pytest.raises(AdwatchError, match="unpacks to 20 MiB"):
        read("bomb.xlsx", data.getvalue())


@pytest.mark.parametrize(("name", "write"), [("a.jsonl", json_lines), ("a.csv", table), ("a.json", json.dumps)])
def test_memory_does_not_grow_with_the_file(tmp_path, name, write):
    path = tmp_path / name
    path.write_text(write([{"id": number, "text": f"{number} " * 800} for number in range(5000)]))
    tracemalloc.start()
    try:
        assert sum(1 for _ in Feed([path], None, print)) == 5000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 3
    finally:
        tracemalloc.stop()


# A whole value in brackets is left out, since it may be a list or an object that a scraper wrote as text.
awkward = st.text("ac ,;|\t\n\"'\\{}[]é🌹", min_size=1, max_size=12).filter(
    lambda text: text.strip() and text.strip()[0] + text.strip()[-1] not in ("[]", "{}")
)


@settings(max_examples=200)
@given(
    st.lists(st.tuples(awkward, awkward), min_size=1, max_size=4),
    st.sampled_from(
        [("a.jsonl", json_lines), ("a.json", json.dumps), ("a.csv", table), ("a.csv", lambda rows: table(rows, ";"))]
    ),
)
def test_what_a_writer_wrote_reads_back(read, pairs, form):
    name, write = form
    content = write([{"title": title, "text": text} for title, text in pairs])
    assert read(name, content) == ([Ad(title=title.strip(), text=text.strip()) for title, text in pairs], [])


@settings(max_examples=300)
@given(st.sampled_from(sorted(TEXT_FILES)), st.integers(0, 200), st.integers(0, 20), st.binary(max_size=4))
def test_a_damaged_file_never_crashes_a_reader_nor_is_quoted(read, name, at, lost, added):
    content = TEXT_FILES[name].encode()
    try:
        _, reports = read(name, content[:at] + added + content[at + lost :])
    except AdwatchError as error:
        reports = [str(error)]
    assert not any("Austin" in report or "quiet" in report for report in reports)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "UTF8"])
@pytest.mark.parametrize(("name", "write"), [("a.jsonl", json_lines), ("a.csv", table)])
def test_a_file_is_read_in_the_encoding_that_is_named(read, name, write, encoding):
    assert read(name, write(RECORDS[:1]).encode(encoding), encoding=encoding) == (ADS[:1], [])


@pytest.mark.parametrize(("encoding", "cause"), [("rot13", "no such encoding"), ("utf-32", "--encoding")])
def test_a_wrong_encoding_is_named(read, encoding, cause):
    with pytest.raises(AdwatchError, match=cause):
        read("a.csv", table(RECORDS), encoding=encoding)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_wrapper_may_be_larger_than_any_record(read, indent):
    records = [{"text": f"Room {number} " * 20} for number in range(6000)]
    ads, reports = read("a.json", json.dumps({"data": records, "total": 6000}, indent=indent))
    assert ([ad.text for ad in ads], reports) == ([record["text"].strip() for record in records], [])


def test_parquet_is_read_with_its_own_types_or_names_the_extra(read, monkeypatch):
    columns = {
        "id": [1, 2],
        "text": [ad.text for ad in ADS],
        "location": [{"city": "Austin", "state": "TX"}, None],
        "date": pyarrow.array([1774463400 * 10**9 + 1, None], pyarrow.timestamp("ns")),
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), data := io.BytesIO())
    assert read("a.parquet", data.getvalue()) == (ADS, [])
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(AdwatchError, match=r"adwatch\[parquet]"):
        read("a.parquet", data.getvalue())


def test_a_strict_workbook_is_refused_by_name(read):
    data = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook([["text"], ["a"]]))) as usual, zipfile.ZipFile(data, "w") as strict:
        for name in usual.namelist():
            part = usual.read(name)
            for kind, path in (b"spreadsheetml", b"main"), (b"officeDocument", b"relationships"):
                old = b"schemas.openxmlformats.org/%s/2006/%s" % (kind, path)
                part = part.replace(old, b"purl.oclc.org/ooxml/%s/%s" % (kind, path))
            strict.writestr(name, part)
    with pytest.raises(AdwatchError, match="Strict Open XML"):
        read("a.xlsx", data.getvalue())


def test_a_table_held_as_a_list_for_each_column_gives_its_rows(read):
    assert read("a.json", json.dumps({"id": [1, 2, 3], "text": list("abc")}))[0][2] == Ad(id="3", text="c")


def test_a_label_does_not_also_link_the_ads_and_their_text_stays_as_written(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(json_lines([{"content": " Sofa\r\n", "seller_id": 7}]))
    ((ad, labels),) = Feed([path], None, print).labelled("Seller ID")
    assert (ad.text, ad.account, labels) == (" Sofa\r\n", None, {"Seller ID": 7})


def test_a_chosen_column_may_be_in_only_one_of_the_files(tmp_path):
    (tmp_path / "a.csv").write_text("spiel\nSofa\n")
    (tmp_path / "b.csv").write_text("body\nRoom\n")
    feed = Feed([tmp_path / "a.csv", tmp_path / "b.csv"], None, print, fields=[("text", "spiel")])
    assert [ad.text for ad in feed] == ["Sofa", "Room"]
