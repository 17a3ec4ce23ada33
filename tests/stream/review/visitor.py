import re

from adwatch.stream.review.app import create_app
from adwatch.stream.review.site import Settings
from tests.stream.desk.bench import KEY

TOKEN = "a login token for tests"


class Visitor:
    """Uses the page over a bench's store, with no server or browser."""

    def __init__(self, bench, sign_in=True, token=TOKEN, **settings):
        self.app = create_app(Settings(bench.state, KEY, token, **settings))
        self.app.testing = True
        self.client = self.app.test_client()
        if sign_in:
            page = self.client.post("/login", data={"token": token}, follow_redirects=True)
            self.csrf = re.search(r'name="csrf" value="([^"]+)', page.text)[1]

    def get(self, path, status=200):
        answer = self.client.get(path, follow_redirects=True)
        assert answer.status_code == status
        return answer.text

    def post(self, path, headers=None, **fields):
        return self.client.post(path, data={"csrf": self.csrf} | fields, headers=headers, follow_redirects=True)
