"""Measurements that are too slow, or too dependent on the machine, for the tests. Run: python -m benchmarks"""

import semcont  # noqa: F401  it switches telemetry off, which must come before a benchmark imports onnxruntime
