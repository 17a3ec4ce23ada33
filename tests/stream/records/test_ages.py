import pytest

from adwatch.stream.files import as_ads, read


def ages(values, column="age", fields=None, **others):
    return [ad.age for ad in as_ads([{"text": "Hello", column: value, **others} for value in values], fields=fields)]


@pytest.mark.parametrize("written", [17, 17.0, "17", "17 years old", "Edad: 17 años", "17 Jahre", "16-17", ["17"]])
def test_a_form_age_is_read_even_alone(written):
    assert ages([written]) == [17]


@pytest.mark.parametrize(
    "values", [[23, 17, 0, 0, 99], [13, 15, 16, 17], [25] * 60 + [1, 2, 16], [23, "30s", "ask", 16]]
)
def test_junk_among_peoples_ages_hides_no_minor(values):
    assert ages(values)[-1 if values[-1] < 18 else 1] in (16, 17)


@pytest.mark.parametrize(
    "values", [[3, 15], [0, 12, 14], list(range(90)), [400, 12, 30, 200], ["3 days", "12 días", "15h"], [12] * 30]
)
def test_ages_of_ads_are_nobodys(values):
    assert set(ages(values)) == {None}


@pytest.mark.parametrize("others", [{"mileage": 120_000}, {"breed": "collie"}, {"categoría": "Motor > Coches"}])
def test_the_age_of_a_car_or_a_pet_is_nobodys(others):
    assert ages([15], **others) == [None]


def test_a_column_that_says_whose_age_it_holds_is_believed(caplog):
    assert ages([3, 15], "poster_age") == ages([3, 15], fields={"age": "age"}) == [3, 15]
    assert not caplog.text
    ages([3, 15])
    assert "--field age=age" in caplog.text


@pytest.mark.parametrize("column", ["ad_age", "postAge", "account_age", "profile_age", "edad_del_anuncio", "age_days"])
def test_a_column_that_names_what_else_has_the_age_is_dropped(column):
    assert ages([15], column) == [None]


def test_a_file_sorted_by_the_ads_age_is_judged_whole(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,age\n" + "".join(f"Sofa,{days}\n" * 30 for days in range(40, 0, -1)))
    assert min(ad.age for ad in read(path) if ad.age) == 18
