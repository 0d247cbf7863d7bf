"""Compares the findings of kept profiles with the jobs' true causes and measured gains."""

import json
import math
import re
import statistics
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any, List, NamedTuple, Optional

from diagnosis_jobs import Job, clock_of, profile_of, twins_of

GAIN_PERCENT, TWIN_PERCENT, NOISE_PERCENT = 25, 5, 15
# A finding about waiting has the cause that its late rank's activity gives.
WAITS = {"late_sender", "late_receiver", "collective_imbalance", "rank_imbalance"}
CAUSE_OF_ACTIVITY = {"compute": "imbalance", "io": "io", "blocked": "blocked"}
CAUSE_OF_KIND = {"file_io": "io", "tiny_io": "io", "slow_io": "io"}


class Run(NamedTuple):
    label: str
    wall_s: float  # by the benchmark's clock
    others_cpu_s: float  # by the kernel's count
    uneven_s: float  # by the program's clock
    report: Any
    findings: List[Any]


class Verdict(NamedTuple):
    """`misses` says why each run that fails does so. Most of the runs decide."""

    runs: int
    misses: List[str]

    def met(self) -> bool:
        return 2 * len(self.misses) < self.runs

    def __str__(self) -> str:
        count = f"{self.runs - len(self.misses)}/{self.runs}"
        return "-" if not self.runs else count if self.met() else f"NO {count}"


class Score(NamedTuple):
    first: Verdict
    no_false: Verdict
    gain: Verdict
    twin: Verdict
    twin_but_remains: Verdict
    busy: Verdict
    measured_s: List[float]
    predicted_s: List[float]


def uneven_s_of(output: str) -> float:
    """What the program itself says that it lost to uneven work: a core can be slower for a time."""
    computed_s = [float(each) for each in re.findall(r"computed ([\d.]+) s", output)]
    if computed_s:
        return max(computed_s) - statistics.mean(computed_s)
    gromacs = re.search(r"due to load imbalance: ([\d.]+)%.*Time: +\S+ +(\S+)", output, re.DOTALL)
    if gromacs:
        return float(gromacs[1]) / 100 * float(gromacs[2])
    lammps = re.findall(r"^(?:Pair|Neigh) +\| \S+ +\| (\S+) +\| (\S+)", output, re.MULTILINE)
    return sum(float(longest_s) - float(mean_s) for mean_s, longest_s in lammps)


def read_runs(mpiprof: Path, folder: Path, job: Job, form: str) -> List[Run]:
    runs = []
    pattern = clock_of(profile_of(folder, job, form, 0)).name.replace("0", "[0-9]*")
    for clock in sorted((folder / job.name).glob(pattern)):
        report = json.loads(subprocess.check_output(
            [mpiprof, "report", clock.with_suffix(".json"), "--format", "json"]))
        findings = [finding for finding in report["findings"]
                    if finding["severity"] != "note" or finding["kind"] == "memory_growth"]
        # The first screen shows a deadlock above the findings.
        if report["cycles"] and not any(each["kind"] == "deadlock" for each in findings):
            findings.insert(0, {"kind": "deadlock", "cause": {}, "text": "A cycle of waits."})
        times = json.loads(clock.read_text())
        runs.append(Run(clock.stem, times["wall_s"], times["others_cpu_s"],
                        uneven_s_of(clock.with_suffix(".log").read_text()), report, findings))
    return runs


def cause_of(finding: Any) -> str:
    kind = str(finding["kind"])
    if kind in WAITS:
        return CAUSE_OF_ACTIVITY.get(finding["cause"]["activity"], kind)
    return CAUSE_OF_KIND.get(kind, kind)


def share_percent(run: Run, finding: Any) -> float:
    """The larger of its cost in the thread time and its gain in the wall time."""
    job = run.report["job"]
    gain_s = finding.get("gain_s") or 0
    if finding["kind"] in ("slow_startup", "slow_shutdown"):
        return float(100 * gain_s / run.wall_s)
    return float(100 * max((finding.get("cost_s") or 0) / job["measured_s"],
                           gain_s / job["wall_s"]))


def describe(run: Run, finding: Any) -> str:
    return f"{finding['kind']} ({share_percent(run, finding):.0f}%): {finding['text']}"


def is_at(place: Any, marker: str) -> bool:
    if not place.get("line") or not Path(place["file"]).is_file():
        return False
    return marker in Path(place["file"]).read_text().splitlines()[place["line"] - 1].split()


def contradicts(job: Job, finding: Any) -> bool:
    """Whether it has a cause that was not planted, or blames another rank."""
    rank = finding["cause"].get("rank")
    return (cause_of(finding) not in job["cause"].split()
            or ("rank" in job and rank not in (None, job.getint("rank"))))


def what_is_wrong(job: Job, finding: Any) -> Optional[str]:
    places = [finding, finding["cause"]]
    if contradicts(job, finding):
        return "another cause"
    if "rank" in job and finding["cause"]["rank"] is None:
        return "no rank"
    names = [place.get(key) or "" for place in places for key in ("function", "entry")]
    if "function" in job and not any(re.search(job["function"], name) for name in names):
        return f"not in {job['function']}"
    if "line" in job and not any(is_at(place, job["line"]) for place in places):
        return f"not at {job['line']}"
    if "stretch" in job and finding.get("from_s") is None:
        return "no stretch"
    if job.get("says", "") not in finding["text"]:
        return f"no word of {job['says']}"
    return None


def remains(job: Job, run: Run, finding: Any) -> bool:
    """Whether the loss is real, though it was not planted."""
    gain_s = finding.get("gain_s") or math.inf
    planted = "imbalance" in job["cause"] and not run.label.startswith("twin")
    if cause_of(finding) == "imbalance" and not planted and 2 * run.uneven_s >= gain_s:
        return True
    # Others' use of a core that the job leaves idle is no loss, so only a small finding is excused.
    if cause_of(finding) == "busy_host" and share_percent(run, finding) <= NOISE_PERCENT:
        return bool(run.others_cpu_s >= gain_s)
    return cause_of(finding) in re.findall(r"^(\w+):", job.get("remains", ""), re.MULTILINE)


def large_findings(run: Run) -> List[Any]:
    return [finding for finding in run.findings if share_percent(run, finding) > TWIN_PERCENT]


def miss_of_first(job: Job, run: Run) -> Optional[str]:
    if job["cause"] == "none":
        return listed(run, [each for each in large_findings(run) if not remains(job, run, each)])
    if not run.findings:
        return f"{run.label}: no finding. {run.report['findings_withheld'] or ''}"
    wrong = what_is_wrong(job, run.findings[0])
    return wrong and f"{run.label}: {wrong}. {describe(run, run.findings[0])}"


def listed(run: Run, findings: List[Any]) -> Optional[str]:
    return " | ".join(f"{run.label}: {describe(run, each)}" for each in findings) or None


def verdict(misses: List[Optional[str]]) -> Verdict:
    return Verdict(len(misses), [miss for miss in misses if miss])


def twin_for(job: Job, flawed: List[Run]) -> str:
    """The twin that has the fix which the first finding usually advises."""
    causes = Counter(cause_of(run.findings[0]) for run in flawed if run.findings)
    key = f"twin for {causes.most_common(1)[0][0]}" if causes else "twin"
    return key if key in job else "twin"


def gain_verdict(measured_s: List[float], predicted_s: List[float]) -> Verdict:
    if not measured_s:
        return Verdict(0, [])
    if not predicted_s:
        return Verdict(1, ["no finding with the true cause has a gain"])
    error = 100 * (statistics.median(predicted_s) / statistics.median(measured_s) - 1)
    return Verdict(1, [f"off by {error:+.0f}%"] if abs(error) > GAIN_PERCENT else [])


def score(mpiprof: Path, folder: Path, job: Job) -> Score:
    flawed, busy = (read_runs(mpiprof, folder, job, form) for form in ("flawed", "busy"))
    twins = {key: read_runs(mpiprof, folder, job, key) for key in twins_of(job)}
    all_twins = [run for runs in twins.values() for run in runs]
    measured_s = [] if "limit_s" in job or "dies" in job else [
        run.wall_s - twin.wall_s for run, twin in zip(flawed, twins.get(twin_for(job, flawed), []))]
    true = [[each for each in run.findings if not contradicts(job, each)] for run in flawed]
    predicted_s = [found[0]["gain_s"] for found in true if found and found[0].get("gain_s")]
    return Score(
        first=verdict([miss_of_first(job, run) for run in flawed]),
        no_false=verdict([
            listed(run, [each for each in run.findings
                         if contradicts(job, each) and not remains(job, run, each)])
            for run in flawed]),
        gain=gain_verdict(measured_s, predicted_s),
        twin=verdict([listed(run, large_findings(run)) for run in all_twins]),
        twin_but_remains=verdict([
            listed(run, [each for each in large_findings(run) if not remains(job, run, each)])
            for run in all_twins]),
        busy=verdict([None if run.findings and run.findings[0]["kind"] == "busy_host"
                      else miss_of_first(job, run) for run in busy]),
        measured_s=measured_s, predicted_s=predicted_s)
