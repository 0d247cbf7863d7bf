"""Reads the jobs of the part `diagnosis`, runs them, and keeps their profiles and times.

Each set is NAME.ini, with its inputs in NAME.d. A section is a job, with these keys:

    truth       the flaw, as it was planted
    setup       the section "setup NAME", whose `command` prepares it if `needs` succeeds
    command     for the shell, with {} for the value of `flawed` or `twin`
    before      for the shell, before each run and not timed
    twin        the job with the flaw fixed; "twin for CAUSE" is the fix that CAUSE would advise
    neighbours  busy processes beside the flawed job
    limit_s     when the flawed job is ended; `dies` says that it fails by itself
    cause       the causes that are true, of which the first finding must have one
    rank, function, line, stretch, says    what else that finding must name
    remains     lines of "CAUSE: why", for losses that are real but were not planted
"""

import configparser
import contextlib
import json
import os
import resource
import shutil
import subprocess
import time
from pathlib import Path
from typing import Dict, Iterator, List, Optional

from measuring import SOURCES

SETS = {"seen": SOURCES / "diagnosis.ini", "unseen": SOURCES / "diagnosis_unseen.ini"}
HANG_S = 60
ENVIRONMENT = {
    "OPENBLAS": "/usr/lib/x86_64-linux-gnu/openblas-pthread",
    **os.environ,
    "DATA": str(SOURCES.parent / "tests" / "data"),
    "MPIRUN": "taskset -c 0,1 mpirun.openmpi",
    "GMX_MAXBACKUP": "-1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}

Job = configparser.SectionProxy


def jobs_of(name: str) -> List[Job]:
    parser = configparser.ConfigParser(interpolation=None, delimiters=["="])
    parser.read([SETS["seen"], SETS[name]])
    own = configparser.ConfigParser(interpolation=None, delimiters=["="])
    own.read(SETS[name])
    return [parser[section] for section in own.sections() if not section.startswith("setup ")]


def twins_of(job: Job) -> List[str]:
    return [key for key in job if key.split()[0] == "twin"]


def profile_of(folder: Path, job: Job, form: str, number: int) -> Path:
    return folder / job.name / f"{form.replace(' ', '-')}-{number}.json"


def clock_of(profile: Path) -> Path:
    return profile.with_suffix(".clock")


@contextlib.contextmanager
def busy_processes(count: int) -> Iterator[None]:
    loop = ["taskset", "-c", "0,1", "sh", "-c", "while :; do :; done"]
    processes = [subprocess.Popen(loop) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def others_cpu_s() -> float:
    """The host's CPU time so far, less that of this process's children."""
    ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    busy_s = (sum(ticks) - ticks[3] - ticks[4]) / os.sysconf("SC_CLK_TCK")
    return busy_s - children.ru_utime - children.ru_stime


class Runner:
    """Keeps profiles in `folder`, which has its set's name. No run that is there is repeated."""

    def __init__(self, prefix: Path, folder: Path) -> None:
        self.mpiprof = prefix / "bin" / "mpiprof"
        self.folder = folder
        self.scratch = folder / "scratch"
        self.missing: Dict[str, Optional[str]] = {}
        for name in {"seen", folder.name}:
            shutil.copytree(SETS[name].with_suffix(".d"), self.scratch, dirs_exist_ok=True,
                            copy_function=shutil.copyfile)

    def shell(self, command: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(["bash", "-c", command.replace("\n", " ")], cwd=self.scratch,
                              env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace")

    def prepare(self, job: Job) -> Optional[str]:
        """Returns what has to be installed first, if anything."""
        name = job["setup"]
        if name not in self.missing:
            setup = job.parser[f"setup {name}"]
            self.missing[name] = None
            if self.shell(setup.get("needs", "true")).returncode != 0:
                self.missing[name] = setup["install"]
            elif (done := self.shell(setup.get("command", "true"))).returncode != 0:
                raise SystemExit(f"The setup of {name} failed:\n{done.stdout}")
        return self.missing[name]

    def run(self, job: Job, form: str, number: int) -> None:
        """`form` is "flawed", a twin's key, or "busy" for the flawed job beside a busy process."""
        profile = profile_of(self.folder, job, form, number)
        if clock_of(profile).exists():
            return
        profile.parent.mkdir(exist_ok=True)
        flawed = form in ("flawed", "busy")
        command = job["command"].replace("{}", job["flawed" if flawed else form])
        ends_early = flawed and ("limit_s" in job or "dies" in job)
        limit_s = job.getfloat("limit_s", HANG_S) if flawed else HANG_S
        neighbours = job.getint("neighbours", 0) + (form == "busy") if flawed else 0
        self.shell(job.get("before", "true"))
        others_s = others_cpu_s()
        with busy_processes(neighbours):
            start_s = time.monotonic()
            done = self.shell(f"timeout --foreground -k 10 {limit_s} '{self.mpiprof}' run "
                              f"-o '{profile.with_suffix('')}' -- {command}")
            wall_s = time.monotonic() - start_s
        profile.with_suffix(".log").write_text(done.stdout)
        if (done.returncode != 0) != ends_early or not profile.exists():
            print(f"  {job.name}, {form}: status {done.returncode}\n{done.stdout[-1000:]}")
            return
        clock_of(profile).write_text(
            json.dumps({"wall_s": wall_s, "others_cpu_s": others_cpu_s() - others_s}))
