"""Finds files that depend on each other in a circle, through includes or through symbols.

x.c and x.h are one file here. A call of a libc function that the profiler wraps leads to the
wrapper; common/base/unwrapped.h has the ways past it. To list the circles of a build, even a
partial one:

    python3 tests/jobs/circles.py [BUILD-FOLDER]
"""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NOT_PRODUCT = ("tests/", "bench/", "examples/", "build/")

# Wrappers of these lead into the profiler, but its own calls cannot pass them by: libc allocates
# for it, and frees what it allocates, with whichever allocator comes first in the process.
ALLOCATOR = re.compile(r"(m|c|re|aligned_)alloc|(posix_)?memalign|free|malloc_usable_size")

# Its wrapper does something only for names that the profiler never asks for.
GETENV = "getenv"

# Nor do they pass these by, so that a sanitizer or an I/O tool sees them too. The wrappers know the
# profiler's own calls by their return address, and hand them straight on.
FILE_IO = re.compile(
    r"(__)?(p?(read|write)v?|open(at)?|[fl]?x?stat(at)?)(64)?(v?2|_2|_chk)?|"
    r"(creat|mko?stemps?|lseek|f?truncate|(posix_)?fallocate|sendfile|readdir|fcntl)(64)?|"
    r"(f|m|fdata)sync|syncfs|sync_file_range|copy_file_range|statx|f?access(at)?|f?chmod|"
    r"(mkdir|unlink|rename|symlink)(at)?|linkat|renameat2|rmdir|remove|readlink|(open|close)dir|"
    r"close(from|_range)?|dup[23]?|pipe2?|socket(pair)?|syscall|"
    r"(f(re)?open|tmpfile|fseeko?|fsetpos)(64)?|fdopen|[fp]close|rewind|__(uflow|overflow)|"
    r"(__|_IO_)?(fflush|fread|fwrite|f?(get|put)[cs]|(get|put)char|get(line|delim)|v?[fd]?printf)"
    r"(_unlocked)?(_chk)?|(__isoc(99|23)_)?v?f?scanf")

LIST_OBJECTS = ("objects: ; @$(foreach list,$(filter %_OBJECTS,$(.VARIABLES)),"
                "$(if $(filter am_% dist_% nodist_%,$(list)),,$(info $($(list)))))")


def node_of(path):
    return re.sub(r"\.[chS]$", "", str(path))


def include_edges(root):
    """Each edge is (user, used, reason)."""
    for folder in root.iterdir():
        if not f"{folder.name}/".startswith((".", *NOT_PRODUCT)):
            for source in folder.rglob("*.[chS]"):
                for header in re.findall(r'#include "(.+)"', source.read_text()):
                    yield node_of(source.relative_to(root)), node_of(header), "#include"


def linked_objects(tree):
    """For each library and program, its objects that are built, with their sources' nodes."""
    lists = subprocess.run(["make", "-s", "-o", "Makefile", "--eval", LIST_OBJECTS, "objects"],
                           cwd=tree, check=True, text=True, stdout=subprocess.PIPE).stdout
    for names in lists.splitlines():
        objects = {}
        for name in map(Path, names.split()):
            built = tree / name.parent / (f".libs/{name.stem}.o" if name.suffix == ".lo"
                                          else name.name)
            # Automake puts the target's name first where the target has flags of its own.
            node = f"{name.parent}/{name.stem.rpartition('-')[2]}"
            if built.exists() and not node.startswith(NOT_PRODUCT):
                objects[built] = node
        yield objects


def symbols_of(objects):
    """Yields (node, symbol, whether the object defines it)."""
    listing = subprocess.run(["nm", "--extern-only", "--portability", "-A", *objects], check=True,
                             text=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout
    for path, symbol, kind in re.findall(r"^(.+): ([^@\s]+)\S* (\w)", listing, re.MULTILINE):
        if symbol != GETENV and not ALLOCATOR.fullmatch(symbol) and not FILE_IO.fullmatch(symbol):
            yield objects[Path(path)], symbol, kind not in "Uwv"


def symbol_edges(targets):
    """A symbol leads to its definition in the same library, or else to each of the others."""
    tables = [list(symbols_of(objects)) for objects in targets if objects]
    anywhere = defaultdict(set)
    for node, symbol, is_defined in (entry for table in tables for entry in table):
        if is_defined:
            anywhere[symbol].add(node)
    for table in tables:
        own = {symbol: {node} for node, symbol, is_defined in table if is_defined}
        for node, symbol, is_defined in table:
            for owner in () if is_defined else own.get(symbol, anywhere[symbol]):
                yield node, owner, symbol.replace("mpiprof_core_", "")


def shortest_circle(graph, start):
    """The nodes from `start` until just before it comes again, or None."""
    paths = [[start]]
    seen = set()
    for path in paths:
        for used in sorted(graph.get(path[-1], ())):
            if used == start:
                return path
            if used not in seen:
                seen.add(used)
                paths.append([*path, used])
    return None


def find_circles(edges):
    """Describes the shortest circle through each file that is on one."""
    graph = defaultdict(lambda: defaultdict(set))
    for user, used, reason in edges:
        if user != used:
            graph[user][used].add(reason)
    circles = {frozenset(circle): circle for node in sorted(graph, reverse=True)
               if (circle := shortest_circle(graph, node))}
    return ["\n".join(f"{user} -> {used} ({', '.join(sorted(graph[user][used])[:4])})"
                      for user, used in zip(circle, circle[1:] + circle))
            for circle in sorted(circles.values(), key=lambda circle: (len(circle), circle))]


def circles_of_build(root, tree):
    return find_circles([*include_edges(root), *symbol_edges(linked_objects(tree))])


if __name__ == "__main__":
    top = Path(__file__).resolve().parents[2]
    found = circles_of_build(top, Path(sys.argv[1] if sys.argv[1:] else top / "build/tree"))
    print(*found, f"{len(found)} circles", sep="\n\n")
    sys.exit(bool(found))
