"""MPIs from conda-forge, under build/, made to look like Debian's to the tests.

Their own compiler wrappers expect conda's compilers, and Intel's run-time package has no wrappers
or headers at all. So each gets small scripts that call the system's compilers."""

import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path

from harness import FORTRAN_BINDINGS, SOURCE_ROOT, Mpi, output_of

BUILD = SOURCE_ROOT / "build"
COMPILERS = {"mpicc": "${MPICH_CC:-${OMPI_CC:-gcc}}", "mpicxx": "g++", "mpif90": "gfortran"}


@dataclass(frozen=True)
class Package:
    folder: str
    libraries: str
    fortran_libraries: str = "-lmpifort"
    fortran_bindings: tuple = FORTRAN_BINDINGS
    flags: str = "-I{root}/include"
    environment: dict = field(default_factory=dict)
    corrections: str = ""  # of mpi.h


ON_UCX = {"NO_WILDCARDS": "1"}  # see programs/mpi/ring.c
INTEL = {"I_MPI_ROOT": "{root}", "I_MPI_PERHOST": "1", "FI_PROVIDER_PATH": "{root}/lib",
         "FI_PROVIDER": "tcp"}
STANDARD = {"fortran_bindings": (), "flags": "-DMPI_ABI -I{build}/mpich/include"}
PACKAGES = {
    "openmpi5": Package("openmpi5", "-lmpi",
                        "-I{root}/lib -lmpi_usempif08 -lmpi_usempi_ignore_tkr -lmpi_mpifh"),
    "mpich5": Package("mpich", "-lmpi", fortran_bindings=("MPIF_H",), environment=ON_UCX),
    "mpich5-abi": Package("mpich", "-lmpi_abi", **STANDARD, environment=ON_UCX),
    "mvapich": Package("mvapich", "-lmpi", environment=ON_UCX),
    # Intel MPI takes programs that were compiled for MPICH.
    "intel-mpi": Package("intel-mpi", "-lmpi", fortran_bindings=("MPIF_H", "USE_MPI"),
                         flags="{debian_mpich}", environment=INTEL),
    "intel-mpi-abi": Package("intel-mpi", "-lmpi_abi", **STANDARD, environment=INTEL,
                             corrections="#undef MPI_ERRORS_RETURN\n"
                                         "#define MPI_ERRORS_RETURN MPI_ERRORS_ABORT\n"),
}


def write_script(path, command):
    path.write_text(f"#!/bin/sh\nexec {command}\n")
    path.chmod(0o755)


def other_mpi(name, folder, suffix=""):
    """Writes the scripts into the folder. Gives the Mpi, and the variables that its jobs need."""
    package = PACKAGES[name]
    root = BUILD / package.folder
    places = {"root": shlex.quote(str(root)), "build": shlex.quote(str(BUILD)),
              "debian_mpich": output_of("pkg-config", "--cflags", "mpich").strip()}
    flags = package.flags.format(**places)
    if package.corrections:
        (folder / "mpi.h").write_text("#include_next <mpi.h>\n" + package.corrections)
        flags = f"-I{shlex.quote(str(folder))} {flags}"
    for tool, compiler in COMPILERS.items():
        fortran = package.fortran_libraries if tool == "mpif90" else ""
        link = f"-L{{root}}/lib -Wl,-rpath,{{root}}/lib {fortran} {package.libraries}"
        write_script(folder / (tool + suffix), f'{compiler} {flags} "$@" {link.format(**places)}')
    for launcher in ("mpirun", "mpiexec"):
        write_script(folder / (launcher + suffix), f'{places["root"]}/bin/mpiexec "$@"')
    return (Mpi(name, f"{folder}/{{}}{suffix}", package.fortran_bindings),
            {key: value.format(root=root) for key, value in package.environment.items()})


if __name__ == "__main__":
    other_mpi(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
