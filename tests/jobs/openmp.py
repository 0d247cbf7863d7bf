"""Runs the programs in tests/programs/openmp on an OpenMP runtime, and finds their constructs."""

from pathlib import Path

import pytest

from harness import line_of, only

RUNTIMES = ["libgomp", "libomp", "current-libomp"]
CLASSES = ["work_s", "synchronisation_s", "imbalance_s", "limited_parallelism_s", "management_s",
           "mpi_s"]


def near(seconds, noise_s=0.0):
    return pytest.approx(seconds, rel=0.1, abs=noise_s)


class Run:
    """A report, and the figures that the program printed as `name number`."""

    def __init__(self, source, outcome, report):
        self.source = source
        self.outcome = outcome
        self.report = report
        self.openmp = report["openmp"]
        self.printed = {}
        for name, number in map(str.split, outcome.stdout.splitlines()):
            self.printed[name] = self.printed.get(name, 0) + float(number)

    def row(self, table, marker, lines_after=0, **fields):
        """The one row on the marked line, or on one of so many lines after it."""
        first = line_of(self.source, marker)
        rows = [row for row in self.openmp[table]
                if Path(row["file"] or "").name == Path(self.source).name
                and first <= row["line"] <= first + lines_after]
        return only(rows, **fields)

    def construct(self, kind, marker, lines_after=0):
        return self.row("constructs", marker, lines_after, kind=kind)

    def total(self, field):
        return sum(thread[field] for thread in self.report["threads"])

    def check_sums(self):
        """What holds in every report."""
        program = self.openmp["program"]
        assert program["thread_time_s"] == pytest.approx(self.total("measured_s"))
        for part in [program, *self.openmp["regions"]]:
            assert sum(part[name] for name in CLASSES) == pytest.approx(part["thread_time_s"])
        for construct in self.openmp["constructs"]:
            assert construct["work_s"] + construct["wait_s"] <= construct["time_s"] + 1e-6


class OpenMp:
    def __init__(self, runtime, job, build, library_folder):
        self.is_libgomp = runtime == "libgomp"
        self.job = job
        self.build = build
        # Threads that sleep while they wait leave the cores to the others.
        self.variables = {"OMP_WAIT_POLICY": "passive", "KMP_TEAMS_THREAD_LIMIT": "8"}
        if library_folder:
            self.variables["LD_LIBRARY_PATH"] = library_folder

    @property
    def compiler(self):
        return "gcc" if self.is_libgomp else "clang"

    def body_lines(self, count):
        """GCC's loops, single and the like are placed in their bodies, of so many lines."""
        return count if self.is_libgomp else 0

    def program(self, name, *flags, compiler=None):
        return self.build(f"openmp/{name}", compiler or self.compiler, "-fopenmp", *flags)

    def finish(self, name, outcome):
        assert outcome.warnings == []
        run = Run(f"openmp/{name}", outcome, self.job.report())
        run.check_sums()
        return run

    def run(self, name, *arguments, compiler=None, flags=(), **variables):
        program = self.program(name, *flags, compiler=compiler)
        return self.finish(name, self.job.run(
            program, *arguments,
            **{"LD_PRELOAD": self.job.libompprof, **self.variables, **variables}))


on_libgomp = pytest.mark.parametrize("omp", ["libgomp"], indirect=True)
on_libomp = pytest.mark.parametrize("omp", ["libomp", "current-libomp"], indirect=True)
