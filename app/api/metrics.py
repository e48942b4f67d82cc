"""Prometheus metrics. Labels are route templates and statuses, never what a client typed."""

import os
from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.responses import Response

from app.space.live import Snapshot

_BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10)


class Exposition(Response):
    media_type = "text/plain; version=0.0.4; charset=utf-8"


class Metrics:
    def __init__(self) -> None:
        self._seconds = Histogram(
            "metaembed_request_seconds",
            "Time to answer a request.",
            ["method", "route", "status"],
            buckets=_BUCKETS,
            registry=None,
        )
        self.timer = cache(self._seconds.labels)

    def expose(self, now: Snapshot) -> bytes:
        registry = CollectorRegistry()
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        else:
            registry.register(self._seconds)
        registry.register(_SpaceGauges(now))
        return generate_latest(registry)


class _SpaceGauges(Collector):
    def __init__(self, now: Snapshot) -> None:
        self._now = now

    def collect(self) -> Iterator[Metric]:
        terms = GaugeMetricFamily("metaembed_space_terms", "Terms being served.", labels=["space"])
        for name, space in self._now.spaces.items():
            terms.add_metric([name], space.manifest.terms)
        yield terms
        refused = "Spaces whose current build was refused."
        yield GaugeMetricFamily("metaembed_refused_builds", refused, len(self._now.faults))
