"""A case as a file, for the page and the command alike."""

import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from adwatch.stream.desk.case import Case, time_of
from adwatch.stream.desk.export import as_csv, as_graphml, as_json, as_workbook
from adwatch.stream.review.layout import ads_in_order, parts_of
from adwatch.stream.review.wording import add_wording
from adwatch.stream.store.audit import AuditLog

# A report is for reading. It lists every ad's address, and the other formats have every text.
REPORT_ADS = 200
REPORT_PAIRS = 12
FOLDER = Path(__file__).parent

_TABLES: dict[str, Callable[[Case], bytes]] = {
    "csv": as_csv,
    "xlsx": as_workbook,
    "json": as_json,
    "graphml": as_graphml,
}
SUFFIXES = ("html", *_TABLES)


def export_case(case: Case, suffix: str, analyst: str, audit: AuditLog) -> bytes:
    what = "report" if suffix == "html" else suffix
    audit.record(analyst, "export", what, cluster_id=case.cluster.id_to_be, ads=case.cluster.summary.ads)
    return _report(case, analyst) if suffix == "html" else _TABLES[suffix](case)


def _report(case: Case, analyst: str) -> bytes:
    report = report_templates().get_template("report.html")
    return report.render(
        style=(FOLDER / "static" / "style.css").read_text("utf-8"),
        now=time.time(),
        analyst=analyst,
        originals=sorted((ad for ad in case.store.ads.in_clusters([case.cluster.number]) if ad.current), key=time_of),
        **parts_of(case, ads_in_order(case)[:REPORT_ADS], REPORT_PAIRS),
    ).encode()


@cache
def report_templates() -> Environment:
    add_wording(templates := Environment(loader=FileSystemLoader(FOLDER / "templates"), autoescape=True))
    templates.get_template("report.html")
    return templates
