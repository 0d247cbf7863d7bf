"""The directions in which files may depend on each other, and what each library exports."""

import re

import pytest

from circles import ALLOCATOR, FILE_IO, GETENV, circles_of_build, linked_objects, symbol_edges
from harness import SOURCE_ROOT, exported_symbols, output_of

# What the report and the command may know of a source.
ROWS = tuple(str(header.relative_to(SOURCE_ROOT)) for name in ("rows.h", "stacks.h")
             for header in (SOURCE_ROOT / "common/sources").glob(f"*/{name}"))
MAY_INCLUDE = {
    "common/base/": ("include/",),
    "common/profile/": ("common/base/", "common/sources/list.h"),
    "common/core/": ("common/base/", "common/profile/", "common/sources/list.h"),
    "common/sources/": ("common/base/", "common/profile/", "common/core/"),
    "common/entry/": ("common/",),
    "libmpiprof/": ("common/", "generated/"),
    "libmpiprof-dummy/": ("common/base/api.h",),
    "libompprof/": ("common/",),
    "libmpiprof-heap/": ("common/",),
    "report/": ("common/base/", "common/profile/", "common/sources/trace/decode.h", *ROWS),
    "cli/": ("common/base/", "common/profile/", "common/core/output/",
             "common/core/kernel/kernel_events.h", "common/sources/counters/papi.h", "report/",
             "common/sources/trace/saving.h", *ROWS),
}
ONLY_IN = {"mpi.h": "libmpiprof/backend/", "omp-tools.h": "libompprof/"}
OPENMP_ENTRIES = r"ompt_start_tool|GOMP_\w+|omp_\w+|G?OMP_[\d.]+|MPIPROF_1"
MPI_ENTRIES = (r"P?MPI_[A-Z]\w+|mpi_\w+_|dlsym|sched_yield|"
               r"(OPAL_MCA_PMIX3X_)?PMIx_(Put|Fence|Fence_nb)")
USER_API = r"mpiprof_(?!core_)\w+"
SLEEPS = r"(u|nano|clock_nano)?sleep|select|poll|wait(pid|4|id)?"
SIGNALS = (r"(pthread_sig|sigproc)mask|(__)?sigaction|(bsd_|s|(__)?sysv_)?signal|raise|tgkill|"
           r"sig(altstack|hold|relse|set|ignore|interrupt|suspend)|pthread_(kill|sigqueue)|"
           r"ppoll|__ppoll_chk|pselect|epoll_pwait|GLIBC_[\d.]+")
COMMON_ENTRIES = (rf"__asan_default_options|dlclose|(pthread|thrd)_create|{SIGNALS}|"
                  r"f?exec[lv]p?e?|system|popen|"
                  r"posix_spawnp?|unshare|setns|__libc_start_main|libmpiprof_unwrapped|"
                  r"abort|__assert_fail|"
                  r"_[eE]xit|(_|sig)?longjmp|__longjmp_chk|__cyg_profile_func_(enter|exit)|"
                  rf"{FILE_IO.pattern}|{SLEEPS}|{GETENV}|{USER_API}")
EXPORTS = {
    "libmpiprof.so": rf"{MPI_ENTRIES}|{OPENMP_ENTRIES}|{COMMON_ENTRIES}",
    "libompprof.so": rf"{OPENMP_ENTRIES}|{COMMON_ENTRIES}",
    "libmpiprof-heap.so": r"(m|c|re|aligned_|p?v)alloc|(posix_)?memalign|free|_Z(n[wa]|d[la])\w+",
    "libmpiprof-core.so": r"mpiprof_core_\w+",
    "libmpiprof-dummy.so": USER_API,
    "mpiprof/kokkos.so": r"kokkosp_\w+",
    "mpiprof/nvtx.so": r"InitializeInjectionNvtx2",
    "mpiprof/*.so": r"mpiprof_\w+|(m|c|re|aligned_)alloc|(posix_)?memalign|free|malloc_usable_size",
}


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_include_directions(folder):
    sources = list((SOURCE_ROOT / folder).rglob("*.[chS]"))
    assert sources
    for source in sources:
        name = str(source.relative_to(SOURCE_ROOT))
        for quote, header in re.findall(r'#include ([<"])(.+)[>"]', source.read_text()):
            assert name.startswith(ONLY_IN.get(header, "")), f"{name} includes {header}"
            assert quote == "<" or header.startswith((folder, "config.h", *MAY_INCLUDE[folder])), \
                f"{name} includes {header}"


def test_no_circle_between_files(build_tree):
    assert (build_tree / "common/core/.libs/thread.o").exists()
    circles = circles_of_build(SOURCE_ROOT, build_tree)
    if circles:
        pytest.fail("\n\n".join(circles), pytrace=False)


def test_the_core_reaches_sources_only_through_the_list(build_tree):
    users = {user for user, used, _ in symbol_edges(linked_objects(build_tree))
             if user.startswith(("common/base/", "common/core/"))
             and used.startswith(("common/sources/", "libmpiprof", "libompprof"))}
    assert users == {"common/core/process/listed_sources"}


def test_the_core_calls_none_of_our_wrappers(prefix):
    lib = prefix / "lib"
    called = set(re.findall(r" U (\w+)", output_of("nm", "-D", lib / "libmpiprof-core.so")))
    wrapped = exported_symbols(lib / "libmpiprof.so") | exported_symbols(lib / "libmpiprof-heap.so")
    assert "malloc" in called & wrapped
    assert [name for name in called & wrapped - {GETENV}
            if not ALLOCATOR.fullmatch(name) and not FILE_IO.fullmatch(name)] == []


def test_the_core_calls_none_of_the_functions_that_an_mpi_patches(prefix):
    """A sample may interrupt UCX while it holds the lock that its hooks take."""
    called = re.findall(r" U (\w+)", output_of("nm", "-D", prefix / "lib/libmpiprof-core.so"))
    assert "syscall" in called
    assert not {"mmap", "mmap64", "munmap", "mremap", "madvise", "mprotect"} & set(called)


@pytest.mark.parametrize("way_back, reason", [
    ("", None),
    ('#include "lib/outer.h"', "#include"),
    ("void outer(void); void back(void) { outer(); }", "outer"),
    ("#include <stdlib.h>\nint back(void) { return system(0); }", "system"),
])
def test_a_planted_circle_is_found(tmp_path, way_back, reason):
    (tmp_path / "lib").mkdir()
    for name, text in {
        "Makefile": "core_OBJECTS = lib/inner.o\nfront_OBJECTS = lib/outer.o lib/middle.o\n"
                    "CPPFLAGS = -I.\nall: $(core_OBJECTS) $(front_OBJECTS)",
        "lib/outer.h": "",
        "lib/outer.c": "void middle(void); void outer(void) { middle(); }\n"
                       "int system(const char *command) { return !command; }",
        "lib/middle.c": "void inner(void); void middle(void) { inner(); }",
        "lib/inner.c": way_back + "\nvoid inner(void) {}",
    }.items():
        (tmp_path / name).write_text(text + "\n")
    output_of("make", cwd=tmp_path)
    planted = (f"lib/inner -> lib/outer ({reason})\nlib/outer -> lib/middle (middle)\n"
               "lib/middle -> lib/inner (inner)")
    assert circles_of_build(tmp_path, tmp_path) == ([planted] if reason else [])


@pytest.mark.parametrize("pattern", EXPORTS)
def test_exported_symbols(prefix, pattern):
    lib = prefix / "lib"
    libraries = set(lib.glob(pattern)) - {lib / other for other in EXPORTS if other != pattern}
    assert libraries
    for library in libraries:
        names = exported_symbols(library)
        assert names and [name for name in names if not re.fullmatch(EXPORTS[pattern], name)] == []


@pytest.mark.parametrize("name", ["libmpiprof.so", "libompprof.so"])
def test_front_libraries_load_only_the_core_and_libc(prefix, name):
    loaded = set(re.findall(r"(lib[\w-]+?)(?:-[\d.]+)?\.so\S* =>",
                            output_of("ldd", prefix / "lib" / name)))
    assert loaded - {"libdl", "libpthread"} == {"libmpiprof-core", "libc"}
