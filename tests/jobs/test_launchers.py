"""The manual's recipes, on two hosts."""

import os
import re

from harness import SOURCE_ROOT, by_name
from recipes import blocks_in, recipes_under
from test_hosts import on_first  # noqa: F401


def check_ring(report, hosts):
    assert [rank["host"] for rank in report["ranks"]] == hosts
    assert by_name(report, "bytes_received")["Irecv"] == 4000


def test_the_recipes(job, build, mpi, on_first):  # noqa: F811
    title, launcher = ("Open MPI", "mpirun") if mpi.is_open_mpi else ("MPICH", "mpiexec")
    recipes = recipes_under("launchers.md", title)[0].splitlines()
    assert len(recipes) == 3
    (job.folder / "app").symlink_to(build("mpi/ring.c", mpi))
    for recipe in recipes:
        outcome = job.run(*on_first, "sh", "-c", recipe.replace(launcher, mpi.tool(launcher)),
                          P=job.lib.parent, MPIPROF_OUTPUT=None)
        assert (outcome.warnings, outcome.stdout) == ([], "sum 1\n"), recipe
        check_ring(job.report("job"), ["first", "second"])
        (job.folder / "job.json").unlink()
        (job.folder / "job.txt").unlink()


def test_the_batch_script(job, build, mpi, slurm):
    (job.folder / "app").symlink_to(build("mpi/ring.c", mpi))
    (modulefile,) = job.lib.parent.glob("share/**/modulefiles/**/mpiprof")
    number = slurm.submit(recipes_under("launchers.md", "Slurm")[0],
                          SLURM_MPI_TYPE=slurm.plugin(mpi),
                          BASH_ENV="/usr/share/modules/init/bash", MODULEPATH=modulefile.parent,
                          PATH=os.environ["PATH"], MPIPROF_OUTPUT=None)
    assert "sum 1\n" in slurm.finish(number)
    (profile,) = job.folder.glob(f"job-{number}*.json")
    check_ring(job.report(profile), ["n1", "n2"])


def test_the_recipes_for_srun(job, build, mpi, slurm):
    (job.folder / "app").symlink_to(build("mpi/ring.c", mpi))
    profiled, examined = recipes_under("launchers.md", "Slurm")[1:]
    settings = dict(P=job.lib.parent, SLURM_MPI_TYPE=slurm.plugin(mpi))
    outcome = slurm.run("salloc", "--quiet", "--nodes=2", "sh", "-c", profiled,
                        SLURM_EXPORT_ENV="NONE", **settings)
    assert (outcome.warnings, outcome.stdout) == ([], "sum 1\n")
    check_ring(job.report("job"), ["n1", "n2"])
    assert "It has debug information" in slurm.run("sh", "-c", examined, **settings).stdout


def test_the_manual_has_no_other_recipe_for_slurm():
    pages = [SOURCE_ROOT / "README.md", *(SOURCE_ROOT / "docs").glob("*.md")]
    recipes = {block for page in pages for block in blocks_in(page.read_text())
               if re.search(r"\b(srun|sbatch|salloc|scancel|SBATCH)\b", block)}
    assert recipes == set(recipes_under("launchers.md", "Slurm"))
