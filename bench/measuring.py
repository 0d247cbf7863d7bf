"""What the benchmarks share: building and running programs, and printing figures."""

import json
import math
import os
import shutil
import statistics
import subprocess
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional, Sequence, Union

SOURCES = Path(__file__).resolve().parent
MELT_INPUT = Path("/usr/share/lammps/examples/melt/in.melt")
TIMEOUT_S = 1800

Word = Union[str, Path]


class Profiler(NamedTuple):
    name: str
    library: Optional[Path]  # to preload
    launcher: Sequence[str] = ()  # to run the program through


BARE = Profiler("bare", None)


class Bench:
    """Runs commands in a scratch folder. `peers` are other profilers, to measure beside ours."""

    def __init__(self, prefix: Path, folder: Path, peers: List[Profiler], rounds: int) -> None:
        self.prefix = prefix
        self.folder = folder
        self.ours = Profiler("mpiprof", prefix / "lib" / "libmpiprof.so")
        self.peers = peers
        self.rounds = rounds

    def environment(self, **variables: str) -> Dict[str, str]:
        return {
            **os.environ,
            "LD_LIBRARY_PATH": f"{self.prefix / 'lib'}:{os.environ.get('LD_LIBRARY_PATH', '/')}",
            "MPIPROF_OUTPUT": str(self.folder / "profile"),
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OPENBLAS_NUM_THREADS": "1",
            **variables,
        }

    def run(self, command: Sequence[Word], **variables: str) -> str:
        """Returns standard output."""
        done = subprocess.run(command, cwd=self.folder, env=self.environment(**variables),
                              timeout=TIMEOUT_S, stdin=subprocess.DEVNULL, capture_output=True,
                              text=True)
        # EZTrace will not write over a trace.
        for trace in self.folder.glob("*_trace"):
            shutil.rmtree(trace)
        if done.returncode != 0:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def compile(self, compiler: str, source: str, *flags: str) -> Path:
        program = self.folder / f"{Path(source).stem}-{compiler}"
        self.run([compiler, "-O2", "-g", SOURCES / source, "-o", program, *flags])
        return program

    def last_report(self) -> Any:
        return json.loads(self.run([self.prefix / "bin" / "mpiprof", "report", "profile.json",
                                    "--format", "json"]))


def under(profiler: Profiler, *command: Word) -> List[Word]:
    """The command with the profiler preloaded into it, and not into a launcher before it."""
    return ["env", f"LD_PRELOAD={profiler.library or ''}", *profiler.launcher, *command]


def figures_by_name(output: str) -> Dict[str, List[float]]:
    """Reads the lines of the form `name number...`."""
    figures = {}
    for name, *words in filter(None, map(str.split, output.splitlines())):
        if words and all(word.lstrip("-").replace(".", "", 1).isdigit() for word in words):
            figures[name] = [float(word) for word in words]
    return figures


def heading(title: str) -> None:
    print(f"\n{title}\n  {'':34}{'median':>8}  {'range':<18}target", flush=True)


def show(name: str, values: Sequence[float], target: Optional[float] = None,
         least: float = -math.inf) -> None:
    """Prints a figure with its spread over the rounds, beside its upper limit."""
    median = statistics.median(values)
    spread = f"{min(values):.2f} to {max(values):.2f}"
    verdict = "" if target is None else (
        f"{target:<6g}{'met' if least <= median <= target else 'MISSED'}")
    print(f"  {name:34}{median:8.2f}  {spread:<18}{verdict}".rstrip(), flush=True)
