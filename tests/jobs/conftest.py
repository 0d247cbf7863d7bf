import os
import tempfile
from itertools import combinations
from pathlib import Path

import pytest

pytest.register_assert_rewrite("expectations")

from harness import MPICH, OPEN_MPI, SOURCE_ROOT, Builder, Job  # noqa: E402
from openmp import RUNTIMES, OpenMp  # noqa: E402
from other_mpis import PACKAGES, other_mpi  # noqa: E402
from slurm import Slurm, cluster  # noqa: E402
from stolen import run_with_the_cores  # noqa: E402

MPIS = pytest.StashKey()


def pytest_addoption(parser):
    parser.addoption("--prefix", required=True, help="where mpiprof is installed")
    parser.addoption("--mpi", choices=PACKAGES, help="an MPI that tests/run-matrix has installed, "
                                                     "to test in place of Debian's two")
    parser.addoption("--libomp", help="a folder that holds a current libomp as libomp.so.5")
    parser.addoption("--offload", help="the folder that tests/get-offload has filled")
    parser.addoption("--alone", choices=["yes", "no"], help="only the tests so marked, or the rest")
    parser.addoption("--wide", action="store_true",
                     help="also the tests so marked, and all combinations of parameters")


def pytest_configure(config):
    config.stash[MPIS] = [OPEN_MPI, MPICH]
    if config.getoption("--mpi"):
        scripts = tempfile.TemporaryDirectory()
        config.add_cleanup(scripts.cleanup)
        mpi, variables = other_mpi(config.getoption("--mpi"), Path(scripts.name))
        config.stash[MPIS] = [mpi]
        os.environ.update(variables)


def pairs_of_values(item):
    values = [(name, repr(value)) for name, value in item.callspec.params.items()]
    return set(combinations(values, 2))


def covering_all_pairs(cases):
    """Few cases of one test, in which any two values of its parameters still meet."""
    pairs = {case: pairs_of_values(case) for case in cases}
    unmet, chosen = set().union(*pairs.values()), set()
    while unmet:
        best = max(cases, key=lambda case: len(pairs[case] & unmet))
        chosen.add(best)
        unmet -= pairs[best]
    return chosen


def taking_mpis_in_turn(cases):
    """Each combination of a test's other parameters on one MPI, if there are several."""
    groups = {}
    for case in cases:
        others = tuple(repr(value) for name, value in case.callspec.params.items() if name != "mpi")
        groups.setdefault(others, []).append(case)
    if len(groups) == 1:
        return cases
    return [group[turn % len(group)] for turn, group in enumerate(groups.values())]


def rule_for_fewer_cases(item):
    if item.get_closest_marker("pairwise"):
        return covering_all_pairs
    return taking_mpis_in_turn if "mpi" in item.fixturenames else list


def without_wide_cases(items):
    tests = {}
    for item in items:
        if not item.get_closest_marker("wide"):
            tests.setdefault(item.function, []).append(item)
    chosen = {case for cases in tests.values() for case in rule_for_fewer_cases(cases[0])(cases)}
    return [item for item in items if item in chosen]


def pytest_collection_modifyitems(config, items):
    """Unlike a second -m, this does not override the user's own."""
    if not config.getoption("--wide"):
        items[:] = without_wide_cases(items)
    wanted = config.getoption("--alone")
    if wanted:
        items[:] = [item for item in items
                    if bool(item.get_closest_marker("alone")) == (wanted == "yes")]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    if not item.get_closest_marker("alone"):
        return None
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    for report in run_with_the_cores(item, nextitem):
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


def pytest_generate_tests(metafunc):
    """A test that takes `mpi` runs once on each MPI."""
    if "mpi" in metafunc.fixturenames:
        metafunc.parametrize("mpi", metafunc.config.stash[MPIS], ids=lambda mpi: mpi.name)


@pytest.fixture(scope="session")
def prefix(request):
    return Path(request.config.getoption("--prefix")).resolve()


@pytest.fixture(scope="session")
def build_tree(prefix):
    """Where the installed profiler was built."""
    return prefix.parent / "tree"


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    return Builder(tmp_path_factory.mktemp("programs"))


@pytest.fixture
def current_mpich():
    folder = SOURCE_ROOT / "build" / "mpich"
    if not (folder / "bin" / "mpicc").exists():
        pytest.skip("there is no current MPICH: tests/run installs one if it finds micromamba")
    return folder


@pytest.fixture
def job(prefix, tmp_path):
    return Job(prefix, tmp_path)


@pytest.fixture(params=RUNTIMES)
def omp(request, job, build):
    """A test that takes `omp` runs once on each OpenMP runtime."""
    folder = None
    if request.param == "current-libomp":
        folder = Path(request.config.getoption("--libomp") or "/nonexistent").resolve()
        if not (folder / "libomp.so.5").exists():
            pytest.skip("there is no current libomp: run tests/get-libomp DIR, give --libomp=DIR")
    return OpenMp(request.param, job, build, folder)


@pytest.fixture(scope="session")
def slurm_cluster(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("slurm")) as enter:
        yield enter


@pytest.fixture
def slurm(slurm_cluster, job):
    """A two-node Slurm, which is started for the first test that takes it."""
    slurm = Slurm(slurm_cluster, job)
    yield slurm
    slurm.cancel_all()


@pytest.fixture(scope="module")
def browser():
    from browser import Browser  # only these tests need Selenium
    with Browser() as opened:
        yield opened


@pytest.fixture
def page(browser):
    yield browser
    assert browser.complaints() == []
