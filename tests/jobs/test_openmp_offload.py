"""Offloading, on LLVM's host plugin, and target regions that find no device."""

import re
from pathlib import Path

import pytest

from harness import OPEN_MPI, line_of, only, output_of
from openmp import OpenMp, Run, near
from user_api import linked_with, regions_of

SOURCE = "openmp/offload.c"


class Offload(OpenMp):
    """Builds with the clang that can offload, and runs on its libomp or on another."""

    def __init__(self, job, build, toolchain, libomp):
        # libomptarget finds the runtime under the second name.
        self.links = job.folder.parent / "libomp"
        self.links.mkdir()
        for name in "libomp.so.5", "libomp.so":
            (self.links / name).symlink_to(libomp)
        super().__init__("libomp", job, build, f"{self.links}:{toolchain}/lib")
        self.clang = str(toolchain / "clang")
        self.lib = toolchain / "lib"

    def offloading(self, *flags):
        return self.program("offload.c", *linked_with(self.job), *flags, compiler=self.clang)

    def case(self, name, **variables):
        return self.finish("offload.c", self.job.run(self.offloading(), name,
                                                     **{**self.variables, **variables}))


@pytest.fixture
def offload(request, job, build):
    toolchain = Path(request.config.getoption("--offload") or "/nonexistent").resolve()
    if not (toolchain / "clang").exists():
        pytest.skip("no clang can offload: run tests/get-offload DIR, give --offload=DIR")
    folder = toolchain / "lib"
    if getattr(request, "param", None) == "current-libomp":
        folder = Path(request.config.getoption("--libomp") or "/nonexistent").resolve()
    if not (folder / "libomp.so.5").exists():
        pytest.skip("there is no current libomp: run tests/get-libomp DIR, give --libomp=DIR")
    return Offload(job, build, toolchain, folder / "libomp.so.5")


on_both = pytest.mark.parametrize("offload", ["libomp-19", "current-libomp"], indirect=True)


def status_of(report):
    return only(report["sources"], name="offload")["status"]


def total_of(run, field):
    return sum(row[field] for row in run.openmp["targets"])


def check_counts(run):
    fields = ["count", "kernels", "copies", "bytes_to_device", "bytes_from_device", "allocations",
              "bytes_allocated"]
    expected = {
        ("target", "warm_up"): [1, 1, 0, 0, 0, 0, 0],
        ("target", "kernel"): [3, 3, 6, 1200, 120, 6, 1320],
        ("enter_data", "data"): [1, 0, 1, 4000, 0, 2, 8000],
        ("update", "update"): [1, 0, 2, 28, 12, 0, 0],
        ("exit_data", "data"): [1, 0, 1, 0, 4000, 0, 0],
        ("enter_data", "enter"): [1, 0, 1, 200, 0, 1, 200],
        ("exit_data", "exit"): [1, 0, 1, 0, 200, 0, 0],
        ("alloc", "alloc"): [1, 0, 0, 0, 0, 1, 4000],
        ("copy", "copy_to"): [1, 0, 1, 444, 0, 0, 0],
        ("copy", "copy_from"): [1, 0, 1, 0, 44, 0, 0],
        ("copy", "copy_async"): [1, 0, 1, 888, 0, 0, 0],
        ("free", "free"): [1, 0, 0, 0, 0, 0, 0],
    }
    assert {(row["kind"], row["line"]): [row[field] for field in fields]
            for row in run.openmp["targets"]} == {
        (kind, line_of(SOURCE, marker)): counts for (kind, marker), counts in expected.items()}
    assert run.row("targets", "kernel")["time_s"] == near(run.printed["kernel"])


@on_both
def test_every_operation_is_counted_at_its_line_as_the_runtime_logs_it(offload):
    kernels_and_copies = 16 | 32
    run = offload.case("constructs", LIBOMPTARGET_INFO=kernels_and_copies)
    check_counts(run)
    log = run.outcome.stderr
    ways = {"bytes_to_device": "host to device", "bytes_from_device": "device to host"}
    for field, way in ways.items():
        sizes = re.findall(f"Copying data from {way}.*?Size=(\\d+)", log)
        assert total_of(run, field) == sum(map(int, sizes))
    assert total_of(run, "copies") == log.count("Copying data from")
    assert total_of(run, "kernels") == log.count("Launching kernel")

    assert run.row("targets", "kernel")["kernel_s"] == near(run.printed["kernel"])
    assert run.total("offload_s") == pytest.approx(total_of(run, "wait_s"), abs=1e-5)
    assert status_of(run.report) == "measured"
    where = f"offload.c:{line_of(SOURCE, 'kernel')}"
    assert re.search(rf"^target +{where} +3 .* 1.17 KiB +120 B", offload.job.text(), re.MULTILINE)
    csv = offload.job.run(offload.job.mpiprof, "report", "profile.json", "--format", "csv").stdout
    assert len(re.findall("^openmp_target,", csv, re.MULTILINE)) == len(run.openmp["targets"])


def test_the_older_callbacks_give_the_same_counts_and_no_made_up_times(offload, build):
    older = build("openmp/old_callbacks.c", "clang", "-shared", "-fPIC")
    run = offload.case("constructs", LD_PRELOAD=older)
    check_counts(run)
    kernel = run.row("targets", "kernel")
    assert (kernel["kernel_s"], kernel["copy_s"]) == (None, None)
    assert run.row("targets", "copy_to")["time_s"] is None


@on_both
def test_a_kernel_on_the_hosts_threads_counts_once(offload):
    run = offload.case("teams")
    teams_s = sum(run.row("targets", marker)["time_s"] for marker in ("teams", "bare_teams"))
    assert teams_s == near(run.printed["teams"])
    inside = run.row("targets", "in_region")
    assert (inside["count"], inside["time_s"]) == (3, near(run.printed["inside"]))
    assert run.total("offload_s") == near(run.printed["teams"] + run.printed["inside"])
    assert [thread["role"] for thread in run.report["threads"]] == ["main", "openmp"]
    assert run.openmp["constructs"] == [run.construct("parallel", "host_region")]
    region = run.row("regions", "host_region")
    assert region["work_s"] == near(run.printed["inside"])
    assert region["offload_s"] == near(run.printed["inside"])
    assert region["imbalance_s"] == near(run.printed["late"], noise_s=0.04)


@on_both
def test_the_host_waits_for_a_deferred_kernel_only_when_it_stops_for_it(offload):
    run = offload.case("deferred")
    overlapped = run.row("targets", "overlapped")
    assert overlapped["function"] == "deferred"
    assert overlapped["time_s"] == near(run.printed["overlapped"])
    assert overlapped["wait_s"] == near(run.printed["taskwait"])
    assert run.construct("taskwait", "later_taskwait")["time_s"] == near(run.printed["taskwait"])
    assert regions_of(run.report)["overlap"]["offload_s"] == near(run.printed["taskwait"])
    assert run.row("targets", "enter_nowait", kind="enter_data")["bytes_to_device"] == 4000
    assert run.row("targets", "exit_nowait", kind="exit_data")["bytes_from_device"] == 4000
    assert run.row("tasks", "exit_nowait")["dependences"] == 1

    assert run.row("targets", "at_closing")["wait_s"] == near(run.printed["at_closing"])
    assert run.row("regions", "closing")["offload_s"] == near(run.printed["at_closing"])
    assert run.total("offload_s") == near(run.printed["taskwait"] + run.printed["at_closing"])
    (rank,) = run.report["ranks"]
    assert rank["threads"] == run.openmp["program"]["max_threads"] == 2
    assert run.total("measured_s") == near(2 * rank["wall_s"])


def test_a_wait_for_the_hosts_own_task_is_not_blamed_on_the_device(offload):
    run = offload.case("host_task")
    kernel_s = run.printed["short_kernel"]
    assert run.row("targets", "short_kernel")["wait_s"] <= 1.1 * kernel_s + 0.02
    assert run.construct("taskwait", "mixed_taskwait")["wait_s"] == near(
        run.printed["mixed"] - kernel_s, noise_s=0.03)
    assert run.total("offload_s") == pytest.approx(total_of(run, "wait_s"), abs=1e-5)


def test_offloading_is_left_out_before_a_reset_and_while_stopped(offload):
    row = (run := offload.case("selective")).row("targets", "selected")
    assert (row["count"], row["kernels"], row["bytes_to_device"]) == (2, 2, 8000)
    assert row["time_s"] == near(run.printed["kept"])


def test_a_job_that_is_killed_in_a_kernel_keeps_its_time_there(offload, job):
    outcome = job.run(job.mpiprof, "run", "--", offload.offloading(), "killed", status=None,
                      **offload.variables)
    run = Run(SOURCE, outcome, job.report())
    row = run.row("targets", "killed")
    assert (row["count"], row["bytes_to_device"]) == (1, 4000)
    assert row["time_s"] >= run.printed["killed"]
    assert run.total("offload_s") == pytest.approx(total_of(run, "wait_s"), abs=1e-5)


def test_ranks_offload_before_and_after_init(offload, job):
    flags = output_of(OPEN_MPI.tool("mpicc"), "--showme").split()[1:]
    program = offload.offloading("-DWITH_MPI", *flags)
    run = offload.finish("offload.c",
                         job.run(*OPEN_MPI.launch(2), program, "ranks", **offload.variables))
    row = run.row("targets", "selected")
    assert (row["count"], row["bytes_to_device"]) == (4, 16000)
    assert row["time_s"] - row["before_init_s"] == near(run.printed["in_run"])
    assert row["wait_s"] == near(run.printed["in_run"]) == run.total("offload_s")


def test_a_device_that_shows_nothing_is_said_to_be_unmeasured(offload):
    """Without libomp.so, libomptarget runs kernels and tells no tool."""
    (offload.links / "libomp.so").unlink()
    (offload.links / "libomp.so").symlink_to(offload.job.lib / "libmpiprof-dummy.so")
    run = offload.case("selective")
    assert run.openmp["targets"] == []
    assert status_of(run.report) == "unavailable"


def check_work_on_host(omp, run):
    """libomp runs it on one of its eight hidden helpers, and libgomp on a thread of the team."""
    body_s = run.printed["body"]
    task = run.row("tasks", "fallback")
    assert (task["count"], task["run_s"]) == (1, near(body_s))
    assert run.openmp["targets"] == []
    assert run.row("regions", "fallback_region")["management_s"] < body_s / 2
    (rank,) = run.report["ranks"]
    assert rank["threads"] == run.openmp["program"]["max_threads"] == 2
    helpers = [thread for thread in run.report["threads"] if thread["role"] == "helper"]
    helped_s = [] if omp.is_libgomp else [near(body_s)]
    assert [thread["measured_s"] for thread in helpers] == helped_s
    assert len(run.report["threads"]) == 2 + len(helpers)
    assert run.report["efficiency"]["parallel"] == near(
        run.total("useful_s") / 2 / rank["wall_s"])


def test_a_target_region_whose_devices_are_disabled_is_work(offload):
    run = offload.run("busy.c", "on_host", compiler=offload.clang, OMP_TARGET_OFFLOAD="disabled")
    check_work_on_host(offload, run)
    assert {thread["offload_s"] for thread in run.report["threads"]} == {None}


def test_a_target_region_with_no_device_is_work_wherever_it_runs(omp):
    run = omp.run("busy.c", "on_host")
    check_work_on_host(omp, run)
    assert run.total("offload_s") == 0
    if omp.is_libgomp:
        assert "ran on the host" in only(run.report["sources"], name="offload")["reason"]


def test_a_thread_that_writes_a_file_in_a_region_is_busy_and_makes_the_others_wait(omp):
    run = omp.run("busy.c", "writer")
    write_s = run.printed["write"]
    region = run.row("regions", "writing_region")
    # The program's clock also counts any wait for a core just before or after a call.
    queued_s = only(run.report["threads"], thread=1)["cpu_wait_s"]
    assert 0.9 * (write_s - queued_s) <= region["io_s"] <= 1.1 * write_s
    assert run.openmp["program"]["io_s"] == near(region["io_s"])
    assert region["work_s"] == near(write_s + run.printed["other"])
    assert region["imbalance_s"] == near(write_s + run.printed["other"], noise_s=0.03)
    assert run.construct("critical", "writing_critical")["work_s"] == near(write_s)
