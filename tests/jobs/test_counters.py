"""--counters, against programs that take known numbers of page faults and software events."""

import shutil

import pytest

from counting import (FAULTS, count, machine_counts, need, need_papi, plant_counts,
                      pretend_processor)
from harness import OPEN_MPI, line_of, only
from user_api import EXAMPLES, linked_with, regions_of


def about(count):
    return pytest.approx(count, rel=0.02)


def by_region(report, counter):
    return {name: region["counters"][counter] for name, region in regions_of(report).items()}


def source_of(report, counter):
    return only(report["sources"], name=f"counter {counter}")


@pytest.fixture
def serial(job, build):
    return build("counters/serial.c", "gcc", "-pthread", *linked_with(job))


@pytest.fixture(params=FAULTS)
def event(request, job, build):
    need("page-faults")
    if request.param != "page-faults":
        pretend_processor(job, build)
    return request.param


def test_a_region_reports_the_pages_that_it_touches(job, serial, event):
    outcome, report = count(job, event, serial, "nest", event.swapcase())
    assert outcome.warnings == []
    assert by_region(report, event) == about({"outer": 5000, "inner": 3000, "brief": 2000,
                                              "left open": 4000})
    assert outcome.stdout.split() == [str(by_region(report, event)["inner"]), "-1"]
    assert [thread["counters"][event] for thread in report["counters"]["threads"]] \
        == about([10000, 2000])
    assert source_of(report, event)["status"] == "measured"
    assert f"{by_region(report, event)['inner']:,}" in job.text()


def test_only_the_profiled_time_counts(job, serial, event):
    _, report = count(job, event, serial, "window")
    assert by_region(report, event) == about({"all": 5000})
    assert report["counters"]["job"]["counters"] == about({event: 5000})


@pytest.mark.parametrize("compiler, event", [("gcc", FAULTS[0]), ("clang", FAULTS[0]),
                                             ("gcc", FAULTS[1])], indirect=["event"])
def test_ranks_threads_and_parallel_regions(job, build, compiler, event):
    source = "counters/hybrid.c"
    program = build(source, OPEN_MPI, "-fopenmp", *linked_with(job), env={"OMPI_CC": compiler})
    outcome, report = count(job, event, *OPEN_MPI.launch(2), program)
    assert outcome.warnings == []
    counters = report["counters"]
    assert by_region(report, event) == about({"step": 15000})
    assert {row["line"]: row["counters"][event] for row in counters["parallel_regions"]} \
        == about({line_of(source, "uneven"): 12000, line_of(source, "tasks"): 8000})
    # Starting the OpenMP runtime takes a few more.
    assert [row["counters"][event] for row in counters["ranks"]] \
        == pytest.approx([11500, 12500], rel=0.04)
    for rank in counters["ranks"]:
        main, worker = (row["counters"][event] for row in counters["threads"]
                        if row["rank"] == rank["rank"])
        assert main >= 3500 and worker >= 4000 and main + worker == rank["counters"][event]


@pytest.mark.parametrize("rate", [250, 0])
def test_plain_threads_count(job, build, event, rate):
    program = build("counters/threads.c", "gcc", "-pthread", *linked_with(job))
    report = job.profile(program, MPIPROF_COUNTERS=event, MPIPROF_SAMPLE_RATE=rate)
    assert source_of(report, event)["status"] == "measured"
    assert by_region(report, event)["late"] == about(1000)
    assert report["counters"]["job"]["counters"][event] == pytest.approx(12500, rel=0.04)
    threads = {row["thread"]: row["counters"][event] for row in report["counters"]["threads"]}
    assert [threads.pop(0), threads.pop(1)] == pytest.approx([1000, 2500], abs=300)
    # The brief threads take the long one's place, if that is sampled and so has a row.
    assert sorted(threads.values()) == pytest.approx([3000, 6000] if rate else [9000], abs=300)
    assert rate or (list(threads) == [None] and "0.rest" in job.full_text())


def test_a_dump_has_the_counts_so_far_and_adds_none(job, serial, event):
    """With no samples, whose own faults would hide a few of the dump's."""
    _, report = count(job, event, serial, "dump", MPIPROF_SAMPLE_RATE=0)
    dumped = job.report("profile.dump1.json")
    assert by_region(dumped, event) == pytest.approx({"all": 1000}, abs=10)
    assert by_region(report, event) == pytest.approx({"all": 2000}, abs=10)


def test_a_killed_job_gives_no_stale_counts(job, build):
    need("page-faults")
    program = build("counters/hybrid.c", OPEN_MPI, "-fopenmp", *linked_with(job),
                    env={"OMPI_CC": "gcc"})
    _, report = count(job, "page-faults", *OPEN_MPI.launch(1), program, "die", status=None)
    assert report["counters"] is None
    assert source_of(report, "page-faults")["status"] == "unavailable"


def test_a_closed_descriptor_is_left_to_the_program(job, serial):
    need("page-faults")
    _, report = count(job, "page-faults", serial, "descriptors")
    assert by_region(report, "page-faults") == {"closing": None}
    assert "closed" in source_of(report, "page-faults")["reason"]


def test_threads_past_half_the_descriptors_leave_their_sums_missing(job, build):
    need("page-faults")
    program = build("counters/team.c", "gcc", "-fopenmp", *linked_with(job))
    # The main thread's counters alone pass the half, as workers that start at once see the same.
    _, report = count(job, "page-faults,minor-faults,major-faults,task-clock", "prlimit",
                      "--nofile=13", program)
    assert "ulimit -n" in source_of(report, "page-faults")["reason"]
    assert report["counters"]["job"]["counters"]["page-faults"] is None
    assert "Counters by thread" in job.text() and "Counters in all" not in job.text()


def test_names_as_people_type_them(job, serial):
    need("page-faults")
    outcome, report = count(job, " Page-Faults , task-clock,,faults\r\n", serial, "window")
    assert outcome.warnings == []
    assert list(report["counters"]["job"]["counters"]) == ["page-faults", "task-clock"]


@pytest.mark.parametrize("typed, meant", [("page-fault", "page-faults"),
                                          ("PAPI_L2_DCN", "PAPI_L2_DCM"),
                                          ("cache", "cache-misses")])
def test_an_unknown_name_lists_near_matches(job, serial, typed, meant):
    if meant.startswith("PAPI"):
        need_papi(job)
    outcome, report = count(job, typed, serial, "window")
    (warning,) = outcome.warnings
    assert meant in warning.partition("near matches")[2]
    assert by_region(report, typed) == {"all": None}


def test_names_past_the_limit_are_refused(job, serial):
    outcome, report = count(job, ",".join(f"x{number}" for number in range(18)), serial, "window")
    assert outcome.warnings[-1].endswith("left out: x16,x17")
    assert len(report["counters"]["job"]["counters"]) == 16


@pytest.mark.parametrize("event", ["instructions", "PAPI_TOT_INS", "PAPI_FP_OPS"])
def test_a_counter_that_the_machine_lacks_is_not_zero(job, serial, event):
    if machine_counts("instructions"):
        pytest.skip("this machine has hardware counters")
    if event == "PAPI_FP_OPS":
        need_papi(job)
    outcome, report = count(job, event, serial, "window")
    source = source_of(report, event)
    assert source["status"] == "unavailable" and source["reason"] in outcome.warnings[0]
    assert "no counter of that name" not in source["reason"]
    assert by_region(report, event) == {"all": None}
    assert f"counter {event} unavailable" in job.text()


def test_the_kernel_serves_common_presets_without_papi(job, serial, prefix, tmp_path):
    shutil.copytree(prefix, tmp_path / "bare", symlinks=True,
                    ignore=shutil.ignore_patterns("papi.so"))
    job.run(serial, "spin" if machine_counts("instructions") else "window",
            LD_PRELOAD=tmp_path / "bare/lib/libmpiprof.so", LD_LIBRARY_PATH=tmp_path / "bare/lib",
            MPIPROF_COUNTERS="papi_tot_ins,PAPI_FP_OPS,instructions")
    report = job.report()
    preset, kernel = source_of(report, "PAPI_TOT_INS"), source_of(report, "instructions")
    assert (preset["status"], preset["reason"]) == (kernel["status"], kernel["reason"])
    assert "PAPI cannot be used" in source_of(report, "PAPI_FP_OPS")["reason"]


@pytest.mark.parametrize("events", ["instructions,cycles", "PAPI_TOT_INS,PAPI_TOT_CYC",
                                    "instructions,cycles,branches,branch-misses,cache-misses,"
                                    "cache-references,L1-dcache-loads,L1-dcache-load-misses"])
def test_hardware_counters(job, serial, events):
    need("instructions")
    _, report = count(job, events, serial, "spin")
    counts = by_region(report, events.split(",")[0])
    assert counts["once"] > 3e8 and counts["twice"] == pytest.approx(2 * counts["once"], rel=0.2)
    assert 0.1 < regions_of(report)["once"]["derived"]["instructions_per_cycle"] < 10


def test_several_events_of_papi_and_the_kernel_at_once(job, build, serial):
    pretend_processor(job, build)
    faults = ["PAPI_TOT_INS", "PAPI_TOT_CYC", "L1D:REPLACEMENT", "cpu-cycles", "iTLB-load-misses"]
    _, report = count(job, ",".join([*faults, "PAPI_FOO", "major-faults"]), serial, "nest", "cs")
    brief = regions_of(report)["brief"]
    assert brief["counters"].pop("PAPI_FOO") is None and brief["counters"].pop("major-faults") < 40
    assert list(brief["counters"].values()) == about([2000] * len(faults))
    assert brief["derived"] == about({"instructions_per_cycle": 1})


def test_papi_takes_turns_with_more_events_than_the_processor_has(job, build, serial):
    pretend_processor(job, build)
    events = [f"INST_RETIRED:ANY_P:c={mask}" for mask in range(1, 15)]
    outcome, report = count(job, ",".join(events), serial, "window")
    assert outcome.warnings == []
    assert regions_of(report)["all"]["counters"] == about(dict.fromkeys(events, 5000))


def need_software_defined_events(job):
    need_papi(job)
    if job.run("gcc", "-E", "-include", "sde_lib.h", "-xc", "/dev/null", status=None).status != 0:
        pytest.skip("this PAPI has no library of software-defined events")


def test_software_defined_events(job, build):
    need_software_defined_events(job)
    program = build("counters/with_papi.c", "gcc", "-fopenmp", "-lsde", *linked_with(job))
    cells, level, absent = (f"sde:::solver::{name}" for name in ("cells", "level", "absent"))
    _, report = count(job, f"{cells},{level},{absent}", program)
    assert regions_of(report)["solve"]["counters"] == {cells: 1234, level: None, absent: None}
    assert report["counters"]["job"]["counters"][cells] == 1239
    assert "fell" in source_of(report, level)["reason"]
    assert source_of(report, absent)["status"] == "unavailable"


def test_a_program_that_uses_papi_keeps_working(job, build):
    event = FAULTS[1]
    need_software_defined_events(job)
    pretend_processor(job, build)
    program = build("counters/with_papi.c", "gcc", "-fopenmp", "-DOWN_PAPI", "-lpapi", "-lsde",
                    *linked_with(job))
    outcome, report = count(job, event, program, event)
    assert int(outcome.stdout) == about(3000)
    assert by_region(report, event) == about({"solve": 4000})


def test_derived_figures_and_scaled_counts(job, serial):
    count(job, "page-faults", serial, "window")
    plant_counts(job, {"cycles": 4000, "PAPI_TOT_INS": 10000, "cache-references": 200,
                       "cache-misses": 25, "PAPI_DP_OPS": 6_000_000_000}, scaled=["cycles"])
    report = job.report()
    whole, region = report["counters"]["job"], regions_of(report)["all"]
    assert whole["derived"] == {"instructions_per_cycle": 2.5, "cache_miss_rate": 0.125,
                                "double_flops_per_s": 3e9}
    assert whole["scaled_counters"] == region["scaled_counters"] == ["cycles"]
    assert whole["scaled_derived"] == ["instructions_per_cycle"]
    assert region["derived"]["double_flops_per_s"] == about(6e9 / region["time_s"])
    text = job.run(job.mpiprof, "report", "profile.json").stdout
    assert "~4,000" in text and "took turns" in text
    assert ["total", "~2.5", "12.5%", "3", "G"] in map(str.split, text.splitlines())


def test_the_rate_in_a_region_that_all_threads_begin(job, build):
    count(job, "page-faults", build("counters/team.c", "gcc", "-fopenmp", *linked_with(job)))
    plant_counts(job, {"PAPI_FP_OPS": 10**9})
    region = regions_of(job.report())["each"]
    longest_s = max(thread["measured_s"] for thread in region["threads"])
    assert longest_s < region["time_s"] / 2
    assert region["derived"] == about({"flops_per_s": 4e9 / longest_s})


def test_runs_with_different_counters_are_not_summed(job, serial):
    count(job, "page-faults", serial, "window")
    count(job, "task-clock", "-o", "first", serial, "window")
    refusal = job.run(job.mpiprof, "merge", "profile.json", "first.json", "-o", "sum", status=1)
    assert "the same counters" in refusal.stderr


def test_the_kernel_s_own_accounts_agree(job, build):
    need("task-clock")
    program = build("sampling/split.c", "gcc", "-pthread")
    _, report = count(job, "task-clock,minor-faults", program)
    main = only(report["threads"], thread=0)
    counts = only(report["counters"]["threads"], thread=0)["counters"]
    assert counts["minor-faults"] == pytest.approx(main["minor_faults"], abs=100)
    sampled_s = sum(row["self_s"] for row in report["samples"]["functions"])
    assert report["counters"]["job"]["counters"]["task-clock"] > 0.8e9 * sampled_s > 0.2e9


def test_the_example(job, build):
    need("page-faults")
    program = build(EXAMPLES / "counters.c", "gcc", "-fopenmp", *linked_with(job))
    faults = by_region(count(job, "page-faults", program, OMP_NUM_THREADS=2)[1], "page-faults")
    # The fewest are with huge pages. The profiler's first use of its own pages may fall in either.
    assert faults["first touch"] >= 16
    assert faults["second sweep"] < max(16, faults["first touch"] / 100)
