"""How well the findings price the planted flaws of tests/programs/findings, beside their twins."""

import csv
import os
import statistics
from pathlib import Path
from typing import Any, Dict, List, Tuple

from measuring import SOURCES, Bench, Word, under

FLAWS = SOURCES.parent / "tests" / "programs" / "findings"
STEPS = 30
COST_PERCENT, GAIN_PERCENT, TWIN_PERCENT = 10, 15, 5
GIVING_WAY = {"OMP_WAIT_POLICY": "passive", "OMPI_MCA_mpi_yield_when_idle": "1"}

Flaw = Dict[str, str]


def report_of(bench: Bench, flaw: Flaw, program: Path, form: str) -> Any:
    ranks, threads = int(flaw["ranks"]), int(flaw["threads"])
    command: List[Word] = under(bench.ours, program, flaw["case"], form, str(STEPS))
    crowded = max(ranks, 1) * threads > len(os.sched_getaffinity(0))
    if ranks:
        bound = flaw["kind"] == "shared_cores" and form == "flawed"
        binding = "core" if bound or (threads == 1 and not crowded) else "none"
        command = ["mpirun.openmpi", "--oversubscribe", "--bind-to", binding, "-np", str(ranks),
                   *command]
    bench.run(command, OMP_NUM_THREADS=str(threads), OMPI_MCA_pml="ob1",
              **(GIVING_WAY if crowded else {}))
    return bench.last_report()


def thread_time_s(report: Any) -> float:
    return float(sum(thread["measured_s"] for thread in report["threads"]))


def findings_of(flaw: Flaw, report: Any) -> List[Any]:
    """Those of the measured time. Some programs sleep in place of work, so that few cores do."""
    ignored = ["slow_startup", "slow_shutdown", "blocked" if flaw["sleep_is_work"] else None]
    return [finding for finding in report["findings"] if finding["kind"] not in ignored]


def is_right(flaw: Flaw, finding: Any) -> bool:
    """Whether it has the kind, the culprit, and the marked line or one of the next few."""
    if any(flaw[name] not in ("", str(finding["cause"][name]))
           for name in ("rank", "thread", "function", "activity")):
        return False
    if finding["kind"] != flaw["kind"]:
        return False
    if finding["file"] is None:
        return flaw["kind"] in ("shared_cores", "busy_host")
    lines = Path(finding["file"]).read_text().splitlines()[:finding["line"]]
    return any(f"@{flaw['case']}" in line.split() for line in lines[-2:])


def one_round(bench: Bench, flaw: Flaw, program: Path) -> Tuple[float, ...]:
    flawed, fixed = (report_of(bench, flaw, program, form) for form in ("flawed", "fixed"))
    top = next(iter(findings_of(flaw, flawed)), None)
    if flaw["planted_ms_per_step"]:
        planted_s = STEPS * int(flaw["planted_ms_per_step"]) / 1000
    else:
        planted_s = thread_time_s(flawed) - thread_time_s(fixed)
        if flaw["kind"] == "idle_during_mpi":
            planted_s = flawed["ranks"][0]["mpi_s"]
    twin_s = max((finding["cost_s"] or 0 for finding in findings_of(flaw, fixed)), default=0)
    return (bool(top) and is_right(flaw, top), planted_s, top["cost_s"] if top else 0,
            flawed["job"]["wall_s"] - fixed["job"]["wall_s"], top["gain_s"] if top else 0,
            100 * twin_s / thread_time_s(fixed))


def show_flaw(bench: Bench, flaw: Flaw, compiler: str, program: Path) -> None:
    rounds = [one_round(bench, flaw, program) for _ in range(bench.rounds)]
    right, planted_s, _, gained_s, _, twin = [
        float(statistics.median(each)) for each in zip(*rounds)]
    cost = statistics.median(100 * (each[2] / each[1] - 1) for each in rounds)
    gain = statistics.median(100 * (each[4] / each[3] - 1) for each in rounds)
    met = right == 1 and abs(cost) <= COST_PERCENT and abs(gain) <= GAIN_PERCENT
    print(f"  {flaw['case']:20}{compiler:7}{'yes' if right == 1 else 'NO':>6}{planted_s:11.3f}"
          f"{cost:+8.1f}{gained_s:10.3f}{gain:+8.1f}{twin:8.1f}  "
          f"{'met' if met and twin <= TWIN_PERCENT else 'MISSED'}", flush=True)


def measure(bench: Bench) -> None:
    print(f"\nThe top finding of each planted flaw. Targets: cost within {COST_PERCENT}%, gain "
          f"within {GAIN_PERCENT}%, twin's largest finding {TWIN_PERCENT}%\n"
          f"  {'':27}{'right':>6}{'planted s':>11}{'cost %':>8}{'gained s':>10}{'gain %':>8}"
          f"{'twin %':>8}", flush=True)
    programs: Dict[Tuple[str, str], Path] = {}
    for flaw in csv.DictReader((FLAWS / "flaws.csv").read_text().splitlines()):
        source = flaw["source"]
        for compiler in ["gcc", "clang"] if source == "openmp.c" else ["mpicc.openmpi"]:
            if (source, compiler) not in programs:
                flags = [] if source == "mpi.c" else ["-fopenmp", "-D_GNU_SOURCE"]
                programs[source, compiler] = bench.compile(compiler, str(FLAWS / source), *flags)
            show_flaw(bench, flaw, compiler.partition(".")[0], programs[source, compiler])
