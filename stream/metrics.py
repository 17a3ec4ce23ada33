"""Every metric, and the server that shows them. Labels hold fixed words, or an ad's masked source."""

import socket
import threading
from collections.abc import Callable, Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)

from adwatch.schemas.errors import AdwatchError

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)


class WorkerMetrics:
    """What both workers report."""

    def __init__(self) -> None:
        disable_created_metrics()
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.ads_in = self._counter("ads_in", "Messages taken from the worker's topic.")
        self.ads_out = self._counter("ads_out", "Ads sent on (enrich) or given to the store (link), repeats included.")
        self.rejected = self._counter("ads_rejected", "Messages sent to the dead-letter topic.", "cause")
        self.missed = self._counter("ads_missed", "Messages that retention deleted before the worker read them.")
        self.stage_seconds = self._histogram("stage_seconds", "Time that a batch spends in each stage.", "stage")
        self.lag = self._gauge("consumer_lag", "Messages waiting in the worker's partitions.")
        self.stalled_seconds = self._gauge("stalled_seconds", "Time with work waiting, or no broker, and no progress.")

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, "adwatch", registry=self.registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, "adwatch", registry=self.registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(name, meaning, labels, "adwatch", registry=self.registry, buckets=SECONDS)


class EnrichMetrics(WorkerMetrics):
    def __init__(self) -> None:
        super().__init__()
        self.with_contact = self._counter("ads_with_contact", "Enriched ads with a phone, e-mail, link or handle.")
        self.with_name = self._counter("ads_with_name", "Enriched ads that name a person.")
        self.incomplete = self._counter("ads_incomplete", "Ads kept without a field that could not be read.", "field")
        self.by_language = self._counter("ads_by_language", "Enriched ads, by the language they seem in.", "language")
        self.by_source = self._counter("ads_by_source", "Enriched ads, and records with no text at all.", "source")
        self.without_text = self._counter("ads_without_text", "Those with an empty text.", "source")
        self.unknown_place = self._counter("ads_unknown_place", "Those whose city is no known town.", "source")


class LinkMetrics(WorkerMetrics):
    def __init__(self) -> None:
        super().__init__()
        self.links = self._counter("links", "Links made.", "kind")
        self.alerts = self._counter("alerts", "Alerts sent. The level none is a withdrawal.", "level")
        self.latency = self._histogram("alert_latency_seconds", "From the arrival of a batch's oldest ad to an alert.")
        self.expired = self._counter("ads_expired", "Ads removed from the store for their age.")
        self.rewrite_failed = self._gauge("rewrite_failed", "1 while scraps of expired ads can't be cleared.")
        self.reviewed = self._gauge("reviewed_leads", "Alerted clusters given a verdict in 30 days.", "verdict")
        self.gauges = {
            "ads": self._gauge("stored_ads", "Ads in the store."),
            "index_size": self._gauge("index_size", "Vectors in the index."),
            "largest_cluster": self._gauge("largest_cluster", "Ads in the largest cluster."),
            "hubs": self._gauge("hubs", "Contacts and images that no longer link, since strangers share them."),
            "undelivered_notices": self._gauge("undelivered_notices", "Notices that are due, once for each address."),
        }


def start_at_zero(counter: Counter, labels: Iterable[str]) -> None:
    """Prometheus sees no increase in a series that first appears at 1."""
    for label in labels:
        counter.labels(label)


def serve(metrics: WorkerMetrics, host: str, port: int, checks: dict[str, Callable[[], bool]]) -> int:
    """Serves /metrics and each check's path until the process ends. Returns the port, which 0 leaves to the system."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self.answer(200, generate_latest(metrics.registry), CONTENT_TYPE_LATEST)
            elif path not in checks:
                self.answer(404, b"not found\n")
            elif checks[path]():
                self.answer(200, b"ok\n")
            else:
                self.answer(503, b"no\n")

        def answer(self, status: int, body: bytes, kind: str = "text/plain") -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Scrapes and health checks would fill the log."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise AdwatchError(
            f"can't serve metrics on {host}:{port}: {error.strerror}. Each worker needs a --metrics-port of its own"
        ) from None
    threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()
    return server.server_port
