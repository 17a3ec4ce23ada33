"""A webhook on loopback, for notices."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

SECRET = "s3cret-path"


class Webhook(ThreadingHTTPServer):
    """It answers with `status`, and not at all while `answering` is clear."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"json://127.0.0.1:{self.server_port}/{SECRET}"
        self.taken, self.tries, self.status = [], 0, 200
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def titles(self):
        return [message["title"] for message in self.taken]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.tries += 1
        self.server.answering.wait()
        if (status := self.server.status) == 200:
            self.server.taken.append(message)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def webhook():
    made = []
    yield lambda: made.append(Webhook()) or made[-1]
    for server in made:
        server.answering.set()
        server.shutdown()
        server.server_close()
