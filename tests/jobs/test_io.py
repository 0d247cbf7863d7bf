"""POSIX and stdio calls on files, against strace, the files' sizes and the programs' own counts."""

import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from harness import OPEN_MPI, PROGRAMS, Job, line_of, only
from user_api import linked_with

FIGURES = ("opens", "reads", "writes", "syncs", "bytes_read", "bytes_written")
TRACED = ("openat,creat,read,pread64,readv,preadv,preadv2,write,pwrite64,writev,pwritev,pwritev2,"
          "sendfile,copy_file_range,fsync,fdatasync,sync_file_range")
HABITS, RANKS, TEAM = "io/habits.c", "io/ranks.c", "io/team.c"


def files_of(report, job):
    """By their names within the job's folder."""
    return {file["path"] and file["path"].replace(f"{job.folder.resolve()}/", ""): file
            for file in report["io"]["files"]}


def figures(file, names=FIGURES):
    return {name: file[name] for name in names if file[name]}


def site_at(report, source, marker, name):
    return only(report["io"]["sites"], name=name, line=line_of(source, marker))


def run_traced(job, *command, output=None, **variables):
    """Returns the outcome, and strace's figures for each file in the job's folder."""
    if output:
        command = ("sh", "-c", f'exec "$@" >{output}', "sh", *command)
    outcome = job.run("strace", "--seccomp-bpf", "-ff", "-y", "-s0", "-e", f"trace={TRACED}", "-o",
                      job.folder.parent / "trace", *command, **variables)
    seen = defaultdict(Counter)
    lines = "".join(trace.read_text() for trace in job.folder.parent.glob("trace.*"))
    successes = re.findall(r"(?m)^(\w+)\((.*)\) += (\d+)(<.*>)?$", lines)
    for call, arguments, result, opened in successes:
        paths = re.findall(r"\d<([^>]*)>", arguments)
        uses = ([(opened[1:-1], "opens")] if opened
                else zip(paths, ["writes", "reads"]) if call == "sendfile"
                else zip(paths, ["reads", "writes"]) if call == "copy_file_range"
                else [(paths[0], re.search("read|write|sync", call)[0] + "s")])
        for path, kind in uses:
            file = seen[path.replace(f"{job.folder.resolve()}/", "")]
            file[kind] += 1
            if kind in ("reads", "writes"):
                file["bytes_read" if kind == "reads" else "bytes_written"] += int(result)
    for name in re.findall(r'(?m)^openat\(AT_FDCWD[^,]*, "(.*)".* = -1 ', lines):
        seen[name]["opens"] += 1
    return outcome, {name: dict(+file) for name, file in seen.items()}


def assert_sums_agree(report):
    """By file, by site and by thread."""
    io = report["io"]
    for name in ("bytes_read", "bytes_written"):
        assert sum(file[name] for file in io["files"]) == io[name]
        assert sum(site[name] for site in io["sites"]) == io[name]
    for time_s in (sum(site["time_s"] for site in io["sites"]),
                   sum(thread["io_s"] for thread in report["threads"])):
        assert time_s == pytest.approx(io["time_s"], rel=1e-3, abs=1e-5)


@pytest.mark.parametrize("flags", [["-O0"], ["-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"]],
                         ids=["plain", "fortified"])
def test_every_call_counts_once_at_its_line(job, build, flags):
    program = build("io/every_call.c", "gcc", "-fno-optimize-sibling-calls", *flags)
    outcome, traced = run_traced(job, job.mpiprof, "run", "--", program)
    told = [line.split() for line in outcome.stdout.splitlines()]
    last_line = max(int(line) for _, line, _, _ in told)
    report = job.report()
    counted = [tuple(site[key] for key in ("name", "line", "calls", "bytes_read", "bytes_written"))
               for site in report["io"]["sites"] if site["line"] <= last_line]
    assert sorted(counted) == sorted((name, int(line), 1, int(read), int(written))
                                     for name, line, read, written in told)
    files = files_of(report, job)
    (temporary,) = [name for name in files if str(name).startswith("temporary-")]
    for name in ("posix", "copy", temporary):
        assert figures(files[name]) == traced[name]
    size = (job.folder / "inlined").stat().st_size
    assert (files["inlined"]["bytes_read"], files["inlined"]["bytes_written"]) == (size, size)
    assert only(report["io"]["sites"], name="pread")["sizes"] == [{"least_bytes": 32, "calls": 1}]
    assert_sums_agree(report)


def profile_beside_strace(job, *command):
    """Of a program whose files are named data-*. Its standard output goes to a file too."""
    _, traced = run_traced(job, job.mpiprof, "run", "--", *command, output="output")
    report = job.report()
    files = files_of(report, job)
    names = [name for name in job.files() if name.startswith("data-")]
    assert names
    assert {name: figures(files[name]) for name in names} == {name: traced[name] for name in names}
    assert files.get("output", {"bytes_written": 0})["bytes_written"] == len(job.text("output"))
    assert_sums_agree(report)
    return report


def test_fortran_units_count_at_the_programs_lines(job, build):
    source = "io/units.f90"
    report = profile_beside_strace(job, build(source, "gfortran"))
    assert site_at(report, source, "formatted", "write")["calls"] > 10
    assert site_at(report, source, "unformatted", "write")["bytes_written"] >= 4 * 160_000
    assert site_at(report, source, "read", "read")["bytes_read"] >= 5 * 160_000


def test_cxx_streams_count_at_the_programs_lines(job, build):
    source = "io/streams.cc"
    report = profile_beside_strace(job, build(source, "g++"))
    assert site_at(report, source, "block", "writev")["bytes_written"] >= 100_000
    assert site_at(report, source, "read", "read")["bytes_read"] == len(job.text("data-stream"))
    assert site_at(report, source, "print", "fwrite")["bytes_written"] >= len("1500.5")


def test_python(job):
    profile_beside_strace(job, sys.executable, "-S", PROGRAMS / "io/script.py")


def test_hdf5(job, build):
    report = profile_beside_strace(job, build("io/hdf5_table.c", "gcc", "-lhdf5_serial"))
    assert any("libhdf5" in site["module"] for site in report["io"]["sites"])


def test_lammps_dumps(job):
    script = Path("/usr/share/lammps/examples/melt/in.melt").read_text()
    (job.folder / "in.melt").write_text(re.sub(
        r"(?m)^run.*", "dump 1 all atom 5 dump\ndump 2 all atom 5 dump.%.bin\nrun 10", script))
    _, traced = run_traced(job, job.mpiprof, "run", "--", *OPEN_MPI.launch(2), "lmp", "-in",
                           "in.melt")
    files = files_of(job.report(), job)
    names = ("opens", "bytes_read", "bytes_written")
    for name in ("in.melt", "log.lammps", "dump", "dump.0.bin", "dump.1.bin"):
        assert figures(files[name], names) == {key: traced[name][key] for key in names
                                               if key in traced[name]}
    assert [files[f"dump.{rank}.bin"]["first_rank"] for rank in (0, 1)] == [0, 1]


@pytest.fixture(scope="module")
def habits(prefix, build, tmp_path_factory):
    job = Job(prefix, tmp_path_factory.mktemp("habits"))
    program = build(HABITS, "gcc", "-pthread", "-lrt", "-Wl,-z,now")
    outcome = job.run(job.mpiprof, "run", "--", program)
    assert outcome.warnings == []
    report = job.report()
    told = {name: int(count) for name, count in map(str.split, outcome.stdout.splitlines())}
    return report, files_of(report, job), told


def written(files, *names):
    return [(files[name]["writes"], files[name]["bytes_written"]) for name in names]


def test_failed_and_short_calls(habits):
    _, files, _ = habits
    assert figures(files["errno"]) == {"opens": 1, "reads": 1, "writes": 1, "bytes_read": 7,
                                       "bytes_written": 10}
    assert figures(files["missing"]) == {"opens": 1}


def test_what_is_no_file_is_not_counted(habits):
    report, files, _ = habits
    assert [name for name in files if name and (name.startswith("/") or name == "fifo")] == []
    assert "use_what_is_no_file" not in {site["function"] for site in report["io"]["sites"]}


def test_a_reused_descriptor_counts_for_its_new_file(habits):
    _, files, _ = habits
    ways = ("syscall", "fclose", "closefrom", "instruction", "dup2")
    assert written(files, "closed", *(f"after-{way}" for way in ways)) == [(0, 0)] + [(1, 1)] * 5
    assert written(files, "early") == [(1, 2)]


def test_children_leave_the_parents_counts_alone(habits):
    _, files, _ = habits
    assert written(files, "parent") == [(2, 2)] and "child" not in files


def test_a_call_that_is_left_ends_there(habits):
    report, files, _ = habits
    assert written(files, "left") == [(3, 2)]
    for marker, name in (("cancelled", "fsync"), ("jumped", "pwrite")):
        site = site_at(report, HABITS, marker, name)
        assert site["calls"] == 1 and 0 < site["time_s"] < 0.15
    assert_sums_agree(report)


def test_signal_handlers_and_small_stacks(habits):
    _, files, told = habits
    handled, rounds = told["handled"], told["rounds"]
    assert written(files, "handler", "interrupted", "interrupted-stream", "small-stack") \
        == [(handled, handled), (rounds, rounds), (50 * rounds, 50 * rounds), (2, 2)]
    assert files["opened-in-handler"]["opens"] == handled


def assert_team_is_counted(job, report):
    files = files_of(report, job)
    assert written(files, "thread-0", "thread-1") == [(10, 100)] * 2
    assert site_at(report, TEAM, "write", "write")["calls"] == 20
    assert site_at(report, TEAM, "input", "read")["bytes_read"] == 100
    assert only(report["sources"], name="io")["status"] == "measured"
    return files


def test_each_openmp_runtime_adds_no_files(omp):
    job = omp.job
    report = job.profile(omp.build(TEAM, omp.compiler, "-fopenmp"), **omp.variables)
    assert len(assert_team_is_counted(job, report)) == 3
    # The region's last call is a jump, so the runtime seems to have made it.
    assert only(report["io"]["sites"], name="close")["calls"] == 2
    one = json.loads(job.run(job.mpiprof, "report", "profile.json", "--thread", "1", "--format",
                             "json").stdout)
    assert list(files_of(one, job)) == ["thread-1"]


@pytest.mark.parametrize("order", ["tool mpi", "mpi tool", "mpi omp", "omp tool mpi"])
def test_other_libraries_in_the_preload(job, build, order):
    libraries = {"tool": build("io/other_tool.c", "gcc", "-shared", "-fPIC"),
                 "mpi": job.libmpiprof, "omp": job.libompprof}
    job.run(build(TEAM, "gcc", "-fopenmp"),
            LD_PRELOAD=":".join(str(libraries[name]) for name in order.split()))
    assert_team_is_counted(job, job.report())
    assert "tool" not in order or job.text("tool.log").startswith("w" * 20)


def test_relinked_and_with_a_sanitizer(job, build):
    job.run(build(TEAM, "gcc", "-fopenmp", *linked_with(job, "ompprof")))
    assert_team_is_counted(job, job.report())
    assert_team_is_counted(job, job.profile(build(TEAM, "gcc", "-fopenmp", "-fsanitize=address")))


def test_a_killed_job_keeps_its_counts(job, build):
    job.run(job.mpiprof, "run", "--", "sh", "-c", 'exec "$0" die >output',
            build(TEAM, "gcc", "-fopenmp"), status=None)
    report = job.report()
    assert report["job"]["end"] == "incomplete"
    assert written(assert_team_is_counted(job, report), "output") == [(1, len("2 threads\n"))]
    assert site_at(report, TEAM, "last", "pwrite")["time_s"] > 0.05
    assert_sums_agree(report)


def test_what_is_not_measured_is_not_zero(job, build):
    job.run(job.mpiprof, "run", "--io", "off", "--", build(TEAM, "gcc", "-fopenmp"))
    off = job.report()
    job.run(build(TEAM, "clang", "-fopenmp"), OMP_TOOL_LIBRARIES=job.libompprof)
    for report, status in ((off, "off"), (job.report(), "unavailable")):
        assert report["io"] is None and report["threads"][0]["io_s"] is None
        assert only(report["sources"], name="io")["status"] == status
    assert "cannot see calls on files" in " ".join(job.text().split())


def test_a_late_start_is_said(job, build):
    library = build(TEAM, "gcc", "-fopenmp", "-shared", "-fPIC", "-Dmain=run")
    job.preloaded(sys.executable, "-S", "-c", "import ctypes, sys; name = sys.argv[1].encode(); "
                  "ctypes.CDLL(name).run(1, (ctypes.c_char_p * 1)(name))", library)
    report = job.report()
    assert written(files_of(report, job), "thread-0", "thread-1") == [(10, 100)] * 2
    assert only(report["sources"], name="io")["status"] == "truncated"


def test_ranks_count_only_their_own_io(job, build, mpi):
    program = build(RANKS, mpi, *linked_with(job, "mpiprof-dummy"))
    report = job.profile(*mpi.launch(2), program)
    files = files_of(report, job)
    assert {name: (file["ranks"], file["writers"], file["shared"], file["bytes_written"])
            for name, file in files.items()} == {
        str(program): (2, 0, True, 0), "rank-0": (1, 1, False, 10), "rank-1": (1, 1, False, 10),
        "shared": (2, 2, True, 200), "opened-while-stopped": (2, 2, True, 6)}
    assert only(report["mpi"]["files"], path="by-mpi")["bytes_written"] == 1000
    early = site_at(report, RANKS, "input", "read")
    assert (early["calls_before_init"], early["bytes_read"], early["time_s"]) == (2, 2000, 0)
    assert early["before_init_s"] > 0
    assert 0 < only(report["regions"], name="output")["io_s"] < report["io"]["time_s"]
    assert_sums_agree(report)


@pytest.mark.alone
def test_planted_time_after_a_reset(job, build):
    program = build(RANKS, OPEN_MPI, *linked_with(job, "mpiprof-dummy"))
    outcome = job.preloaded(*OPEN_MPI.launch(1), program, "time")
    _, sync_s, print_s = map(float, outcome.stdout.split())
    report = job.report()
    assert list(files_of(report, job)) == ["rank-0"]
    assert sum(site_at(report, RANKS, "sync", name)["time_s"] for name in ("pwrite", "fsync")) \
        == pytest.approx(sync_s, rel=0.1)
    printing = site_at(report, RANKS, "print", "fprintf")
    thread = report["threads"][0]
    # The program's clock also runs while it has no core, and in the profiler's own code.
    other_s = thread["cpu_wait_s"] + (report["job"]["profiler_cost_s"] or 0)
    assert 0.9 * (print_s - other_s) <= printing["time_s"] <= 1.1 * print_s
    assert 0.9 * (sync_s + print_s - other_s) <= thread["io_s"] <= 1.1 * (sync_s + print_s)


def test_many_files_keep_exact_totals_in_bounded_room(job, build):
    count = 100_000
    job.run(job.mpiprof, "run", "--", build("io/many_files.c", "gcc"), count)
    files = files_of(job.report(), job)
    assert len(files) < 4096 + 512
    for folder in ("few/0/", "few/1/", "few/2/", "few/3/", "many/"):
        assert sum(file["opens"] for name, file in files.items() if name.startswith(folder)) \
            == (count / 2 if folder == "many/" else count / 8)
    assert files["few/0/"]["folder"] and written(files, "result") == [(1, 4)]
