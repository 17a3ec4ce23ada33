import re
from pathlib import Path

import pytest

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.metrics import EnrichMetrics, LinkMetrics, serve


def test_the_docs_list_every_metric_and_no_other():
    families = [family for kind in (EnrichMetrics, LinkMetrics) for family in kind().registry.collect()]
    declared = {f.name + "_total" * (f.type == "counter") for f in families if f.name.startswith("adwatch_")}
    page = (Path(__file__).parents[2] / "docs/operations.md").read_text()
    table = page.partition("| Metric, after")[2].partition("\n\n")[0]
    assert {f"adwatch_{name}" for name in re.findall(r"`(\w+)`", table.partition("\n")[2])} == declared


def test_a_port_that_is_taken_is_a_clear_error():
    port = serve(EnrichMetrics(), "127.0.0.1", 0, {})
    with pytest.raises(AdwatchError, match="--metrics-port of its own"):
        serve(EnrichMetrics(), "127.0.0.1", port, {})
