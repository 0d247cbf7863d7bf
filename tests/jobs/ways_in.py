"""Runs a program through each way of attaching the profiler that sees its MPI calls."""

WAYS = ["outer-run", "inner-run", "no-launcher", "preload", "relink", "outer-srun", "inner-srun"]


def link_flags(job, way="relink"):
    flags = ["-Wl,--as-needed", f"-L{job.lib}", "-lmpiprof", f"-Wl,-rpath,{job.lib}"]
    return flags if way == "relink" else []


def ranks_of(way):
    return 1 if way == "no-launcher" else 2


def run_through(way, request, mpi, *program, **variables):
    """The program must have been built with link_flags()."""
    runner = request.getfixturevalue("slurm" if way.endswith("srun") else "job")
    job = request.getfixturevalue("job")
    launcher = runner.srun(mpi, 2) if way.endswith("srun") else mpi.launch(2)
    run = [job.mpiprof, "run", "--"]
    words = {"outer": [*run, *launcher], "inner": [*launcher, *run], "no": run, "relink": launcher,
             "preload": [*launcher, "env", f"LD_PRELOAD={job.libmpiprof}"]}[way.split("-")[0]]
    return runner.run(*words, *program, **variables)
