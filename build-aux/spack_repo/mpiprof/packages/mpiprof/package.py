"""The recipe for Spack 1.0 and later. It builds the clone that holds it."""

from pathlib import Path
from typing import List

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage

from spack.package import conflicts, depends_on, license, requires, variant, version


class Mpiprof(AutotoolsPackage):
    """A profiler for MPI and OpenMP jobs, which says why a job is slow or died."""

    git = Path(__file__).resolve().parents[5].as_uri()

    license("MIT")

    version("main", branch="main")

    variant("mpi", default=True, description="Profile this MPI's own ABI, beside MPI-5's")
    variant("ompt", default=True, description="Profile LLVM's OpenMP runtime, beside GCC's")
    variant("fortran", default=True, description="Compile the Fortran module of the API")
    variant("papi", default=False, description="Count PAPI's events")
    variant("otf2", default=False, description="Export traces as OTF2")

    requires("platform=linux")
    requires("target=x86_64:", "target=aarch64:", policy="one_of")
    conflicts("%gcc@:7")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("autoconf@2.69:", type="build")
    depends_on("automake@1.16:", type="build")
    depends_on("libtool", type="build")
    depends_on("m4", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.6:", type="build")

    # Only their headers are read. At run time, mpiprof uses the program's own libraries.
    depends_on("mpi@3:", type="build", when="+mpi")
    depends_on("llvm-openmp@14:", type="build", when="+ompt")

    depends_on("elfutils@0.176:")
    depends_on("hwloc@2.1:")
    depends_on("jansson@2.11:")
    depends_on("libiberty+pic")
    depends_on("zlib-api")
    depends_on("papi@5.5:", when="+papi")
    depends_on("otf2@3.0:", when="+otf2")

    def configure_args(self) -> List[str]:
        spec = self.spec
        mpicc = spec["mpi"].mpicc if spec.satisfies("+mpi") else "no"
        omp_tools = spec["llvm-openmp"].prefix.include if spec.satisfies("+ompt") else "no"
        return [f"--with-mpicc={mpicc}", "--with-standard-abi", f"--with-omp-tools={omp_tools}",
                *self.with_or_without("papi"), *self.with_or_without("otf2"),
                *([] if spec.satisfies("+fortran") else ["FC=no"])]
