"""A real job in which everything that a user names is markup, quotes and control characters."""

import os

from harness import OPEN_MPI, PROGRAMS
from user_api import linked_with

# With no slash, so that it can name a file.
NAME = b"=<!--<script>\"'&amp;\x1b[31m\a\xc2\x9b\xe2\x80\xae"
NOT_UTF8 = b"\xff\x9b"
CLOSING = b"</script><img src=x onerror=alert(1)>"


def run_hostile_job(job):
    """Its source and its program are NAME, the program in a NOT_UTF8 folder."""
    folder = job.folder / os.fsdecode(NOT_UTF8)
    folder.mkdir()
    source, program = job.folder / os.fsdecode(NAME + b".c"), folder / os.fsdecode(NAME)
    source.write_bytes((PROGRAMS / "plain/named.c").read_bytes() + b"// " + CLOSING + NAME + b"\n")
    job.run(OPEN_MPI.tool("mpicc"), "-g", source, "-o", program, *linked_with(job, "mpiprof-dummy"))
    return job.preloaded(program, os.fsdecode(NAME), os.fsdecode(CLOSING), MPIPROF_STACKS=1,
                         OMPI_MCA_ess_singleton_isolated=1)
