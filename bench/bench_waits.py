"""The default estimates of waiting in MPI, against the exact figures of the same run's trace."""

import json
import shutil
from collections import defaultdict
from typing import Any, Dict, Iterable, List, Sequence, Tuple

from bench_mpi_calls import two_ranks
from measuring import MELT_INPUT, SOURCES, Bench, Word, heading, show, under

INPUTS = SOURCES.parent / "tests" / "data" / "waiting"
RANKS = 2
# Of all the waiting, for a site to be shown.
LEAST_SHARE = 0.05

Site = Tuple[str, str]


def by_site(rows: Iterable[Any]) -> Dict[Site, float]:
    sums: Dict[Site, float] = defaultdict(float)
    for row in rows:
        function = (row["function"] or row["under"] or "?").split("::")[-1][:17]
        sums[row["name"][len("MPI_"):], function] += row["wait_s"] or 0
    return sums


def compare(bench: Bench, mpi: str, command: Sequence[Word]) -> Dict[str, Tuple[float, float]]:
    """The estimate and the exact figure, in all, by late rank and by site."""
    bench.run([*two_ranks(mpi), *under(bench.ours, *command)],
              MPIPROF_TRACE="on", OMP_NUM_THREADS="1")
    report = bench.last_report()
    waits = report["exact_waits"]
    estimates, exact = by_site(report["mpi"]["sites"]), by_site(waits["sites"])
    pairs = {"all": (sum(estimates.values()), waits["wait_s"])}
    for rank in range(RANKS):
        # Each waits only for the other.
        other = json.loads(bench.run([bench.prefix / "bin" / "mpiprof", "report", "profile.json",
                                      "--format", "json", "--rank", str(1 - rank)]))
        pairs[f"for rank {rank}"] = (sum(by_site(other["mpi"]["sites"]).values()),
                                     waits["ranks"][rank]["caused_s"])
    for site in sorted(estimates, key=lambda site: -exact[site]):
        pairs[" in ".join(site)] = estimates[site], exact[site]
    pairs["share"] = waits["wait_s"], RANKS * report["job"]["wall_s"]
    return pairs


def show_case(bench: Bench, title: str, command: Sequence[Word], mpi: str = "openmpi") -> None:
    rounds = [compare(bench, mpi, command) for _ in range(bench.rounds)]
    heading(f"Estimated waiting over the trace's exact figure: {title}, {RANKS} ranks")
    shares = [each.pop("share") for each in rounds]
    show("(exact waiting, % of the run)", [100 * wait_s / run_s for wait_s, run_s in shares])
    for name in rounds[0]:
        pairs = [each.get(name, (0, 0)) for each in rounds]
        all_s = sum(each["all"][1] for each in rounds)
        if sum(max(pair) for pair in pairs) >= LEAST_SHARE * all_s:
            show(name, [estimate / max(exact, 1e-9) for estimate, exact in pairs], 1.1, 0.9)


def prepare_water(bench: Bench, more_settings: str = "") -> List[Word]:
    (bench.folder / "water.mdp").write_text((INPUTS / "water.mdp").read_text() + more_settings)
    shutil.copy(INPUTS / "water.top", bench.folder)
    bench.run(["gmx", "solvate", "-cs", "spc216", "-box", "4", "-p", "water.top", "-o", "water"])
    bench.run(["gmx", "grompp", "-f", "water.mdp", "-c", "water.gro", "-p", "water.top",
               "-o", "water"])
    return ["gmx_mpi", "-nobackup", "mdrun", "-s", "water", "-notunepme"]


def measure(bench: Bench) -> None:
    for mpi in ("openmpi", "mpich"):
        if shutil.which(f"mpicc.{mpi}"):
            turns = bench.compile(f"mpicc.{mpi}", "../tests/programs/trace/turns.c")
            show_case(bench, f"halos of 500 kB on {mpi}", [turns], mpi)
    if shutil.which("lmp") and MELT_INPUT.exists():
        (bench.folder / "in.melt").write_text(MELT_INPUT.read_text().replace("250", "1000"))
        lammps: List[Word] = ["lmp", "-log", "none", "-in"]
        show_case(bench, "LAMMPS's melt", [*lammps, "in.melt"])
        show_case(bench, "LAMMPS, uneven", [*lammps, INPUTS / "in.uneven", "-var", "steps", "500"])
    else:
        print("\nSkipped the waits of LAMMPS: install lammps and lammps-examples.")
    if shutil.which("gmx_mpi"):
        water = prepare_water(bench)
        show_case(bench, "GROMACS, water", water)
        show_case(bench, "GROMACS, water with a PME rank", [*water, "-npme", "1"])
    else:
        print("\nSkipped the waits of GROMACS: install gromacs.")
