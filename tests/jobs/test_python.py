"""Python's functions and lines, held to the interpreter's own, py-spy and the scripts' clocks."""

import json
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import MPICH, OPEN_MPI, PROGRAMS, SOURCE_ROOT, Mpi, line_of, only, output_of

SCRIPTS = PROGRAMS / "python"
CONDA = SOURCE_ROOT / "build/pythons"
DEBIAN = "debian"
VERSIONS = [DEBIAN, "3.10", pytest.param("3.11", marks=pytest.mark.wide), "3.12", "3.13", "3.14"]
WITH_MPI4PY = [DEBIAN, *(pytest.param(version, marks=pytest.mark.wide)
                         for version in ("3.10", "3.12", "3.13", "3.14"))]


@dataclass
class Python:
    command: Path
    mpi: Mpi

    def ask(self, expression):
        return output_of(self.command, "-Sc", f"import sysconfig as s; print({expression})").strip()

    def file(self, folder, name):
        path = Path(self.ask(f"s.get_config_var('{folder}') + '/' + {name}"))
        if not path.exists():
            pytest.skip(f"{path} is not installed")
        return path

    @property
    def library(self):
        return self.file("LIBDIR", "'libpython' + s.get_python_version() + '.so.1.0'")


def installed(name, file):
    if not (CONDA / name / file).exists():
        pytest.skip(f"there is no {name}/{file}: run tests/get-pythons build/pythons --wide")
    return CONDA / name / file


def find_python(version, with_mpi4py=False):
    if version == DEBIAN:
        return Python(Path("/usr/bin/python3"), OPEN_MPI)
    if with_mpi4py:
        installed(version, f"lib/python{version}/site-packages/mpi4py")
    return Python(installed(version, "bin/python3"),
                  Mpi(MPICH.name, str(CONDA / version / "bin/{}")))


def run(job, *command, **options):
    return job.run(job.mpiprof, "run", "--", *command, PYTHONDONTWRITEBYTECODE=1, **options)


def run_ranks(job, version, script, *arguments, **options):
    python = find_python(version, with_mpi4py=True)
    return run(job, *python.mpi.launch(2), python.command, SCRIPTS / script, *arguments, **options)


def place(script, marker):
    return {"file": str(SCRIPTS / script), "line": line_of(f"python/{script}", marker)}


def stacks_of(job, table="samples"):
    """The seconds of a saved table by stack. That is (function, file, line), from the outermost."""
    saved = json.loads(job.text("profile.json"))
    places = {(row["module"], row["offset"]): (row["function"], row["file"], row["line"])
              for row in saved["locations"]}
    frames = {row["stack"]: row for row in saved["stacks"]}
    seconds = Counter()
    for row in saved[table]:
        stack, frame = (), frames.get(row["stack"])
        while frame:
            stack = (places.get((frame["module"], frame["offset"]), (None,) * 3), *stack)
            frame = frames.get(frame["caller"])
        seconds[stack] += row["time_ns"] / 1e9
    return seconds


def in_python(stack):
    return tuple(frame for frame in stack if frame[1] and frame[1].endswith((".py", ">")))


def seconds_under(stacks, callers):
    return sum(seconds for stack, seconds in stacks.items()
               if in_python(stack)[:len(callers)] == callers)


def in_interpreter(report):
    return [row for row in report["samples"]["functions"]
            if re.fullmatch(r"(lib)?python[\d.t]*(so.*)?", Path(row["module"] or "").name)]


@pytest.mark.parametrize("version", VERSIONS)
def test_the_offsets_are_those_of_the_headers(job, build, version):
    python = find_python(version)
    headers = python.file("INCLUDEPY", "'Python.h'").parent
    checker = build("python/layout.c", "gcc", "-O0", "-w", f"-I{headers}")
    assert job.run(checker, python.library).stdout == \
        f"checked {python.ask('s.get_python_version()')}\n"


@pytest.mark.parametrize("version", VERSIONS)
def test_stacks_are_the_interpreters_own_with_their_times(job, build, version):
    relay = build("python/relay.c", "gcc", "-shared", "-fPIC", name="librelay.so")
    shutil.copy(SCRIPTS / "shapes.py", job.folder)
    outcome = run(job, find_python(version).command, "-S", "./shapes.py", 0.06, relay,
                  MPIPROF_SAMPLE_RATE=1000)
    truth = json.loads(outcome.stdout)
    samples, sleeps = stacks_of(job), stacks_of(job, "sleeps")
    script = str(job.folder / "shapes.py")
    in_profiler_s = only(job.report()["samples"]["states"], state="profiler")["self_s"]
    assert len(truth) == 14
    for name, known in truth.items():
        callers = tuple(map(tuple, known["stack"]))
        if known["cpu_s"] is None:
            line = ("nap", script, line_of("python/shapes.py", "nap"))
            assert seconds_under(sleeps, (*callers, line)) > 0.1, name
        else:
            line = ("work", script, line_of("python/shapes.py", "work"))
            # The thread's clock also counts the profiler's time, and any stall that falls in it.
            lacking_s = known["cpu_s"] - seconds_under(samples, (*callers, line))
            assert -0.03 <= lacking_s <= 0.03 + in_profiler_s, name

    # Only the native frame that is not the interpreter's lies between Python's.
    called_back = max((stack for stack in samples if "relay" in (frame[0] for frame in stack)),
                      key=samples.get)
    assert [frame[0].rpartition(".")[2] for frame in called_back] == \
        ["<module>", "main", "relay", "<lambda>", "work"]
    assert called_back[2][2] == line_of("python/relay.c", "relay")
    report = job.report()
    assert only(report["sources"], name="python")["status"] == "measured"
    hottest = report["samples"]["lines"][0]
    assert (hottest["function"], hottest["file"], hottest["line"]) == \
        ("work", script, line_of("python/shapes.py", "work"))


@pytest.mark.parametrize("version", VERSIONS)
def test_frames_and_code_in_flux_harm_nothing_and_mislead_nowhere(job, version):
    most_files = 512
    count = most_files + 50 if version == DEBIAN else 100
    outcome = run(job, find_python(version).command, "-S", SCRIPTS / "churn.py", count,
                  MPIPROF_SAMPLE_RATE=10000)
    assert outcome.stdout == f"{count * (4498500 + 5050 + 1275 + 50 + 600)} 0\n"
    report = job.report()
    made = [row for row in (*report["samples"]["lines"], *report["io"]["sites"])
            if re.fullmatch(r"f\d+", row["function"] or "")]
    for row in made:
        number = int(row["function"][1:])
        assert (row["file"], row["line"]) == (f"<{number}>", 1 + number % 50)
    # Each function makes one call. Those past the limit share a place, and real files still fit.
    own = [row["calls"] for row in made if "calls" in row]
    shared = [row["calls"] for row in report["io"]["sites"]
              if row["function"] == "[other Python code]"]
    assert own == [1] * min(count, most_files) and sum(own + shared) == count
    assert only(report["io"]["sites"], **place("churn.py", "late"))["calls"] == 1
    assert only(report["sources"], name="python")["status"] == \
        ("truncated" if shared else "measured")
    # No frame of the interpreter's is left, and little but its start has no Python frames.
    outside = {row["function"]: row["samples"] for row in in_interpreter(report)}
    assert set(outside) <= {"[Python interpreter]", "[Python shutdown]"}
    assert outside.get("[Python interpreter]", 0) < \
        0.2 * sum(row["samples"] for row in report["samples"]["functions"])


def test_remembered_stacks_of_sleeps_tell_the_callers_apart(job):
    outcome = run(job, find_python(DEBIAN).command, "-S", SCRIPTS / "naps.py")
    slept = stacks_of(job, "sleeps")
    by_caller = [sum(seconds for stack, seconds in slept.items()
                     if stack and stack[0][2] == place("naps.py", marker)["line"])
                 for marker in ("short", "long")]
    own = [float(word) for word in outcome.stdout.split()]
    assert by_caller[0] / sum(by_caller) == pytest.approx(own[0] / sum(own), abs=0.1)


@pytest.mark.parametrize("version", WITH_MPI4PY)
def test_mpi_and_io_sites_are_the_scripts_lines(job, version):
    assert run_ranks(job, version, "calls.py").warnings == []
    report = job.report()

    def at(marker, source="mpi"):
        return {row["name"].replace("MPI_", "").replace("64", ""): row
                for row in report[source]["sites"]
                if place("calls.py", marker).items() <= row.items()}

    for marker, calls in {
            "init": {"Init_thread": 2}, "irecv": {"Irecv": 6000}, "first_send": {"Send": 6000},
            "second_send": {"Send": 6000}, "wait": {"Wait": 6000}, "recv": {"Recv": 6000},
            "thread_barrier": {"Barrier": 14}, "pickled_send": {"Send": 5},
            "layered_send": {"Send": 10},
            "pickled_recv": {"Mprobe": 5, "Mrecv": 5}}.items():
        assert {name: at(marker)[name]["calls"] for name in calls} == calls, marker
    assert (at("layered_recv").get("Mrecv") or at("layered_recv")["Recv"])["calls"] == 10
    assert only(report["mpi"]["sites"], name="MPI_Finalize")["function"] == "[Python shutdown]"
    assert at("irecv")["Irecv"]["bytes_received"] == 480000
    assert at("first_send")["Send"]["bytes_sent"] == 480000
    assert at("second_send")["Send"]["bytes_sent"] == 48000
    assert {(row["file"], row["line"]): row["calls"] for row in report["mpi"]["sites"]
            if row["file"] and row["file"].startswith("<made")} == \
        {(f"<made {number // 4}>", 1 + number % 4): 2 * (number + 1) for number in range(40)}
    assert at("wait")["Wait"]["function"] == "exchange"
    assert any(place("calls.py", "dup").items() <= row.items()
               for row in report["mpi"]["communicators"])

    def written(marker):
        return sum(row["bytes_written"] for row in at(marker, "io").values())

    def size(*names):
        return sum((job.folder / name).stat().st_size for name in names)

    assert at("print", "io")["write"]["calls"] == 8
    assert (written("print"), written("write")) == (56, 2000000)
    assert written("save") == size("array0.npy", "array1.npy")
    assert written("log") == size("log0", "log1")
    assert at("open", "io")["open"]["calls"] == at("thread_open", "io")["open"]["calls"] == 2
    # An import of many modules has one site for each function, at its own line.
    assert at("import", "io")["read"]["calls"] > 20
    assert {row["file"] for row in report["io"]["sites"]
            if row["calls"] > row["calls_before_init"] and row["name"] != "close"} == \
        {str(SCRIPTS / "calls.py")}
    assert "0x" not in "".join(re.findall(r".*shutdown].*", job.full_text()))


@pytest.mark.parametrize("version", WITH_MPI4PY)
@pytest.mark.parametrize("mode, function, steps", [("py", "apply_boundary", 20),
                                                   ("np", "rank_cells", 45)])
def test_the_slow_line_is_on_the_first_screen(job, version, mode, function, steps):
    run_ranks(job, version, "slow.py", mode, steps)
    slow, waiting = place("slow.py", mode), place("slow.py", "allreduce")
    finding = only(job.report()["findings"], kind="collective_imbalance", **waiting)
    assert {**slow, "rank": 1, "function": function}.items() <= finding["cause"].items()
    first_screen = " ".join(" ".join(job.text().splitlines()[:50]).split())
    assert f"{function} (slow.py:{slow['line']})" in first_screen
    assert "_PyEval" not in job.full_text() and "unnamed code" not in first_screen

    annotated = job.run(job.mpiprof, "annotate", "profile")
    assert annotated.stderr == "" and "changed" not in annotated.stdout
    assert re.search(rf"\d%.* {slow['line']} .*@{mode}", annotated.stdout)
    folded = job.run(job.mpiprof, "report", "profile", "--format", "folded").stdout
    assert re.search(rf"^<module>( \(python/slow.py\))?;{function}\b", folded, re.MULTILINE)
    callgrind = job.run(job.mpiprof, "report", "profile", "--format", "callgrind").stdout
    assert slow["file"] in callgrind and function in callgrind


@pytest.mark.parametrize("version", WITH_MPI4PY)
def test_a_loop_that_polls_waits_at_its_line(job, version):
    polled_s = float(run_ranks(job, version, "polls.py", 0.4).stdout)
    report = job.report()
    site = only(report["mpi"]["sites"], name="MPI_Test")
    assert place("polls.py", "poll").items() <= site.items()
    assert only(report["ranks"], rank=0)["mpi_s"] > 0.8 * polled_s
    assert only(report["blocked"]["sites"], **place("polls.py", "sleep"))["time_s"] > 0.3


def test_a_killed_jobs_state_has_the_lines(job):
    run_ranks(job, DEBIAN, "dies.py", status=None)
    report = job.report()
    assert report["job"]["end"] == "incomplete"
    waiting, killed = (only(report["ranks"], rank=rank) for rank in (0, 1))
    assert place("dies.py", "recv").items() <= waiting["last_call"].items()
    assert [frame["function"] for frame in killed["stack"]][-1] == "<module>"
    assert f"(dies.py:{line_of('python/dies.py', 'last')})" in job.text()
    assert only(report["samples"]["lines"], **place("dies.py", "work"))["self_s"] > 0.2


@pytest.mark.parametrize("way", ["shared", "loaded",
                                 pytest.param("static", marks=pytest.mark.wide)])
@pytest.mark.parametrize("version", [DEBIAN, pytest.param("3.14", marks=pytest.mark.wide)])
def test_an_embedded_interpreter(job, build, version, way):
    python = find_python(version)
    library = python.library
    flags = ["-DLOADED"] if way == "loaded" else [library, f"-Wl,-rpath,{library.parent}"]
    if way == "static":
        flags = [python.file("LIBPL", "s.get_config_var('LIBRARY')"), "-no-pie", "-rdynamic", "-lm",
                 "-lz", "-lexpat"]
    run(job, build("python/embeds.c", "gcc", *flags), library, PYTHONNOUSERSITE=1,
        PYTHONHOME=python.ask("s.get_config_var('prefix')"))
    stacks = stacks_of(job)
    stack = max((stack for stack in stacks if in_python(stack)), key=stacks.get)
    assert stack[0][::2] == ("main", line_of("python/embeds.c", "run"))
    script = (("<module>", "<string>", 6), ("embedded", "<string>", 4))
    # An interpreter that is part of the program cannot be told from it.
    assert (in_python(stack) if way == "static" else stack[1:]) == script
    assert seconds_under(stacks, script) > 0.1
    sites = job.report()["io"]["sites"]
    assert only(sites, file="<string>", line=7, operation="open")["calls"] == 1


def assert_one_note(job, what):
    report = job.report()
    source = only(report["sources"], name="python")
    assert source["status"] == "unavailable" and f"this is {what}," in source["reason"]
    assert " ".join(job.text().split()).count("only native frames") == 1
    assert not any(map(in_python, stacks_of(job)))
    return report


@pytest.mark.parametrize("what, flags", [
    ("a Python older than 3.10", []),
    ("a Python newer than 3.14", ["-DVERSION=0x030f00f0"]),
    ("an alpha or beta release of Python", ["-DVERSION=0x030e00b1"]),
    ("an unknown build of Python", ["-DVERSION=0x030d00f0"]),
    ("a debug build of Python", ["-DVERSION=0x030c00f0", "-DALSO=_Py_NegativeRefcount"]),
    ("a free-threaded build of Python", ["-DVERSION=0x030e00f0", "-DALSO=_Py_DecRefShared"]),
    ("PyPy", ["-DALSO=PyPyGILState_Ensure"])])
def test_an_unknown_interpreter_is_never_called(job, build, what, flags):
    run(job, build("python/impostor.c", "gcc", "-rdynamic", *flags))
    assert assert_one_note(job, what)["samples"]["functions"][0]["function"] == "main"


@pytest.mark.wide
@pytest.mark.parametrize("version, what", [("3.9", "a Python older than 3.10"),
                                           ("3.14t", "a free-threaded build of Python")])
def test_a_real_one_gets_native_frames(job, version, what):
    run(job, find_python(version).command, "-c", "sum(i for i in range(10 ** 7))")
    functions = in_interpreter(assert_one_note(job, what))
    assert "_PyEval_EvalFrameDefault" in [row["function"] for row in functions]


@pytest.mark.wide
@pytest.mark.parametrize("version", VERSIONS)
def test_shares_agree_with_py_spy(job, version):
    command = [find_python(version).command, "-S", SCRIPTS / "mixed.py"]
    job.run(installed("py-spy", "bin/py-spy"), "record", "--format=raw", "--rate=250",
            "--nonblocking", "--output=spy", "--", *command, status=None)
    theirs = Counter()
    for function, line, count in re.findall(r"(\w+) \(mixed.py:(\d+)\) (\d+)$", job.text("spy"),
                                            re.MULTILINE):
        theirs[function, int(line)] += int(count)
    clock = json.loads(run(job, *command).stdout)
    ours = Counter()
    for stack, seconds in stacks_of(job).items():
        for function, _, line in in_python(stack)[-1:]:
            if function in clock:
                ours[function, line] += seconds
    assert sum(theirs.values()) > 500
    for line in {*ours, *theirs}:
        assert ours[line] / sum(ours.values()) == \
            pytest.approx(theirs[line] / sum(theirs.values()), abs=0.06), line
    for function, seconds in clock.items():
        assert sum(ours[line] for line in ours if line[0] == function) == \
            pytest.approx(seconds, rel=0.15), function


@pytest.mark.parametrize("form", ["objects", "buffers"])
def test_pickling_is_found_only_where_objects_are_passed(job, form):
    run_ranks(job, DEBIAN, "pickles.py", form)
    lines = [each["line"] for each in job.report()["findings"] if each["kind"] == "pickling"]
    assert lines == ([line_of("python/pickles.py", "objects")] if form == "objects" else [])
