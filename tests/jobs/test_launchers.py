"""The manual's recipes, on two hosts."""

import re

from harness import SOURCE_ROOT, by_name
from test_hosts import on_first, pytestmark  # noqa: F401


def test_the_recipes(job, build, mpi, on_first):  # noqa: F811
    manual = (SOURCE_ROOT / "docs/launchers.md").read_text()
    title, launcher = ("Open MPI", "mpirun") if mpi.is_open_mpi else ("MPICH", "mpiexec")
    recipes = re.search(rf"## {title}\n\n((    .*\n)+)", manual)[1].splitlines()
    assert len(recipes) == 3
    (job.folder / "app").symlink_to(build("mpi/ring.c", mpi))
    for recipe in recipes:
        outcome = job.run(*on_first, "sh", "-c", recipe.replace(launcher, mpi.tool(launcher)),
                          P=job.lib.parent, MPIPROF_OUTPUT=None)
        assert (outcome.warnings, outcome.stdout) == ([], "sum 1\n"), recipe
        report = job.report("job")
        assert [rank["host"] for rank in report["ranks"]] == ["first", "second"]
        assert by_name(report, "bytes_received")["Irecv"] == 4000
        (job.folder / "job.json").unlink()
        (job.folder / "job.txt").unlink()
