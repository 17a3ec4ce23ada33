import re

import pytest

from tests.stream.desk.bench import trio
from tests.stream.review.visitor import TOKEN, Visitor

OPEN = {"static", "access.health", "access.login"}


def test_nothing_but_health_and_login_answers_without_the_token(bench):
    bench.link(*trio())
    visitor = Visitor(bench, sign_in=False)
    rules = [rule for rule in visitor.app.url_map.iter_rules() if rule.endpoint not in OPEN]
    assert len(rules) > 15
    for rule in rules:
        for method in rule.methods - {"OPTIONS"}:
            answer = visitor.client.open(re.sub("<.*>", "1", rule.rule), method=method)
            assert (answer.status_code, answer.location) == (302, "/login"), rule
    assert visitor.client.get("/health").text == "ok\n"


@pytest.mark.parametrize("token", ["", "wrong", TOKEN + "x", "é" * 20])
def test_a_wrong_token_is_refused_and_recorded(bench, token):
    client = Visitor(bench, sign_in=False).client
    assert client.post("/login", data={"token": token}).status_code == 403
    assert client.get("/").status_code == 302
    assert [event.action for event in bench.audit.events()] == ["login_refused"]


def test_signing_in_leads_on_to_the_page_that_was_asked_for(bench):
    client = Visitor(bench, sign_in=False).client
    client.get("/clusters/abc")
    assert client.post("/login", data={"token": TOKEN}).location == "/clusters/abc"


def test_the_cookie_is_hidden_from_scripts_and_secure_behind_https(bench):
    client = Visitor(bench, sign_in=False).client
    for origin, secure in (("http://localhost", False), ("https://localhost", True)):
        cookie = client.post("/login", data={"token": TOKEN}, headers={"Origin": origin}).headers["Set-Cookie"]
        assert ("HttpOnly" in cookie, "SameSite=Lax" in cookie, "Secure" in cookie) == (True, True, secure)


def test_signing_out_or_a_new_token_ends_a_session(bench):
    visitor = Visitor(bench)
    name = visitor.app.config["SESSION_COOKIE_NAME"]
    for token, status in ((TOKEN, 200), ("another token, as long", 302)):
        restarted = Visitor(bench, sign_in=False, token=token).client
        restarted.set_cookie(name, visitor.client.get_cookie(name).value)
        assert restarted.get("/").status_code == status
    copied = visitor.client.get_cookie(name).value
    visitor.post("/logout")
    for client in (visitor.client, Visitor(bench, sign_in=False).client):
        client.set_cookie(name, copied)
        assert client.get("/").status_code == 302


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[("127.0.0.1:8765", 200), ("[::1]:8765", 200), ("Desk.example.com", 200)],
        *[("other.example.com", 400), ("localhost.example.com", 400), ("", 400)],
    ],
)
def test_only_known_host_names_are_answered(bench, host, status):
    client = Visitor(bench, sign_in=False, allowed_hosts=frozenset({"desk.example.com"})).client
    assert client.get("/login", headers={"Host": host}).status_code == status


def test_a_form_needs_its_csrf_token_and_its_own_site(bench):
    bench.link(*trio())
    visitor = Visitor(bench)
    assert visitor.post("/decide/remove", ad=1, csrf="guess").status_code == 403
    assert visitor.client.post("/decide/remove", data={"ad": 1}).status_code == 403
    assert visitor.post("/decide/remove", ad=1, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert bench.groups() == ["a1 a2 a3"]


def test_the_way_back_from_a_form_stays_on_this_site(bench):
    visitor = Visitor(bench)
    form, headers = {"csrf": visitor.csrf, "decision": 9}, {"Referer": "https://example.com//example.org/x?a=1"}
    assert visitor.client.post("/decide/undo", data=form, headers=headers).location == "/example.org/x?a=1"


def test_a_proxy_names_the_analyst_only_when_that_is_configured_and_it_has_the_token(bench):
    name, bearer = {"X-User": "Zoë".encode().decode("latin-1")}, {"Authorization": f"Bearer {TOKEN}"}
    proxied = Visitor(bench, sign_in=False, user_header="X-User").client
    assert [proxied.get("/", headers=sent).status_code for sent in (name, bearer, name | bearer)] == [302, 403, 200]
    assert Visitor(bench, sign_in=False).client.get("/", headers=name | bearer).status_code == 200
    assert [event.who for event in bench.audit.events() if event.action == "view"] == ["Zoë", "analyst"]


@pytest.mark.parametrize("path", ["/", "/nowhere", "/login"])
def test_every_answer_forbids_other_sources_and_caching(bench, path):
    headers = Visitor(bench).client.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"
