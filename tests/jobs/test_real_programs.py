"""Unmodified programs from Debian, against answers known by other routes."""

import re
import shutil
from pathlib import Path

import pytest

from expectations import pairs_of, skip_if_starved
from harness import MPICH, OPEN_MPI, SOURCE_ROOT, by_name, only
from ways_in import WAYS, link_flags, ranks_of, run_through

MELT = ["lmp", "-in", "/usr/share/lammps/examples/melt/in.melt", "-log", "none"]
HEAT_CALLS = {"Init_thread": 1, "Comm_rank": 1, "Comm_size": 1, "Irecv": 20, "Isend": 20,
              "Waitall": 10, "Allreduce": 10, "Finalize": 1}


def thermodynamics(output):
    return re.search(r"(?s)Step .*?(?=Loop time)", output)[0]


def test_lammps_computes_the_same_with_no_launcher(job):
    bare = job.run(*MELT)
    profiled = job.run(job.mpiprof, "run", "--", *MELT)
    assert thermodynamics(profiled.stdout) == thermodynamics(bare.stdout)
    calls = by_name(job.report(), "calls")
    assert calls == by_name(job.profile(*OPEN_MPI.launch(1), *MELT), "calls")
    assert calls["Allreduce"] == 180 / 2


@pytest.mark.parametrize("way", [
    "outer-run", "relink", "inner-srun",
    *(pytest.param(way, marks=pytest.mark.wide) for way in ("inner-run", "preload", "outer-srun"))])
def test_lammps_counts_and_bytes(request, job, build, way):
    command = MELT
    if way == "relink":
        command = [build("attaching/lammps_main.c", OPEN_MPI, *link_flags(job),
                         "-l:liblammps.so.0"), *MELT[1:]]
    profiled = run_through(way, request, OPEN_MPI, *command)
    assert profiled.warnings == []
    if way == "outer-run":
        bare = job.run(*OPEN_MPI.launch(2), *MELT)
        assert thermodynamics(profiled.stdout) == thermodynamics(bare.stdout)
    report = job.report()
    # mpiP, IPM, EZTrace and Caliper agree on these.
    calls = {"Send": 2034, "Irecv": 2034, "Wait": 2034, "Sendrecv": 78, "Allreduce": 180,
             "Bcast": 128, "Barrier": 10, "Reduce": 6, "Scan": 2}
    sent = {"Send": 60_147_096, "Sendrecv": 312, "Allreduce": 1872, "Reduce": 48, "Scan": 16}
    assert calls.items() <= by_name(report, "calls").items()
    assert sent.items() <= by_name(report, "bytes_sent").items()
    assert by_name(report, "bytes_received")["Irecv"] == sent["Send"]
    assert pairs_of(report) == {(0, 1): (1056, 30_074_996), (1, 0): (1056, 30_072_412)}
    only(report["mpi"]["sites"], name="MPI_Send", calls=1004, file=None,
         function="LAMMPS_NS::CommBrick::reverse_comm")


def test_lammps_matrix_equals_open_mpi_s_own_count(job):
    # Counted in a bare run, since Open MPI would count the profiler's merge too.
    job.run(*OPEN_MPI.launch(4), *MELT, OMPI_MCA_pml=None, OMPI_MCA_pml_monitoring_enable=2,
            OMPI_MCA_pml_monitoring_enable_output=3, OMPI_MCA_pml_monitoring_filename="counted")
    counted = {(int(sender), int(receiver)): (int(messages), int(size))
               for path in job.folder.glob("counted.*.prof")
               for sender, receiver, size, messages
               in re.findall(r"(?m)^E\t(\d+)\t(\d+)\t(\d+) bytes\t(\d+) msgs", path.read_text())}
    assert len(counted) >= 8
    assert pairs_of(job.profile(*OPEN_MPI.launch(4), *MELT)) == counted


@pytest.mark.alone
def test_lammps_imbalance_agrees_with_its_own_timing_table(job):
    script = Path("/usr/share/lammps/examples/balance/in.balance").read_text()
    script = re.sub(r"(?m)^(fix +10|thermo_style).*", "", script).replace("10000", "300")
    (job.folder / "in.uneven").write_text(script)
    outcome = job.preloaded(*OPEN_MPI.launch(2), "lmp", "-in", "in.uneven", "-log", "none",
                            "-var", "x", 200, "-var", "y", 100, "-var", "d", 80)
    sections = re.findall(r"(?m)^(?:Pair|Neigh|Modify) +\| (\S+) +\| \S+ +\| (\S+)", outcome.stdout)
    uneven_s = sum(float(most) - float(least) for least, most in sections)
    report = job.report()
    skip_if_starved(report)
    findings = [each for each in report["findings"]
                if each["cause"]["rank"] == 0 and each["kind"] != "busy_host"]
    assert findings[0]["kind"] in ("late_sender", "late_receiver", "collective_imbalance")
    assert re.search("PairLJCut::compute|NPair", findings[0]["cause"]["function"])
    assert uneven_s / 2 < sum(each["cost_s"] for each in findings) < uneven_s * 2


@pytest.mark.wide
def test_hpc_challenge_succeeds(job):
    shutil.copy(SOURCE_ROOT / "tests" / "data" / "hpccinf.txt", job.folder)
    report = job.profile(*OPEN_MPI.launch(2), "hpcc")
    assert "\nSuccess=1\n" in job.text("hpccoutf.txt")
    assert by_name(report, "calls")["Testany"] > 1_000_000
    sent, received = by_name(report, "bytes_sent"), by_name(report, "bytes_received")
    assert (sent["Send"] + sent["Isend"] + sent["Sendrecv"]
            == received["Recv"] + received["Irecv"] + received["Sendrecv"]
            == sum(size for _, size in pairs_of(report).values()))


@pytest.mark.alone
@pytest.mark.parametrize("debian_mpi", [OPEN_MPI, MPICH], ids=lambda mpi: mpi.name)
def test_scalapack_lu_passes(job, build, debian_mpi):
    (program,) = Path("/usr/lib").glob(f"*/scalapack/{debian_mpi.name}-tests/xdlu")
    # Its condition estimates and refinement depend on what earlier calls left on the stack: they
    # deadlock under a wrapper that only writes random bytes there.
    *settings, estimates = program.with_name("LU.dat").read_text().splitlines()
    assert estimates.startswith("T")
    (job.folder / "LU.dat").write_text("\n".join([*settings, "F\n"]))
    yielding = build("tools/yield_when_idle.c", "gcc", "-shared", "-fPIC")
    outcome = job.run(*debian_mpi.launch(4), program, LD_PRELOAD=f"{job.libmpiprof}:{yielding}")
    assert "240 tests completed and passed residual checks" in outcome.stdout
    assert " 0 tests completed and failed" in outcome.stdout and outcome.warnings == []
    report = job.report()
    sent, received = by_name(report, "bytes_sent"), by_name(report, "bytes_received")
    assert (sum(sent.get(name, 0) for name in ("Send", "Isend", "Rsend"))
            == sum(received.get(name, 0) for name in ("Recv", "Irecv")) > 0)


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_hybrid_example(job, build, mpi, compiler):
    source = SOURCE_ROOT / "examples" / "heat.c"
    program = build(source, mpi, "-fopenmp", "-lm", env={"OMPI_CC": compiler, "MPICH_CC": compiler})
    command = [*mpi.launch(2), "--bind-to", "none", program, 50]
    settings = {"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive"}
    assert job.preloaded(*command, **settings).stdout == job.run(*command, **settings).stdout
    report = job.report()
    assert pairs_of(report) == {(0, 1): (50, 50 * 4096), (1, 0): (50, 50 * 4096)}
    region = only(report["openmp"]["constructs"], kind="parallel", count=2 * 50)
    assert "omp parallel" in source.read_text().splitlines()[region["line"] - 1]
    assert [thread["role"] for thread in report["threads"]] == 2 * ["main", "openmp"]
    for thread in report["threads"]:
        wall_s = report["ranks"][thread["rank"]]["wall_s"]
        assert thread["measured_s"] == pytest.approx(wall_s, abs=1e-4)


@pytest.mark.parametrize("way", WAYS)
def test_the_hybrid_example_from_gcc_through_every_way_in(request, job, build, mpi, way):
    program = build(SOURCE_ROOT / "examples" / "heat.c", mpi, "-fopenmp", "-lm",
                    *link_flags(job, way))
    outcome = run_through(way, request, mpi, program, 10, OMP_NUM_THREADS=2,
                          OMP_WAIT_POLICY="passive")
    report, ranks = job.report(), ranks_of(way)
    assert outcome.warnings == [] and report["job"]["ranks"] == ranks
    assert by_name(report, "calls") == {name: count * ranks for name, count in HEAT_CALLS.items()}
    only(report["openmp"]["constructs"], kind="parallel", count=10 * ranks)
