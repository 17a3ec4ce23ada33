"""Records in the shapes that scrapers give them. Every ad is fictional."""
# ruff: noqa: E501

from datetime import UTC, datetime

import msgspec
import pytest

from adwatch.schemas.ad import Ad
from adwatch.stream.files import as_ads
from adwatch.stream.records.vocabulary import meaning_of, plain_name

TEXT, PHONE, URL = "Oak table with six chairs", "312-555-0143", "https://ads.example.com/7"
DAY = datetime(2026, 3, 25, tzinfo=UTC)


def read(record, **fields):
    (ad,) = as_ads([record], fields=fields)
    return msgspec.structs.replace(ad, former_reading=())


@pytest.mark.parametrize(
    ("field", "names"),
    [
        ("text", "posting_body postText description_html Descripción texto_del_anuncio Anzeigentext descrição desc"),
        ("title", "ad_title Título titre_de_l'annonce Überschrift subject title.rendered"),
        ("id", "_id listingId list_id id_anuncio anzeigen_id referencia"),
        ("posted_at", "datePosted first_publication_date fecha_de_publicación data createdAt Datum time_posted"),
        ("city", "location/city city_name address.addressLocality ubicación municipio ville Standort"),
        ("state", "location.region.name Provincia bundesland uf"),
        (
            "phone",
            "phone_number phone2 seller.phone contact_info Teléfono_1 Telefonnummer numéro_de_téléphone whatsapp",
        ),
        ("email", "E-Mail email_address correo reply_email"),
        ("account", "poster_id owner.user_id seller/id id_vendedor sellerProfileUrl username"),
        ("url", "link source_url ad_url enlace link-href"),
        ("age", "poster_age edad Âge Alter"),
        (None, "category_url region_url has_phone phone_type location.id seller.name category_id vendor"),
        (None, "page mileage price age_days location.address city_id"),
    ],
)
def test_a_name_means_its_field_in_any_language_and_spelling(field, names):
    found = {name: getattr(meaning_of(plain_name(name)), "field", None) for name in names.split()}
    assert found == dict.fromkeys(found, field)


@pytest.mark.parametrize(
    ("record", "fields"),
    [
        ({"description": {"original": TEXT}, "user": {"id": "wz01", "micro_name": "Pat"}}, {"account": "wz01"}),
        ({"body": ["", TEXT, " "], "title": ["Table"], "date": ["2026-03-25"]}, {"title": "Table", "posted_at": DAY}),
        ({"text": str([TEXT]), "location": "{'city': 'Reno', 'state': 'NV'}"}, {"city": "Reno, NV"}),
        ({"text": str(TEXT.encode()), "phone": str([PHONE])}, {"phone": PHONE}),
        ({"text": TEXT, "phones/1": "b", "phones/0": "a", "whatsapp": True, "mobile": "a"}, {"phone": "a, b"}),
        ({"text": TEXT, "seller": {"phones": [{"type": "cell", "number": PHONE}]}}, {"phone": PHONE}),
        ({"text": TEXT, "telegram": "oak_tables", "instagram": "no"}, {"phone": "telegram: @oak_tables"}),
        ({"_id": {"$oid": "65f0"}, "text": TEXT, "date": {"$date": {"$numberLong": "1774396800000"}}}, {"id": "65f0", "posted_at": DAY}),
        ({"_id": "7", "_source": {"text": TEXT, "city": "Reno"}}, {"id": "7", "city": "Reno"}),
        ({"text": TEXT, "attributes": [{"key": "age", "value": "23"}]}, {"age": 23}),
        ({"text": TEXT, "id": URL}, {"id": URL, "url": URL}),
        ({"text": TEXT, "link": "See more", "link-href": URL}, {"url": URL}),
        ({"text": TEXT, "municipio": "Plaza", "provincia": "La Habana", "estado": "Usado"}, {"city": "Plaza, La Habana"}),
        ({"text": TEXT, "ciudad": "Lugo", "estado": "Como nuevo", "país": "España"}, {"city": "Lugo", "country": "España"}),
        ({"text": TEXT, "city": "Reno", "location": {"state": "NV"}}, {"city": "Reno, NV"}),
        ({"text": TEXT, "city": "Madrid", "region": "Madrid"}, {"city": "Madrid"}),
        ({"text": TEXT, "location": "Reno, NV", "state": "Nevada"}, {"city": "Reno, NV"}),
        ({"text": TEXT, "region": "auburn", "state": "al"}, {"city": "auburn, al"}),
        ({"text": TEXT, "lat": "−39,5", "long": "0"}, {"latitude": -39.5, "longitude": 0.0}),
        ({"text": TEXT, "geotag": "(39.5, -19.8)"}, {"latitude": 39.5, "longitude": -19.8}),
        ({"text": TEXT, "location": {"type": "Point", "coordinates": [-19.8, 39.5]}}, {"latitude": 39.5, "longitude": -19.8}),
        ({"text": TEXT, "lat": 0, "lon": 0, "user_id": 0, "seller": "Maria", "name": "Pat Doe"}, {}),
        ({"text": TEXT, "name": "Large oak table", "username": "pat_24"}, {"title": "Large oak table", "account": "pat_24"}),
        ({"text": TEXT, "similar": [{"title": "Sofa", "id": 9}], "schema": 2}, {}),
    ],
)  # fmt: skip
def test_fields_are_found_however_they_are_held(record, fields):
    assert read(record) == Ad(text=TEXT, **fields)


@pytest.mark.parametrize(
    "text", ["[NEW] Oak table", '{"call": "312-555-0143"}', "['unclosed", "[312]", "{'city': 'Reno'}"]
)
def test_a_text_that_only_looks_like_a_list_or_an_object_stays(text):
    assert read({"text": text}).text == text


def test_the_user_may_name_a_column_a_path_or_none():
    record = {"text": "a", "Long Story": TEXT, "where": {"town": "Reno", "zone": "4"}, "x": [{"n": PHONE}], "id": 7}
    expected = Ad(text=TEXT, city="Reno", phone=PHONE)
    assert read(record, text="long story", city="where.town", phone="x.0.n", id="") == expected
    assert read(record, text="Long Story", city="where", phone="x", id="") == expected
