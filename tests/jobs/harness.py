"""Builds the programs in tests/programs, runs them as jobs, and reads their reports."""

import contextlib
import functools
import json
import os
import re
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest

SOURCE_ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = SOURCE_ROOT / "tests" / "programs"
TIMEOUT_S = 120
FORTRAN_BINDINGS = ("MPIF_H", "USE_MPI", "USE_MPI_F08")
OWN_STATES = ("useful_s", "io_s", "offload_s", "blocked_s", "cpu_wait_s", "unknown_s")
STATES = (*OWN_STATES, "mpi_s", "openmp_wait_s", "openmp_overhead_s", "idle_s")


def own_s(row):
    """The time outside MPI and OpenMP, whether or not the thread had a core for it."""
    return sum(row[state] or 0 for state in OWN_STATES)


def output_of(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, timeout=TIMEOUT_S,
                          **options).stdout


def exported_symbols(library):
    """Without their versions."""
    return {line.split()[-1].partition("@")[0]
            for line in output_of("nm", "-D", "--defined-only", library).splitlines()}


@dataclass(frozen=True)
class Mpi:
    name: str
    tool_pattern: str
    fortran_bindings: tuple = FORTRAN_BINDINGS

    @property
    def is_open_mpi(self):
        return self.name.startswith("openmpi")

    @property
    def is_intel(self):
        return self.name.startswith("intel")

    def tool(self, name):
        return self.tool_pattern.format(name)

    def compiler_for(self, source):
        name = {".c": "mpicc", ".cc": "mpicxx"}.get(Path(source).suffix, "mpif90")
        if name == "mpif90" and not self.fortran_bindings:
            pytest.skip(f"{self.name} has no Fortran bindings")
        return self.tool(name)

    @functools.lru_cache(maxsize=None)
    def exported_functions(self):
        """The names, less PMPI_, of the functions in the library that its programs load."""
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "ring"
            output_of(self.tool("mpicc"), PROGRAMS / "mpi/ring.c", "-o", program)
            library = re.search(r"libmpi(ch|_abi)?\.so\S* => (\S+)", output_of("ldd", program))[2]
        return {name[5:] for name in exported_symbols(library) if name.startswith("PMPI_")}

    def launch(self, ranks):
        options = ["--oversubscribe"] if self.is_open_mpi else []
        return [self.tool("mpirun"), *options, "-np", str(ranks)]


OPEN_MPI = Mpi("openmpi", "{}.openmpi")
MPICH = Mpi("mpich", "{}.mpich")


def line_of(source, marker):
    """The number of the one line of a test program that holds `@marker`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if f"@{marker}" in line.split()]
    return number


def only(rows, **fields):
    """The one row with these values."""
    matches = [row for row in rows if all(row[name] == value for name, value in fields.items())]
    assert len(matches) == 1, f"{len(matches)} rows match {fields} in {rows}"
    return matches[0]


def by_name(report, column):
    """One field of each MPI function, by its name without MPI_. Zeros are left out."""
    return {row["name"][4:]: row[column] for row in report["mpi"]["functions"] if row[column]}


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    elapsed_s: float = field(default=None, compare=False)

    @property
    def warnings(self):
        """The profiler's messages, less the one that says where the report is."""
        return [line for line in self.stderr.splitlines()
                if line.startswith("mpiprof: ") and not line.startswith("mpiprof: the report is")]


def run_command(command, folder, environment):
    start_s = time.monotonic()
    with subprocess.Popen([str(word) for word in command], cwd=folder, env=environment,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True, errors="replace", start_new_session=True) as process:
        try:
            stdout, stderr = process.communicate(timeout=TIMEOUT_S)
        except subprocess.TimeoutExpired:
            # A launcher ends its ranks on SIGTERM; SIGKILL would orphan them.
            os.killpg(process.pid, signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout=5)
            process.kill()
            raise
    # Open MPI prints this when the agent that it forked for another host is quick to start.
    stderr = re.sub(r".*plm:rsh: Warning: setpgid.*\n", "", stderr)
    return Outcome(process.returncode, stdout, stderr, time.monotonic() - start_s)


class Builder:
    """Compiles each combination of program, compiler and flags once."""

    def __init__(self, folder):
        self.folder = folder
        self.built = {}

    def __call__(self, source, compiler, *flags, env=None, name=None):
        """`compiler` is an Mpi or a command. The flags follow the source, so libraries work."""
        if isinstance(compiler, Mpi):
            compiler = compiler.compiler_for(source)
        key = (source, compiler, flags, str(env), name)
        if key not in self.built:
            folder = self.folder / str(len(list(self.folder.iterdir())))
            folder.mkdir()
            program = folder / (name or Path(source).stem)
            outcome = run_command([compiler, "-g", "-O2", "-D_GNU_SOURCE", f"-I{SOURCE_ROOT}",
                                   PROGRAMS / source, "-o", program, *flags],
                                  folder, {**os.environ, **(env or {})})
            assert outcome.status == 0, outcome.stderr
            self.built[key] = program
        return self.built[key]


class Job:
    """Runs commands in an empty folder, against the installed profiler."""

    def __init__(self, prefix, scratch):
        self.lib = prefix / "lib"
        self.mpiprof = prefix / "bin" / "mpiprof"
        self.libmpiprof = self.lib / "libmpiprof.so"
        self.libompprof = self.lib / "libompprof.so"
        self.folder = scratch / "work"
        self.state_dir = scratch / "state"
        self.folder.mkdir()
        inherited = {name: value for name, value in os.environ.items()
                     if not name.startswith(("MPIPROF_", "OMP_", "LD_PRELOAD"))}
        self.environment = {
            **inherited,
            "MPIPROF_OUTPUT": "profile",
            "MPIPROF_STATE_DIR": str(self.state_dir),
            "HWLOC_COMPONENTS": "-pci,-linuxio",  # listing devices is a quarter of an MPI's start
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_mpi_yield_when_idle": "1",  # another test's job shares the cores
            "OMPI_MCA_pml": "ob1",  # probing for networks would add 0.3 s to every job
            "OMPI_MCA_btl_tcp_if_include": "lo",  # spawned jobs talk to their parents by TCP
            "OPENBLAS_NUM_THREADS": "1",
        }

    def run(self, *command, status=0, **variables):
        """A variable set to None is removed. With status=None, any status will do."""
        merged = {**self.environment, **variables}
        outcome = run_command(command, self.folder,
                              {name: str(value) for name, value in merged.items()
                               if value is not None})
        assert status is None or outcome.status == status, outcome.stdout + outcome.stderr
        return outcome

    def preloaded(self, *command, **options):
        return self.run(*command, LD_PRELOAD=self.libmpiprof, **options)

    def report(self, profile="profile.json"):
        return json.loads(self.run(self.mpiprof, "report", profile, "--format", "json").stdout)

    def saved(self, profile="profile.json"):
        """The tables of a saved profile of any size, as lists of rows."""
        return json.loads(self.run(self.mpiprof, "report", profile, "--format", "rows").stdout)

    def profile(self, *command, **variables):
        """Runs a command with the profiler preloaded, expects no warning, and gives the report."""
        assert self.preloaded(*command, **variables).warnings == []
        return self.report()

    def text(self, name="profile.txt"):
        return (self.folder / name).read_text()

    def full_text(self, profile="profile.json"):
        """Every table, of which the job's own text has only the main ones."""
        return self.run(self.mpiprof, "report", profile, "--table", "all").stdout

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def state_files(self):
        return sorted(self.state_dir.glob("*"))
