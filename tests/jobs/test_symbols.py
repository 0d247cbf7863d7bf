"""Sites read as the user's function, file and line, or else as module+offset."""

import os
import shutil
import socket

import pytest

from harness import OPEN_MPI, PROGRAMS, line_of, only

SITES = "symbols/sites.c"
CLANG = {"OMPI_CC": "clang", "OMPI_CXX": "clang++"}
compilers = pytest.mark.parametrize("env", [None, CLANG], ids=["gcc", "clang"])


def sites_of(job, program, *arguments, **variables):
    job.preloaded(*OPEN_MPI.launch(1), program, *arguments, **variables)
    return job.report()["mpi"]["sites"]


def assert_place(sites, name, function, source, marker):
    site = only(sites, name=name)
    assert (site["function"], site["file"], site["line"]) == (
        function, str(PROGRAMS / source), line_of(source, marker))
    return site


def assert_sites_have_lines(sites):
    assert_place(sites, "MPI_Allreduce", "main", SITES, "main")
    assert_place(sites, "MPI_Bcast", "share", SITES, "private")
    assert assert_place(sites, "MPI_Barrier", "meet", SITES, "inlined")["calls"] == 2


def copy_without_debug_information(job, program, *options):
    job.run("objcopy", "--only-keep-debug", program, "app.debug")
    job.run("objcopy", "--strip-all", *options, program, "app")
    return job.folder / "app"


@compilers
@pytest.mark.parametrize("flags", ["-fPIE -pie -gdwarf-5", "-fno-pie -no-pie -gdwarf-4", "-O0",
                                   "-gz -ffunction-sections -Wl,--gc-sections", "-gsplit-dwarf"])
def test_lines_however_the_program_was_built(job, build, env, flags):
    assert_sites_have_lines(sites_of(job, build(SITES, OPEN_MPI, *flags.split(), env=env)))


def test_lines_after_link_time_optimisation(job, build):
    assert_sites_have_lines(sites_of(job, build(SITES, OPEN_MPI, "-flto")))


def build_library_user(job, build):
    library = build("symbols/library.c", OPEN_MPI, "-shared", "-fPIC", name="libmeet.so")
    shutil.copy(library, job.folder)
    job.environment["LD_LIBRARY_PATH"] = str(job.folder)
    return build("symbols/library_user.c", OPEN_MPI, f"-L{library.parent}", "-lmeet")


def test_a_library_loaded_at_different_addresses_gives_one_site(job, build):
    outcome = job.preloaded(*OPEN_MPI.launch(3), build_library_user(job, build))
    if len(set(outcome.stdout.split())) == 1:
        pytest.skip("address randomisation is off")
    sites = job.report()["mpi"]["sites"]
    site = assert_place(sites, "MPI_Barrier", "library_meet", "symbols/library.c", "barrier")
    assert site["calls"] == 3


def test_a_library_rebuilt_during_the_job_is_not_trusted(job, build):
    program = build_library_user(job, build)
    shutil.copy(build("symbols/library.c", OPEN_MPI, "-shared", "-fPIC", "-O0"), job.folder / "new")
    site = only(sites_of(job, program, "new", "libmeet.so"), name="MPI_Barrier")
    assert (site["function"], site["line"], site["module"]) == (None, None, "libmeet.so")
    assert "no longer the build that ran" in only(job.report()["sources"], name="symbols")["reason"]


def test_a_stripped_program_gives_offsets_and_no_nearby_name(job, build):
    program = build(SITES, OPEN_MPI, "-rdynamic")
    sites = sites_of(job, copy_without_debug_information(job, program))
    site = only(sites, name="MPI_Bcast")
    assert (site["function"], site["file"], site["module"]) == (None, None, "app")
    assert f"app+{site['offset']:#x}" in job.full_text()
    assert only(sites, name="MPI_Allreduce")["function"] == "main"
    assert [row["calls"] for row in sites if row["name"] == "MPI_Barrier"] == [1, 1]
    place = job.run("addr2line", "-e", program, hex(site["offset"])).stdout.split()[0]
    assert place.endswith(f"sites.c:{line_of(SITES, 'private')}")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_separate_debug_file_is_used_only_if_it_matches(job, build, build_id):
    flag = f"-Wl,--build-id={build_id}"
    program = copy_without_debug_information(job, build(SITES, OPEN_MPI, flag),
                                             "--add-gnu-debuglink=app.debug")
    assert_sites_have_lines(sites_of(job, program))
    job.run("objcopy", "--only-keep-debug", build(SITES, OPEN_MPI, flag, "-O1"), "app.debug")
    assert {site["line"] for site in sites_of(job, program)} == {None}


def test_no_debuginfod_server_is_asked(job, build):
    program = copy_without_debug_information(job, build(SITES, OPEN_MPI))
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        assert sites_of(job, program, DEBUGINFOD_URLS=url, DEBUGINFOD_TIMEOUT=1)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@compilers
def test_cxx_names_are_qualified_and_bindings_do_not_hide_the_line(job, build, env):
    source = "symbols/classes.cc"
    sites = sites_of(job, build(source, OPEN_MPI, env=env))
    assert_place(sites, "MPI_Bcast", "mesh::Grid<int>::share", source, "method")
    assert_place(sites, "MPI_Allreduce", "mesh::total", source, "static")
    assert_place(sites, "MPI_Barrier", "main", source, "binding")


@compilers
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_an_openmp_body_reads_as_its_enclosing_function(job, build, env, level):
    source = "symbols/outlined.c"
    sites = sites_of(job, build(source, OPEN_MPI, "-fopenmp", level, env=env))
    assert_place(sites, "MPI_Barrier", "first_step", source, "region")
    assert_place(sites, "MPI_Bcast", "second_step", source, "task")


def test_fortran_names(job, build):
    source = "symbols/modules.f90"
    sites = sites_of(job, build(source, OPEN_MPI, "-fopenmp"))
    assert_place(sites, "MPI_Barrier", "halo::exchange", source, "procedure")
    assert_place(sites, "MPI_Bcast", "ocean", source, "program")
    assert_place(sites, "MPI_Allreduce", "ocean", source, "region")


TAIL_CALLS = "symbols/tail_calls.c"
TAIL_HELPER = "symbols/tail_helper.c"


@compilers
@pytest.mark.parametrize("flags", ["-O0", "-O2 -gdwarf-4", "-O2 -gdwarf-5"])
def test_a_call_that_ends_a_function_has_its_own_line_if_that_is_certain(job, build, env, flags):
    program = build(TAIL_CALLS, OPEN_MPI, PROGRAMS / TAIL_HELPER, *flags.split(), env=env)
    sites = sites_of(job, program)
    assert assert_place(sites, "MPI_Barrier", "meet", TAIL_CALLS, "meet")["calls"] == 2
    assert_place(sites, "MPI_Bcast", "share", TAIL_CALLS, "share")
    assert_place(sites, "MPI_Allreduce", "total_elsewhere", TAIL_HELPER, "total")
    if flags == "-O0":
        assert_place(sites, "MPI_Comm_rank", "rank_or_size", TAIL_CALLS, "rank")
        assert_place(sites, "MPI_Topo_test", "test_world", TAIL_CALLS, "world")
    else:
        assert_place(sites, "MPI_Comm_rank", "main", TAIL_CALLS, "two_functions")
        assert_place(sites, "MPI_Comm_size", "main", TAIL_CALLS, "two_functions")
        assert_place(sites, "MPI_Topo_test", "main", TAIL_CALLS, "two_jumps")


LOST = "symbols/lost_lines.F90"
levels = pytest.mark.parametrize("level", ["-O0", "-O2"])


def lines_of(sites, name, function):
    """One for each row, in order; 0 for a row that has only an offset."""
    return sorted(site["line"] or 0 for site in sites
                  if (site["name"], site["function"]) == (name, function))


def lost_lines(*markers):
    return [line_of(LOST, marker) for marker in markers]


def build_copy(job, source, *flags, newline="\n"):
    """Gives the copy of the source, and the program. Skips if the compiler loses no lines."""
    copy = job.folder / os.path.basename(source)
    copy.write_bytes((PROGRAMS / source).read_bytes().replace(b"\n", newline.encode()))
    job.run(OPEN_MPI.tool("mpif90"), "-g", *flags, f"-I{PROGRAMS}/symbols", copy, "-o", "app")
    if source == LOST:
        rows = job.run("readelf", "--debug-dump=decodedline", "app").stdout.split()
        if str(line_of(LOST, "first")) in rows:
            pytest.skip("this compiler gives every call its line")
    return copy, job.folder / "app"


@levels
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_lines_that_gfortran_loses_are_found_or_left_out(job, level, newline):
    sites = sites_of(job, build_copy(job, LOST, level, newline=newline)[1])
    assert lines_of(sites, "MPI_Barrier", "steps::alone") == lost_lines("alone")
    assert lines_of(sites, "MPI_Comm_rank", "steps::bracketed") == lost_lines("first", "second")
    assert lines_of(sites, "MPI_Barrier", "steps::created") == lost_lines("macro")
    assert lines_of(sites, "MPI_Comm_test_inter", "steps::renamed") == lost_lines("renamed")
    assert lines_of(sites, "MPI_Comm_size", "steps::ambiguous") == [0, 0]
    assert lines_of(sites, "MPI_Comm_group", "steps::disguised") == [0]
    early, late = lost_lines("early", "late")
    looped = lines_of(sites, "MPI_Topo_test", "steps::looped")
    assert looped == [early, late] or (level == "-O2" and looped in ([0, 0], [0, early], [0, late]))
    only(job.report()["mpi"]["communicators"], line=line_of(LOST, "created"))
    assert job.text().count("gfortran recorded no line") == 1


@levels
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_lost_lines_in_fixed_form(job, level, newline):
    source = "symbols/lost_lines.f"
    sites = sites_of(job, build_copy(job, source, level, newline=newline)[1])
    assert lines_of(sites, "MPI_Barrier", "fixed") == [line_of(source, "barrier")]
    included = only(sites, name="MPI_Bcast", line=line_of("symbols/lost_lines.inc", "bcast"))
    assert included["file"].endswith("/lost_lines.inc")


def spoil(source, how):
    status, text = source.stat(), source.read_text()
    source.unlink()
    if how == "missing":
        return
    if how == "fifo":
        os.mkfifo(source)
    else:
        source.write_text({"newer": text, "shifted": "\n" + text,
                           "huge": text + "!" * (8 << 20)}[how])
    if how != "newer":
        os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))


@levels
@pytest.mark.parametrize("how", ["missing", "newer", "shifted", "fifo", "huge"])
def test_a_lost_line_is_left_out_if_the_source_cannot_be_trusted(job, level, how):
    source, program = build_copy(job, LOST, level)
    spoil(source, how)
    sites = sites_of(job, program)
    assert lines_of(sites, "MPI_Barrier", "steps::alone") == [0]
    assert lines_of(sites, "MPI_Comm_rank", "steps::bracketed") == [0, 0]
    assert lines_of(sites, "MPI_Comm_test_inter", "steps::renamed") == lost_lines("renamed")
    assert job.text().count("gfortran recorded no line") == 1
