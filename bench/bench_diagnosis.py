"""Whether the first finding has the true cause, on jobs with a planted flaw and a fixed twin.

As a command, it runs the jobs and keeps their profiles, or scores kept ones with any build."""

import argparse
import statistics
from pathlib import Path
from typing import List, Sequence

from diagnosis_jobs import SETS, Job, Runner, jobs_of, twins_of
from diagnosis_score import GAIN_PERCENT, TWIN_PERCENT, Score, score
from measuring import Bench

# A field of Score, what it counts, and the target in percent of the jobs.
TARGETS = [
    ("first", "The first finding has the true cause", 90),
    ("no_false", "No finding has a false cause", 100),
    ("gain", f"The gain is within {GAIN_PERCENT}% of the measured one", 80),
    ("twin", f"The twin has no finding above {TWIN_PERCENT}%", 100),
    ("twin_but_remains", "  but for a loss that is known to be real", 100),
    ("busy", "Beside a busy process, true cause or busy host", 100),
]


def run_jobs(prefix: Path, folder: Path, jobs: Sequence[Job], rounds: int) -> None:
    runner = Runner(prefix, folder)
    for job in jobs:
        missing = runner.prepare(job)
        if missing:
            print(f"Skipped {job.name}: install {missing}.", flush=True)
            continue
        for number in range(1, rounds + 1):
            for form in ["flawed", *twins_of(job)]:
                runner.run(job, form, number)
        runner.run(job, "busy", 1)


def show_job(job: Job, result: Score, explain: bool) -> None:
    measured = predicted = "-"
    if result.measured_s:
        measured = (f"{statistics.median(result.measured_s):.2f} "
                    f"({min(result.measured_s):.2f} to {max(result.measured_s):.2f})")
    if result.predicted_s:
        predicted = f"{statistics.median(result.predicted_s):.2f}"
    gain = "-" if not result.gain.runs else "yes" if result.gain.met() else "NO"
    print(f"  {job.name:20}{result.first!s:>8}{result.no_false!s:>10}{result.twin!s:>8}"
          f"{result.busy!s:>8}{gain:>6}{predicted:>11}  {measured}", flush=True)
    if not explain:
        return
    failed = [name for name, _, _ in TARGETS
              if getattr(result, name).misses and name != "twin_but_remains"]
    if failed:
        print(f"      truth: {job['truth']}")
        for line in filter(None, job.get("remains", "").splitlines()):
            print(f"      also real is {line}")
    for name in failed:
        print(f"      {name}: {getattr(result, name).misses[0]}")


def score_jobs(prefix: Path, folder: Path, jobs: Sequence[Job], explain: bool) -> None:
    print(f"\nDiagnosis of the {folder.name} jobs: runs that pass, of which most decide\n"
          f"  {'':20}{'first':>8}{'no false':>10}{'twin':>8}{'busy':>8}{'gain':>6}"
          f"{'predicted':>11}  measured s (range)")
    results: List[Score] = []
    for job in jobs:
        result = score(prefix / "bin" / "mpiprof", folder, job)
        if result.first.runs:
            results.append(result)
            show_job(job, result, explain)
    for name, title, target in TARGETS:
        met = [verdict.met() for result in results if (verdict := getattr(result, name)).runs]
        if met:
            percent = 100 * sum(met) / len(met)
            print(f"  {title:48}{sum(met):3} of {len(met):2}{percent:5.0f}%  target {target}%  "
                  f"{'met' if percent >= target else 'MISSED'}")


def measure(bench: Bench) -> None:
    for name in SETS:
        run_jobs(bench.prefix, bench.folder / name, jobs_of(name), bench.rounds)
        score_jobs(bench.prefix, bench.folder / name, jobs_of(name), explain=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["run", "score"])
    parser.add_argument("folder", type=Path, help="where the profiles are kept")
    parser.add_argument("--prefix", type=Path, required=True, help="where mpiprof is installed")
    parser.add_argument("--set", choices=SETS, default="seen")
    parser.add_argument("--job", action="append", help="only this job")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--explain", action="store_true", help="print the finding of each miss")
    options = parser.parse_args()
    jobs = jobs_of(options.set)
    for name in set(options.job or []) - {job.name for job in jobs}:
        parser.error(f"{SETS[options.set].name} has no job {name}")
    jobs = [job for job in jobs if not options.job or job.name in options.job]
    prefix, folder = options.prefix.resolve(), options.folder.resolve() / options.set
    if options.step == "run":
        run_jobs(prefix, folder, jobs, options.rounds)
    elif folder.is_dir():
        score_jobs(prefix, folder, jobs, options.explain)
    else:
        parser.error(f"{folder} has no profiles: take the step run first")


if __name__ == "__main__":
    main()
