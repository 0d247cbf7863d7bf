"""Tests marked `alone` need the cores, which a hypervisor can take without notice."""

import os
from pathlib import Path

from _pytest.runner import runtestprotocol

MOST_TRIES = 4


def stolen_s():
    """In steps of 10 ms, of which one is already a large part of what many tests plant."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def run_with_the_cores(item, next_item):
    """A failure while the cores were taken measures nothing, so that run is repeated. Any other
    failure stands, and so does that of the last try."""
    for tries in range(1, MOST_TRIES + 1):
        before_s = stolen_s()
        reports = runtestprotocol(item, nextitem=next_item, log=False)
        lost_s = stolen_s() - before_s
        has_failed = any(report.failed for report in reports)
        if not has_failed or lost_s == 0 or tries == MOST_TRIES:
            return reports
        item.warn(UserWarning(f"repeated, as it failed while the hypervisor took {lost_s:.2f} s"))
