"""However a program finds its functions, it gets what it would without the profiler, and its calls
are counted."""

import re
import shutil

import pytest

from harness import MPICH, OPEN_MPI, Mpi, by_name, exported_symbols, line_of, only, output_of
from ways_in import link_flags

SHARED = ("-shared", "-fPIC")
FOREIGN_USER = "tools/foreign_user.c"


def library_of(build, mpi):
    libraries = output_of("ldd", build("mpi/ring.c", mpi))
    return re.search(r"libmpi(ch|_abi)?\.so\S* => (\S+)", libraries)[2]


@pytest.mark.parametrize("place", ["default", "program", "library", "deep-library"])
def test_functions_that_are_looked_up_by_name(job, build, mpi, place):
    source = "attaching/looked_up.c"
    outcome = job.run(job.mpiprof, "run", "--", *mpi.launch(2), build(source, "gcc"),
                      library_of(build, mpi), place)
    assert outcome.stdout.count("undefined symbol: MPI_Comm_toint") == 2 and outcome.warnings == []
    report = job.report()
    assert by_name(report, "calls") == {"Init": 2, "Barrier": 2, "Finalize": 2}
    only(report["mpi"]["sites"], name="MPI_Barrier", line=line_of(source, "barrier"))


@pytest.mark.parametrize("now", [None, 1], ids=["lazy", "now"])
@pytest.mark.parametrize("source", ["mpi/ring.c", "mpi/bindings.F90"])
def test_a_library_that_is_opened_with_deepbind(job, build, mpi, source, now):
    flags = ["-DUSE_MPI", "-ffree-line-length-none"] if source.endswith("F90") else []
    library = build(source, mpi, *SHARED, "-Wl,-z,relro", *flags)
    command = [*mpi.launch(2), build("attaching/opener.c", "gcc"), library]
    calls = [by_name(job.profile(*command, NOW=now, DEEPBIND=deep), "calls")
             for deep in (None, 1)]
    assert calls[0]["Barrier"] >= 2 and calls[1] == calls[0]


def test_a_serial_stand_in_and_a_real_mpi_in_one_process(job, build, mpi):
    """As when a Python script imports both a serial solver and mpi4py."""
    stand_in = build("tools/foreign_mpi.c", "gcc", *SHARED)
    libraries = [build(FOREIGN_USER, "gcc", *SHARED, stand_in), build("mpi/ring.c", mpi, *SHARED)]
    outcome = job.preloaded(*mpi.launch(1), build("attaching/opener.c", "gcc"), *libraries)
    assert (outcome.stdout, outcome.warnings) == ("size 1\nsum 0\n", [])
    calls = by_name(job.report(), "calls")
    assert (calls["Init"], calls["Comm_size"], calls["Send"]) == (1, 1, 5)


def test_a_serial_stand_in_that_is_looked_up_before_a_real_mpi_is_loaded(job, build):
    libraries = [build("tools/foreign_mpi.c", "gcc", *SHARED), build("mpi/ring.c", MPICH, *SHARED)]
    outcome = job.preloaded(build("attaching/stand_in_by_name.c", "gcc"), *libraries)
    assert (outcome.stdout, outcome.warnings) == ("sum 0\nsize 1\n", [])


def test_a_pointer_that_a_library_has_changed_stays_changed(job, build):
    library = build("attaching/own_pointer.c", MPICH, *SHARED)
    assert job.preloaded(build("attaching/opener.c", "gcc"), library).stdout == "replaced\n"
    assert by_name(job.report(), "calls") == {"Init": 1, "Finalize": 1}


@pytest.mark.parametrize("source", ["fork_in_look_up.c", "wraps_mmap.c"])
def test_a_look_up_in_a_library_does_no_harm(job, build, source):
    program = build(f"attaching/{source}", "gcc", "-pthread")
    assert job.preloaded(program) == job.run(program)


def test_a_relinked_program_starts_under_a_preloaded_libc(job, build):
    program = build("mpi/ring.c", MPICH, *link_flags(job))
    assert job.run(program, LD_PRELOAD="libc.so.6").stdout == "sum 0\n"


@pytest.mark.parametrize("form", ["program", "bound-now", "opened"])
@pytest.mark.parametrize("compiler", ["gcc", "clang", OPEN_MPI, MPICH],
                         ids=["gcc", "clang", "openmpi", "mpich"])
def test_weak_probes_find_only_what_is_there(job, build, compiler, form):
    flags = {"program": (), "bound-now": ("-Wl,-z,now",), "opened": SHARED}[form]
    command = [build("attaching/weak_probe.c", compiler, "-Wl,--no-as-needed", *flags)]
    if form == "opened":
        command.insert(0, build("attaching/opener.c", "gcc"))
    bare = job.run(*command)
    assert f"MPI_Initialized {int(isinstance(compiler, Mpi))}" in bare.stdout
    has_mpi_4 = isinstance(compiler, Mpi) and "Isendrecv" in compiler.exported_functions()
    assert f"MPI_Isendrecv {int(has_mpi_4)}" in bare.stdout
    assert job.preloaded(*command) == bare
    if form != "opened":
        assert job.run(*command, LD_PRELOAD=job.libompprof) == bare


def test_a_program_that_calls_mpi_only_through_a_library_can_be_relinked(job, build, mpi):
    library = build("mpi/ring.c", mpi, *SHARED)
    job.run(mpi.tool("mpicc"), *link_flags(job), library, "-o", "program")
    assert job.run(*mpi.launch(2), "./program").warnings == []
    assert by_name(job.report(), "calls")["Send"] == 10


def test_relinked_with_a_static_mpi_it_runs_and_says_why_there_is_no_report(job, build):
    flags = output_of("pkg-config", "--static", "--cflags", "--libs", "mpich").split()
    program = build("mpi/ring.c", "gcc", *link_flags(job), "-l:libmpich.a", "-lm",
                    *(flag for flag in flags if flag != "-lmpich"))
    outcome = job.run(*MPICH.launch(2), program)
    (warning,) = outcome.warnings
    assert "linked statically" in warning
    assert outcome.stdout == "sum 1\n" and job.files() == []


@pytest.mark.parametrize("kind, reason", [("-DLAYER", "not of the Open MPI or the MPICH family"),
                                          ("-DSTANDARD=1", "lacks functions"),
                                          ("-DSTANDARD=2", "later version of the standard ABI")])
def test_no_back_end_is_bound_to_another_abi_over_a_known_mpi(job, build, kind, reason):
    layer = build("tools/other_abi.c", MPICH, *SHARED, "-Wl,--no-as-needed", kind)
    outcome = job.preloaded(build(FOREIGN_USER, "gcc", layer))
    (warning,) = outcome.warnings
    assert reason in warning and outcome.stdout == "size 1\n" and job.files() == []


def test_large_counts_from_mpi_f08_keep_their_sites(job, build, current_mpich):
    bindings = exported_symbols(current_mpich / "lib/libmpifort.so")
    large = {name for name in bindings if re.fullmatch(r"mpi_\w+_c_f08(ts)?_", name)}
    assert len(large) > 150 and large - exported_symbols(job.libmpiprof) == set()

    source = "attaching/large_count.f90"
    program = build(source, current_mpich / "bin/mpif90", f"-Wl,-rpath,{current_mpich}/lib",
                    env={"MPICH_FC": "gfortran"})
    report = job.profile(current_mpich / "bin/mpiexec", "-n", 2, program)
    assert by_name(report, "calls") == {"Init": 2, "Type_size": 2, "Bcast": 2, "Finalize": 2}
    assert by_name(report, "bytes_received") == {"Bcast": 40}
    for name in ("Type_size", "Bcast"):
        only(report["mpi"]["sites"], name=f"MPI_{name}", line=line_of(source, name))


def test_the_loaders_pending_message_outlasts_the_first_calls(job, build):
    outcome = job.preloaded(build("attaching/pending_error.c", MPICH, "-fopenmp"))
    first, second = outcome.stdout.splitlines()
    assert "libfirst-absent.so: cannot open" in first
    assert "libsecond-absent.so: cannot open" in second


def test_a_program_that_has_used_up_the_static_thread_local_storage(job, build):
    source = "attaching/thread_locals.c"
    libraries = []
    for size, copies in [(256, 12), (8, 40)]:
        original = build(source, "gcc", *SHARED, f"-DBYTES={size}")
        libraries += [shutil.copy(original, job.folder / f"{size}-{copy}.so")
                      for copy in range(copies)]
    outcome = job.preloaded(*MPICH.launch(1), build(source, MPICH, "-fopenmp"), *libraries)
    assert "static TLS" in outcome.stdout and outcome.warnings == []
    report = job.report()
    assert by_name(report, "calls")["Barrier"] == 1
    only(report["openmp"]["constructs"], kind="parallel", count=1)


def test_a_call_from_a_deeply_bound_constructor_is_missed_and_run_says_so(job, build):
    library = build("attaching/early_start.c", MPICH, *SHARED)
    opener = build("attaching/opener.c", "gcc")
    outcome = job.run(job.mpiprof, "run", "--", *MPICH.launch(2), opener, library, DEEPBIND=1)
    (warning,) = outcome.warnings
    assert "no report" in warning and "RTLD_DEEPBIND" in warning and job.files() == []
