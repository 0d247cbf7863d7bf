from pathlib import Path

import pytest

pytest.register_assert_rewrite("expectations")

from harness import MPICH, OPEN_MPI, Builder, Job, Mpi  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--prefix", required=True, help="where mpiprof is installed")
    parser.addoption("--open-mpi", help="the prefix of another Open MPI, to test in place of "
                                        "Debian's Open MPI and MPICH")


def pytest_generate_tests(metafunc):
    """A test that takes `mpi` runs once on each MPI."""
    if "mpi" in metafunc.fixturenames:
        other = metafunc.config.getoption("--open-mpi")
        mpis = [Mpi("other-openmpi", other + "/bin/{}")] if other else [OPEN_MPI, MPICH]
        metafunc.parametrize("mpi", mpis, ids=lambda mpi: mpi.name)


@pytest.fixture(scope="session")
def prefix(request):
    return Path(request.config.getoption("--prefix")).resolve()


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    return Builder(tmp_path_factory.mktemp("programs"))


@pytest.fixture
def job(prefix, tmp_path):
    return Job(prefix, tmp_path)
