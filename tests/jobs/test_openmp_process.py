"""The ways into a process, and the ways in which it and its threads begin and end."""

import re
import shutil
import subprocess
import sys

import pytest

from harness import OPEN_MPI, only, output_of
from openmp import near, on_libgomp, on_libomp


def check_minimal(omp, *command, **variables):
    run = omp.finish("minimal.c", omp.job.run(*command, **omp.variables, **variables))
    assert run.printed == {"threads": 2}
    region = run.construct("parallel", "region")
    assert (region["count"], len(region["threads"])) == (1, 2)
    assert run.outcome.stderr.count("the report is in") == 1
    assert omp.job.files() == ["profile.json", "profile.txt"]
    assert omp.job.state_files() == []


@pytest.mark.parametrize("libraries", [["mpiprof"], ["ompprof"], ["mpiprof", "ompprof"],
                                       ["ompprof", "mpiprof"]], ids="+".join)
def test_preloading(omp, libraries):
    check_minimal(omp, omp.program("minimal.c"),
                  LD_PRELOAD=":".join(f"{omp.job.lib}/lib{name}.so" for name in libraries))


def relinked(omp, name, *flags):
    lib = omp.job.lib
    return omp.program(name, f"-L{lib}", f"-Wl,-rpath,{lib}", "-lmpiprof", *flags)


def test_relinking(omp):
    check_minimal(omp, relinked(omp, "minimal.c"))


@on_libgomp
def test_relinking_shows_the_constructs_inside_a_region(omp):
    run = omp.finish("only_a_barrier.c", omp.job.run(relinked(omp, "only_a_barrier.c")))
    assert run.construct("barrier", "barrier")["count"] == 2


@on_libgomp
@pytest.mark.parametrize("program, case, printed", [
    ("constructs.c", "every_kind", ["total", "276", "wide", "12"]), ("only_a_barrier.c", "", [])])
def test_a_relinked_program_with_a_static_libgomp_still_runs(omp, program, case, printed):
    outcome = omp.job.run(relinked(omp, program, "-l:libgomp.a"), case)
    assert (outcome.stdout.split(), outcome.stderr) == (printed, "")


@on_libgomp
@pytest.mark.skipif(not shutil.which("ld.gold"), reason="there is no gold linker")
def test_relinking_with_gold_which_drops_libgomp(omp):
    check_minimal(omp, relinked(omp, "minimal.c", "-fuse-ld=gold"))


@on_libgomp
def test_every_stand_in_has_the_version_that_libgomp_gives_it(omp):
    def symbols(library):
        return set(output_of("nm", "-D", "--defined-only", "-j", library).split())

    libgomp = output_of("gcc", "-print-file-name=libgomp.so.1").strip()
    current = dict(name.split("@@") for name in symbols(libgomp) if "@@" in name)
    for ours in map(symbols, [omp.job.libompprof, omp.job.libmpiprof]):
        hidden = {name.partition("@")[0] for name in ours if "@" in name} & current.keys()
        assert "GOMP_barrier" in hidden
        assert {f"{name}@{current[name]}" for name in hidden} <= ours


@on_libgomp
def test_a_library_that_was_linked_to_no_runtime(omp):
    """Its calls ask for no version."""
    library = omp.build("openmp/extension.c", "gcc", "-fopenmp", "-shared", "-fPIC", "-nostdlib")
    run = omp.finish("extension.c", omp.job.run(
        omp.program("minimal.c", "-Wl,--no-as-needed", library), LD_PRELOAD=omp.job.libompprof))
    assert run.construct("critical", "extension_critical")["count"] == 3


def test_mpiprof_run(omp):
    check_minimal(omp, omp.job.mpiprof, "run", "--", omp.program("minimal.c"))


@on_libomp
def test_naming_the_tool(omp):
    check_minimal(omp, omp.program("minimal.c"), OMP_TOOL_LIBRARIES=omp.job.libompprof)


def test_a_shell_that_inherits_the_preload_does_nothing(job):
    outcome = job.run("sh", "-c", "echo hello", LD_PRELOAD=job.libompprof)
    assert (outcome.stdout, outcome.stderr, job.files()) == ("hello\n", "", [])
    assert not job.state_dir.exists()


@on_libomp
def test_another_tool_is_not_hidden_in_silence(omp):
    outcome = omp.job.preloaded(omp.program("minimal.c"), **omp.variables,
                                OMP_TOOL_LIBRARIES=f"/opt/libother.so:{omp.job.libompprof}")
    (warning,) = outcome.warnings
    assert "/opt/libother.so" in warning and "will not run" in warning


@pytest.mark.parametrize("omp", ["libomp"], indirect=True)
@pytest.mark.parametrize("way", ["run", "preload", "OMP_TOOL_LIBRARIES"])
def test_thread_sanitizer_keeps_archer_and_so_sees_no_false_race(omp, way):
    program = omp.program("lives.c", "-fsanitize=thread")
    variables = {**omp.variables, "TSAN_OPTIONS": "ignore_noninstrumented_modules=1"}
    command = ["setarch", "--addr-no-randomize", program, "no_race"]
    assert "data race" in omp.job.run(*command, **variables, OMP_TOOL="disabled", status=66).stderr
    if way == "run":
        command[:0] = [omp.job.mpiprof, "run"]
    else:
        variables["LD_PRELOAD" if way == "preload" else way] = omp.job.libompprof
    outcome = omp.job.run(*command, **variables)
    assert outcome.stdout == "entries 2\n" and "ThreadSanitizer: " not in outcome.stderr
    assert "Archer" in only(omp.job.report()["sources"], name="openmp",
                            status="unavailable")["reason"]
    assert "deadlock" in only(omp.job.report()["sources"], name="samples")["reason"]


def test_mutexes_after_the_thread_that_started_the_runtime_has_exited(omp):
    run = omp.run("lives.c", "starter_exits")
    critical = run.construct("critical", "counted_entry")
    assert critical["count"] == run.printed["entries"] == 4
    source = only(run.report["sources"], name="openmp")
    if source["status"] == "truncated":
        assert "started libomp has exited" in source["reason"] and critical["estimated"]
    else:
        assert critical["time_s"] >= 4 * 0.01


@on_libomp
def test_gcc_code_on_libomp_counts_once(omp):
    libomp = subprocess.check_output(["clang", "-print-file-name=libomp.so.5"], text=True).strip()
    run = omp.run("constructs.c", "every_kind", compiler="gcc", flags=[libomp])
    assert only(run.openmp["constructs"], kind="parallel")["count"] == 4
    assert only(run.openmp["constructs"], kind="critical")["count"] == 12
    assert "libgomp" not in omp.job.full_text()


@on_libgomp
def test_code_from_an_old_gcc(omp):
    run = omp.run("old_abi.c")
    assert run.printed["sum"] == sum(range(100))
    assert [(row["kind"], row["count"]) for row in run.openmp["nesting"]] == [
        ("parallel", 1), ("loop", 2)]


def load_privately(omp, *libraries, unload=False):
    script = ("import _ctypes, ctypes, sys\n"
              "for path in sys.argv[1:]:\n"
              "    library = ctypes.CDLL(path)\n"
              "    print('sum', library.sum_of_thread_numbers())\n"
              f"    if {unload}: _ctypes.dlclose(library._handle)\n"
              "    print('mapped', int(path in open('/proc/self/maps').read()))")
    return omp.finish("extension.c",
                      omp.job.preloaded(sys.executable, "-c", script, *libraries, **omp.variables))


def test_a_runtime_that_is_loaded_privately(omp):
    run = load_privately(omp, omp.program("extension.c", "-shared", "-fPIC"))
    assert run.printed["sum"] == 3
    assert run.construct("parallel", "extension_region")["count"] == 2
    assert run.construct("critical", "extension_critical")["count"] == 6


def test_a_constructor_may_wait_for_threads_that_use_openmp(omp):
    run = load_privately(omp, omp.program("loaded_threads.c", "-shared", "-fPIC", "-pthread"))
    assert run.printed["sum"] == 6
    assert only(run.openmp["constructs"], kind="parallel")["count"] == 2


@on_libgomp
@pytest.mark.parametrize("unload", [False, True])
def test_each_library_keeps_its_own_copy_of_libgomp(omp, tmp_path, unload):
    """As in Python's wheels, the copy has another name. A library can take an unloaded one's
    addresses."""
    first = omp.program("extension.c", "-shared", "-fPIC")
    libgomp = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True).strip()
    for original, name in [(libgomp, "libgom2.so.1"), (first, "second.so")]:
        copy = shutil.copyfile(original, tmp_path / name)
        copy.write_bytes(copy.read_bytes().replace(b"libgomp.so.1\0", b"libgom2.so.1\0"))
    omp.variables["LD_LIBRARY_PATH"] = tmp_path
    run = load_privately(omp, first, tmp_path / "second.so", unload=unload)
    assert run.printed == {"sum": 3 + 3, "mapped": 0 if unload else 2}
    assert only(run.report["sources"], name="openmp")["status"] == "truncated"


def test_a_program_without_openmp_needs_no_note_on_it(job, build):
    report = job.profile(*OPEN_MPI.launch(1), build("openmp/no_openmp.c", OPEN_MPI))
    assert only(report["sources"], name="openmp")["status"] == "unavailable"
    assert report["openmp"]["program"] is None
    assert not re.search("openmp unavailable|OpenMP overheads", job.full_text())


def test_serial_code_before_the_first_region_is_part_of_the_run(omp):
    run = omp.run("flaws.c", "serial_start")
    assert run.report["job"]["wall_s"] > run.printed["serial"]
    assert run.openmp["program"]["limited_parallelism_s"] >= 2 * run.printed["serial"]


@on_libomp
def test_a_named_tool_counts_the_serial_start_too(omp):
    run = omp.run("flaws.c", "serial_start", LD_PRELOAD=None, OMP_TOOL_LIBRARIES=omp.job.libompprof)
    assert run.printed["serial"] - 0.01 < run.report["job"]["wall_s"] < run.outcome.elapsed_s + 0.01


def test_several_application_threads_start_regions(omp):
    run = omp.run("lives.c", "application_threads")
    region = run.row("regions", "own_region")
    assert region["count"] == 15
    assert region["work_s"] == near(run.printed["work"])
    assert region["thread_time_s"] == pytest.approx(2 * region["elapsed_s"], rel=1e-3)
    assert run.openmp["program"]["parallel_share"] < 0.9


@pytest.mark.parametrize("case", ["first_thread_exits", "worker_exits"])
def test_exit_inside_a_region(omp, case):
    run = omp.run("lives.c", case, status=7)
    assert run.construct("barrier", "abandoned_barrier")["wait_s"] == near(run.printed["wait"])
    assert run.row("regions", "abandoned_region")["thread_time_s"] >= 2 * 0.2
    assert run.openmp["program"]["imbalance_s"] == near(run.printed["wait"])


def test_a_wait_for_a_lock_that_never_ends_is_no_work(omp):
    run = omp.run("lives.c", "exit_with_a_lock_held", status=7)
    assert run.construct("lock", "abandoned_lock")["wait_s"] == near(run.printed["wait"])
    assert run.openmp["program"]["synchronisation_s"] == near(run.printed["wait"])


def test_exit_while_other_threads_are_busy(omp):
    run = omp.run("lives.c", "exit_amid_events", status=7)
    threads = run.construct("parallel", "busy_region")["threads"]
    assert [thread["time_s"] >= 0.1 for thread in threads] == [True] * 3


def test_what_follows_a_hard_pause_is_counted_or_said_to_be_missing(omp):
    run = omp.run("lives.c", "hard_pause")
    assert (run.construct("parallel", "paused_region")["count"],
            only(run.report["sources"], name="openmp")["status"]) in [(2, "measured"),
                                                                      (1, "truncated")]


def test_a_forked_child_adds_nothing(omp):
    run = omp.run("lives.c", "forks")
    assert run.printed["child"] == 5
    assert run.construct("parallel", "forking_region")["count"] == 3
    assert run.outcome.stderr.count("the report is in") == 1


def test_a_hybrid_job(omp):
    """MPI inside a region counts once, and OpenMP outside MPI's life enters no share."""
    program = omp.build("openmp/hybrid.c", OPEN_MPI, "-fopenmp", env={"OMPI_CC": omp.compiler})
    outcome = omp.job.preloaded(*OPEN_MPI.launch(2), "--bind-to", "none", program, **omp.variables)
    run = omp.finish("hybrid.c", outcome)
    assert run.printed["threads"] == 2 * 3
    assert outcome.stderr.count("the report is in") == 1

    region = run.row("regions", "hybrid_region")
    assert run.openmp["regions"] == [region]
    assert region["mpi_s"] == near(run.printed["mpi"])
    assert region["work_s"] == near(run.printed["work"])
    assert region["imbalance_s"] == near(run.printed["work"] + run.printed["mpi"])
    assert run.total("mpi_s") == near(run.printed["mpi"])
    assert run.total("openmp_wait_s") == near(region["imbalance_s"])
    assert run.total("idle_s") == near(run.printed["serial"], 0.05)

    early = run.construct("parallel", "before_init")
    assert early["count"] == 2
    assert early["before_init_s"] == early["time_s"] >= 2 * 2 * 0.15
    assert sum(row["kind"] == "parallel" for row in run.openmp["constructs"]) == 2
