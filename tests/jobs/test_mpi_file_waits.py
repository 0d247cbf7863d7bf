"""MPI-IO's waiting for other ranks, apart from its transfer."""

import pytest

from harness import MPICH, OPEN_MPI, only

SOURCE = "mpi/file_waits.c"
DELAY_S = 0.03
CASES = {
    # With so few ranks, OMPIO would let each write for itself, and none would wait.
    "ompio": (OPEN_MPI, {"OMPI_MCA_io": "ompio", "OMPI_MCA_fcoll": "vulcan"}),
    # The ROMIO of Open MPI 4 crashes in a nonblocking collective.
    "openmpi-romio": (OPEN_MPI, {"OMPI_MCA_io": "^ompio", "NO_REQUESTS": 1}),
    "mpich-romio": (MPICH, {}),
}


@pytest.mark.alone
@pytest.mark.parametrize("case", CASES)
def test_waits_agree_with_the_program_s_clock(job, build, case):
    launcher, variables = CASES[case]
    slow_disk = build(SOURCE, "cc", "-DSLOW_DISK", "-shared", "-fPIC", "-ldl")
    outcome = job.run(*launcher.launch(2), "env", f"LD_PRELOAD={job.libmpiprof} {slow_disk}",
                      build(SOURCE, launcher), **variables)
    truth = {name: (float(spent_s), float(waited_s))
             for name, spent_s, waited_s in map(str.split, outcome.stdout.splitlines())}
    assert len(truth) >= 9 and truth["slow_write"][0] > 0.1 and truth["late_write"][1] > 0.1
    report = job.report()
    sites = [site for site in report["mpi"]["sites"]
             if site["name"].startswith("MPI_File_") or site["name"] == "MPI_Wait"]
    waits = {name: sum(site["wait_s"] for site in sites if site["function"] == name)
             for name in truth}
    # A rank that stalls inside a call holds the other up, which clocks outside the call take for
    # transfer. It shows as more of that than was planted: none, or the same in both slow phases.
    rest = {name: spent_s - waited_s for name, (spent_s, waited_s) in truth.items()}
    slow_s = min(rest["slow_write"], rest["late_and_slow_write"])
    for name, (spent_s, waited_s) in truth.items():
        error_s = 0.1 * max(spent_s, DELAY_S)
        stalled_s = rest[name] - (slow_s if "slow" in name else 0)
        assert waited_s - error_s <= waits[name] <= waited_s + stalled_s + error_s, name

    slow = only(report["mpi"]["files"], path="slow.data")
    assert slow["wait_s"] == pytest.approx(waits["slow_write"] + waits["late_and_slow_write"])
    assert report["job"]["mpi_wait_s"] >= sum(waits.values())
