"""What the benchmarks share. Each `bench_*.py` is a program that prints its figures beside their targets."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

import psutil


def _cpu_s():
    times = psutil.Process().cpu_times()
    return time.process_time() + times.children_user + times.children_system


@contextmanager
def timed():
    """Afterwards `.cpu_s` (all threads and finished child processes) and `.wall_s` hold what the block took."""
    took = SimpleNamespace()
    cpu_s, wall_s = _cpu_s(), time.perf_counter()
    yield took
    took.cpu_s, took.wall_s = _cpu_s() - cpu_s, time.perf_counter() - wall_s


def show(what, value, unit="", *, at_least=None, at_most=None):
    verdict = ""
    if at_least is not None:
        verdict = f"target at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"target at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{what:<72}{value:>14,.3f} {unit:<10}{verdict}", flush=True)
