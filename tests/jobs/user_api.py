"""Builds programs that call the user API."""

from harness import SOURCE_ROOT

EXAMPLES = SOURCE_ROOT / "examples"


def linked_with(job, library="mpiprof"):
    return (f"-I{job.lib.parent}/include", f"-L{job.lib}", f"-Wl,-rpath,{job.lib}", f"-l{library}")


def regions_of(report):
    return {region["name"]: region for region in report["regions"]}


def tree_of(report):
    """Each path, as "outer/inner", with its calls."""
    path, calls = [], {}
    for node in report["region_tree"]:
        path[node["depth"]:] = [node["name"]]
        calls["/".join(path)] = node["calls"]
    return calls
