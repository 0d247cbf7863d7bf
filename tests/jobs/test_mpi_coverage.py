"""The table of functions, against what each installed MPI exports and declares."""

import re
import sys

from harness import OPEN_MPI, PROGRAMS, SOURCE_ROOT, by_name, exported_symbols, output_of

sys.path.insert(0, str(SOURCE_ROOT / "libmpiprof" / "table"))
import table  # noqa: E402

FUNCTIONS = {function.name: function for function in table.read_table()}
LIFECYCLE = {"Init", "Init_thread", "Finalize", "Session_init", "Session_finalize"}


def declarations(mpi):
    """The result and parameter declarations of each function in mpi.h."""
    header = output_of(mpi.tool("mpicc"), "-E", "-P", "-DOMPI_OMIT_MPI1_COMPAT_DECLS=0",
                       PROGRAMS / "mpi/check.h")
    return {name: (result, [] if words.strip() == "void" else " ".join(words.split()).split(","))
            for result, name, words in re.findall(r"(\w+)\s+PMPI_(\w+)\s*\(([^()]*)\)", header)}


def type_of(declaration):
    """`const int counts[]` gives `int*`."""
    base = re.sub(r"\bconst\b", "", declaration).replace("*", " ").split()[0]
    return base.replace("abi_session", "MPI_Session") + "*" * len(re.findall(r"[*\[]", declaration))


def test_open_mpi_4_has_415_functions():
    assert len(OPEN_MPI.exported_functions()) == 415


def test_every_exported_function_is_wrapped(job, mpi):
    ours = exported_symbols(job.libmpiprof)
    assert {name for name in mpi.exported_functions()
            if not {f"MPI_{name}", f"PMPI_{name}"} <= ours} == set()


def test_table_agrees_with_the_header(mpi):
    declared = declarations(mpi)
    assert len(declared.keys() & mpi.exported_functions()) >= 415
    for name in declared.keys() & mpi.exported_functions() - {"Pcontrol"}:
        result, parameters = declared[name]
        function = FUNCTIONS[name]
        assert len(function.parameters) == len(parameters), name
        assert (result == "double") == ("real" in function.marks), name
        for ours, theirs in zip(function.parameters, parameters):
            assert not re.search(r"\b(float|double)\b", theirs), name
            if ours.c_type != table.UNREAD:
                assert type_of(ours.c_type) == type_of(theirs), (name, ours.name)


def write_probe(folder, arities):
    """A PMPI tool that checks each argument and fails the call, and a program that makes each."""
    tool = ["#include <stdio.h>", "char *zeros;"]
    calls = []
    for name, arity in arities.items():
        names = [parameter.name for parameter in FUNCTIONS[name].parameters]
        values = ["0" if names[n] == "length" else f"(long)zeros + {64 * n}" for n in range(arity)]
        signature = f"long MPI_{name}({', '.join(f'long a{n}' for n in range(arity)) or 'void'})"
        intact = " && ".join([f"a{n} == {value}" for n, value in enumerate(values)] or ["1"])
        tool.append(f'{signature} {{ if ({intact}) puts("{name}"); return 1; }}')
        calls.append(f"{{ {signature}; MPI_{name}({', '.join(values)}); }}")
    (folder / "tool.c").write_text("\n".join(tool))
    (folder / "caller.c").write_text("""
        #include <sys/mman.h>
        extern char *zeros;
        int MPI_Init(void *, void *), MPI_Finalize(void);
        int main(void) {
            MPI_Init(0, 0);
            zeros = mmap(0, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
        """ + "\n".join(calls) + "return MPI_Finalize(); }")


def test_every_function_is_counted_once_and_passes_its_arguments_on(job, mpi):
    declared = declarations(mpi)
    arities = {name: len(declared[name][1])
               for name in sorted(mpi.exported_functions() & declared.keys() - LIFECYCLE)}
    write_probe(job.folder, arities)
    job.run("gcc", "-shared", "-fPIC", "tool.c", "-o", "libtool.so")
    job.run(mpi.tool("mpicc"), "caller.c", "-o", "caller", "-L.", "-ltool", "-Wl,-rpath,$ORIGIN")
    outcome = job.preloaded(*mpi.launch(1), "./caller")
    assert outcome.stdout.split() == list(arities)
    expected = {"Init": 1, "Finalize": 1}
    for name in arities:
        counted_as = re.sub("_c$", "", name)
        expected[counted_as] = expected.get(counted_as, 0) + 1
    assert by_name(job.report(), "calls") == expected
