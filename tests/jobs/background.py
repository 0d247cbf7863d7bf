"""Jobs that a test watches and ends while they run."""

import contextlib
import os
import re
import signal
import subprocess
import time

from harness import TIMEOUT_S, Outcome

# Open MPI otherwise waits a second between the signals that end a job.
NO_GRACE = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}


def eventually(attempt):
    """The first true result."""
    deadline = time.monotonic() + TIMEOUT_S / 2
    while not (result := attempt()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def flowed(text):
    return " ".join(text.split())


def status_with(job, *patterns, through=()):
    """What `mpiprof status` says, once it matches all the patterns."""
    shown = ""

    def matches():
        nonlocal shown
        shown = flowed(job.run(*through, job.mpiprof, "status", status=None).stdout)
        return all(re.search(pattern, shown) for pattern in patterns)

    try:
        eventually(matches)
    except AssertionError:
        raise AssertionError(f"not all of {patterns} came to be in: {shown}") from None
    return shown


class Background(subprocess.Popen):
    def outcome(self):
        """Waits for the command, and for all that share its output."""
        stdout, stderr = self.communicate(timeout=TIMEOUT_S)
        return Outcome(self.returncode, stdout, stderr)


@contextlib.contextmanager
def started(job, *command, **variables):
    environment = {name: str(value) for name, value in
                   {**job.environment, **NO_GRACE, **variables}.items() if value is not None}
    # A shell starts its background commands with SIGINT ignored, and the tests may be one.
    words = ["env", "--default-signal=INT", *map(str, command)]
    with Background(words, cwd=job.folder, env=environment, stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace",
                    start_new_session=True) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
                process.outcome()
