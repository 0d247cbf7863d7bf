"""Keeps the code within what RHEL 8 has. `tests/run-matrix glibc-2.28` builds and runs it so."""

import ast
import functools
import re

from harness import SOURCE_ROOT, output_of

OLDEST_GLIBC = (2, 28)
# Older headers turn these into calls of __xstat() and its kin.
ONCE_INLINE = re.compile(r"([fl]?stat|fstatat|mknod(at)?)(64)?")


@functools.lru_cache(maxsize=None)
def glibc_symbols(path, which):
    """Each name with each of its versions."""
    return [(name, tuple(map(int, version.split("."))))
            for name, version in re.findall(r"(\w+)@+GLIBC_([\d.]+)",
                                            output_of("nm", "-D", which, path))]


def too_new(path):
    """A function that has moved to libc, or changed, keeps its first version beside the new one."""
    libraries = re.findall(r"lib[cm]\.so\.6 => (\S+)", output_of("ldd", path))
    old = {name for library in libraries
           for name, version in glibc_symbols(library, "--defined-only") if version <= OLDEST_GLIBC}
    return [name for name, version in glibc_symbols(path, "--undefined-only")
            if version > OLDEST_GLIBC and name.replace("__isoc23_", "") not in old
            and not ONCE_INLINE.fullmatch(name)]


def test_no_function_is_newer_than_the_oldest_glibc(prefix):
    binaries = [prefix / "bin/mpiprof", *prefix.glob("lib/**/*.so")]
    assert len(binaries) > 10
    assert {path.name: names for path in binaries if (names := too_new(path))} == {}


def test_a_planted_newer_function_is_found(job):
    (job.folder / "planted.c").write_text("int gettid(void); int main(void) { return gettid(); }")
    job.run("gcc", "planted.c", "-o", "planted")
    assert too_new(job.folder / "planted") == ["gettid"]


def test_the_scripts_of_the_build_have_the_syntax_of_python_3_6():
    scripts = [script for folder in ("libmpiprof", "report", "share")
               for script in (SOURCE_ROOT / folder).rglob("*.py")]
    assert len(scripts) >= 4
    for script in scripts:
        ast.parse(script.read_text(), str(script), feature_version=(3, 6))


def test_the_spack_recipe_asks_for_what_configure_does():
    (recipe,) = SOURCE_ROOT.glob("build-aux/spack_repo/*/packages/*/package.py")
    assert recipe.parents[5] == SOURCE_ROOT
    checks = "".join(path.read_text() for path in
                     [SOURCE_ROOT / "configure.ac", *SOURCE_ROOT.glob("build-aux/m4/mpiprof_*.m4")])
    minimums = dict(re.findall(r"\[(\w+) >= ([\d.]+)\]", checks.replace("[libdw ", "[elfutils ")))
    del minimums["zlib"]  # Spack has several providers of it
    asked = dict(re.findall(r'depends_on\("(\w+)@([\d.]+):"', recipe.read_text()))
    assert len(minimums) >= 5 and minimums.items() <= asked.items()
    options = re.findall(r'(?:--with-|with_or_without\(")([\w-]+)', recipe.read_text())
    assert set(options) == set(re.findall(r"AC_ARG_WITH\(\[([\w-]+)\]", checks))
