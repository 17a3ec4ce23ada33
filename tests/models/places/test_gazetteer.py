import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adwatch.models.places.gazetteer import find_place, kilometres, locate


def city(text, region="US", country=None):
    return locate(text, country, None, None, region)


@pytest.mark.parametrize(
    ("name", "country", "spellings"),
    [
        ("Las Vegas", "US", ["Las Vegas", "las vegas, NV", "Las Vegas, Nevada, USA", "lasvegas", "Vegas", "LAS VEGAS"]),
        ("St. Louis", "US", ["St. Louis", "Saint Louis, MO", "st louis"]),
        ("Köln", "DE", ["Köln", "Ko\u0308ln", "Koeln", "Cologne", "Köln/Cologne", "50667 Köln"]),
        ("Havana", "CU", ["La Habana", "Playa, La Habana", "Diez de Octubre, La Habana", "Havana, Cuba"]),
        ("Minneapolis", "US", ["minneapolis / st paul", "Minneapolis-St. Paul, MN"]),
        ("Dallas", "US", ["Dallas (Uptown)", "Uptown, Dallas", "North Dallas", "Dallas TX 75201"]),
        ("Toronto", "CA", ["Toronto", "Toronto, CA", "Toronto ON M5V 2T6"]),
        ("Berlin", "DE", ["Berlin", "Berlin-Mitte", "Kreuzberg, Berlin", "Berlin, DE"]),
        ("São Paulo", "BR", ["Sao Paulo", "São Paulo - SP"]),
        ("Melissa", "US", ["Melissa", "Melissa, TX"]),
        ("Getafe", "ES", ["Getafe", "Getafe, Madrid"]),
    ],
)
def test_every_spelling_of_a_city_is_one_place(name, country, spellings):
    ((place, found),) = {city(spelling) for spelling in spellings}
    assert (place.name, place.country, found) == (name, country, country)


@pytest.mark.parametrize(
    ("text", "region", "country"),
    [
        ("Birmingham", "US", "US"),
        ("Birmingham", "GB", "GB"),
        ("Birmingham, UK", "US", "GB"),
        ("Paris", "US", "FR"),
        ("Paris, TX", "FR", "US"),
        ("Perth, WA", "US", "AU"),
        ("London, ON", "GB", "CA"),
        ("Valencia", "ES", "ES"),
        ("Guadalajara", "ES", "ES"),
        ("Santa Clara, Villa Clara", "US", "CU"),
        ("Portland SE", "US", "US"),
        ("Reading, Berkshire", "US", "GB"),
        ("Holland", "US", "US"),
        ("Lebanon", "US", "US"),
        ("Essex", "US", "US"),
    ],
)
def test_a_shared_name_goes_by_its_qualifier_or_else_the_region(text, region, country):
    assert city(text, region)[1] == country


@pytest.mark.parametrize(
    ("text", "region", "country"),
    [
        ("Texas", "GB", "US"),
        ("Georgia", "US", "US"),
        ("Smallville, TX", "US", "US"),
        ("Spain", "US", "ES"),
        ("Valencia", "DE", "DE"),
        ("Centro", "MX", "MX"),
        ("Near the airport", "US", "US"),
    ],
)
def test_what_names_no_single_town_gives_only_a_country(text, region, country):
    assert city(text, region) == (None, country)


@pytest.mark.parametrize("country", ["ES", "es", "ESP", "Spain", "España", "Espagne", "Espanha", "Spanien"])
def test_the_stated_country_decides(country):
    place, found = city("Valencia", country=country)
    assert (place.country, found) == ("ES", "ES")


def test_an_unknown_country_is_passed_over():
    assert city("Lyon", country="n/a")[1] == "FR"


def test_coordinates_snap_to_the_town():
    assert locate(None, None, 40.4531, -3.6883, "US") == city("Madrid")


def test_coordinates_choose_among_namesakes():
    assert locate("Springfield", None, 42.1, -72.6, "US") == city("Springfield, MA") != city("Springfield, MO")


@pytest.mark.parametrize("position", [(0, 0), (91, 10), (float("nan"), 3), (40.4, None)])
def test_coordinates_of_no_town_are_passed_over(position):
    assert locate(None, None, *position, "GB") == (None, "GB")


def test_distances_are_in_kilometres():
    assert kilometres(find_place("London", "GB"), find_place("Paris", "GB")) == pytest.approx(344, abs=3)
    assert kilometres(find_place("Anna, TX", "US"), find_place("Celina, TX", "US")) < 30


@settings(derandomize=True, deadline=None)
@given(st.text(), st.none() | st.sampled_from(["FR", "Brasil"]), st.none() | st.floats(), st.none() | st.floats())
def test_a_place_lies_in_the_country_that_comes_with_it(text, country, latitude, longitude):
    place, found = locate(text, country, latitude, longitude, "US")
    assert len(found) == 2
    assert place is None or place.country == found
