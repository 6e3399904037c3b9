"""What the server tells Prometheus. No label holds a user's text."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from askgraph.serving.pool import Pool

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5)


class Metrics:
    def __init__(self, pool: Pool) -> None:
        self._registry = registry = CollectorRegistry()
        self._requests = Counter(
            "askgraph_requests", "Requests answered.", ("path", "status"), registry=registry
        )
        self._seconds = Histogram(
            "askgraph_request_seconds",
            "Time to answer a request.",
            ("path",),
            registry=registry,
            buckets=_SECONDS,
        )
        gauges = {
            "waiting": ("Questions taken and not yet answered.", lambda: pool.waiting),
            "workers": ("Worker processes that are running.", lambda: pool.workers),
            "reloads": ("Times that the workers were replaced.", lambda: pool.reloads),
            "stale": ("1 if the newest files could not be loaded.", lambda: bool(pool.fault)),
        }
        for name, (meaning, read) in gauges.items():
            Gauge(f"askgraph_{name}", meaning, registry=registry).set_function(read)

    def record(self, path: str, status: int, seconds: float) -> None:
        self._requests.labels(path, status).inc()
        self._seconds.labels(path).observe(seconds)

    def as_text(self) -> bytes:
        return generate_latest(self._registry)
