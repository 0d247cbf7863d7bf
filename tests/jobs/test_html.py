"""The HTML report, as a reader meets it in a browser."""

import json
import re

import pytest

from counting import count, plant_counts
from harness import MPICH, OPEN_MPI, PROGRAMS, SOURCE_ROOT, STATES, line_of, only
from hostile import CLOSING, run_hostile_job
from test_huge_sums import save_huge_profile
from test_scale import merging_program
from user_api import linked_with
from written import Written, ns

MOST_BYTES = 5_000_000


def two_ranks():
    """Of 10 s, rank 0 works for 8 and rank 1 for 4."""
    written = Written(10, ranks=2, useful_s=[8, 4])
    for line in range(1, 41):
        written.site("MPI_Send", f"step{line}", line, line / 1000, calls=100 - line)
    written.stack(3, "main", "solve", "kernel").stack(1, "main", "solve").stack(2, "main", None)
    return written


def test_a_finding_leads_to_its_site_line_and_cause(job, build, page):
    source = "findings/mpi.c"
    report = job.profile(*OPEN_MPI.launch(2), build(source, OPEN_MPI), "late_send", "flawed", 30)
    finding = only(report["findings"], kind="late_sender")
    line = finding["line"]
    assert 0 <= line - line_of(source, "late_send") <= 1

    page.open_report(job, "--annotate", "mpi.c")
    assert page.texts("h2")[0] == "Findings"
    assert page.texts(".finding h3, .finding dd") == [
        part for each in report["findings"] for part in each["parts"].values() if part]
    page.click(".finding a", f"Site mpi.c:{line}")
    assert [(row["Call"], row["Calls"]) for row in page.rows("#mpi-call-sites tbody tr")] == [
        ("MPI_Recv", "30")]
    page.click("#mpi-call-sites a", f"mpi.c:{line}")
    assert page.texts(".marked .code") == [(PROGRAMS / source).read_text().splitlines()[line - 1]]
    page.click("nav a", "Summary")
    page.click(".finding dd a", f"mpi.c:{line}")
    assert page.marked()["Line"] == str(line)
    page.back()
    page.click(".finding a", "Rank 1")
    assert page.texts(".chip strong") == ["rank 1"]
    assert page.texts("h2")[:2] == ["Beside the mean", "Timeline"]

    page.go_to("view=all&mpi-call-sites.sort=-time&callers-of-mpi-call-sites.find=MPI_Init")
    assert not any(call.startswith("MPI_Init") for call in page.column("mpi-call-sites", "Call"))
    assert all(row["Note"] == "outside the measured time"
               for row in page.rows("#callers-of-mpi-call-sites tbody tr") if row["Time"])
    samples = only(report["samples"]["states"], state="useful")["samples"]
    assert re.search(rf"rest on {samples:,} samples? of useful work. The profiler cost .*%",
                     page.texts("#where-the-time-went")[0])

    page.open_report(job)
    assert "Source" not in page.texts("h2") and "#include" not in job.text("report.html")


def test_bars_and_efficiency(job, page):
    two_ranks().save(job)
    page.open_report(job)
    assert page.texts("#where-the-time-went .gauge") == ["Useful work60.0%12.0 s", "MPI40.0%8.00 s"]
    assert {"Parallel efficiency60.0%", "Load balance75.0%", "Communication80.0%"} <= set(
        page.texts("#efficiency .gauge"))
    for table in ("ranks", "threads"):
        whole = page.widths(f"#{table} .stack")[0]
        assert [width / whole for width in page.widths(f"#{table} .stack span")] == pytest.approx(
            [0.8, 0.2, 0.4, 0.6], abs=0.01)

    page.open_report(job, "--rank", 1)
    assert page.column("ranks", "Useful work") == ["4.00 s"]
    assert page.column("hot-functions-beside-the-job-s-mean", "Function")[0] == "kernel"


def test_every_table_of_the_text_is_in_the_page(job, build, page):
    job.run(job.mpiprof, "run", "--memory", "--counters", "page-faults", "--", *OPEN_MPI.launch(2),
            build("counters/hybrid.c", OPEN_MPI, "-fopenmp", *linked_with(job)))
    page.open_report(job)
    titles = page.each("table:not(.listing)", "e.closest('.block').firstChild.firstChild.innerText")
    text = job.run(job.mpiprof, "report", "profile", "--all").stdout
    # In the text, a table is a title and then a line of headings with two spaces between them.
    in_text = re.findall(r"\n\n([A-Z]\S*(?: \S+)*)\n *[A-Z][\w.]*(?: \w+)*  +[A-Za-z]", text)
    assert len(in_text) >= 20 and set(in_text) <= set(titles)


@pytest.mark.parametrize("right, wrong, complaint", [
    ('"wall_s":10.0,"started', '"wal_s":10.0,"started', 'no field "wall_s"'),
    ('"mpi_load_balance":', '"mpi_balance":', 'no field "mpi_load_balance"'),
    ('"path":"ranks"', '"path":"rank"', 'no table "ranks"'),
    ('"field":"least_bytes"', '"field":"least"', 'no column "least_bytes"'),
])
def test_a_picture_that_lacks_its_data_fails_loudly(job, browser, right, wrong, complaint):
    two_ranks().add("mpi_sizes", name="MPI_Send", module="b1", offset=1, least_bytes=8,
                    messages=1).save(job)
    browser.open_report(job)
    (job.folder / "wrong.html").write_text(job.text("report.html").replace(right, wrong))
    browser.open(job.folder / "wrong.html", "view=all")
    assert "cannot show the report" in browser.texts("main")[0]
    assert complaint in " ".join(browser.complaints()).replace("\\", "")


def test_tables_sort_search_and_grow(job, page):
    two_ranks().save(job)
    page.open_report(job)
    sites = "mpi-call-sites"
    assert page.column(sites, "Time")[:2] == ["80.0 ms", "78.0 ms"]
    page.click(f"#{sites} th button", "Calls")
    assert page.column(sites, "Calls")[:2] == ["198", "196"]
    page.click(f"#{sites} th button", "Calls")
    assert page.column(sites, "Calls")[:2] == ["120", "122"]
    page.click(f"#{sites} th button", "Where")
    assert len(page.column(sites, "Where")) == 16
    page.click(f"#{sites} p button", "Show more")
    assert page.column(sites, "Where") == [f"app.c:{line}" for line in range(1, 41)]
    page.find(f"#{sites} input").send_keys(" STEP4 send")
    assert page.column(sites, "Function") == ["step4", "step40"]


def test_counters(job, build, page):
    source = "counters/hybrid.c"
    count(job, "page-faults", *OPEN_MPI.launch(2),
          build(source, OPEN_MPI, "-fopenmp", *linked_with(job)))
    plant_counts(job, {"cycles": 4000, "instructions": 10000, "PAPI_DP_OPS": 3 * 10**9,
                       "<b>absent": None}, scaled=["cycles"])
    page.open_report(job)
    assert page.rows("#counters-in-all tbody tr") == [{
        "Scope": "total", "PAPI_DP_OPS": "12,000,000,000", "cycles": "~16,000",
        "instructions": "40,000"}]
    assert page.rows("#derived-figures-in-all tbody tr") == [{
        "Scope": "total", "IPC": "~2.5", "Double FLOP/s": "6.00 G"}]
    assert page.column("counters-by-rank", "instructions") == ["20,000"] * 2
    assert page.column("counters-by-thread", "Rank.thread") == ["0.0", "0.1", "1.0", "1.1"]
    assert page.column("derived-figures-by-named-region", "IPC") == ["~2.5"]
    assert set(page.column("counters-by-openmp-region", "Where")) == {
        f"hybrid.c:{line_of(source, marker)}" for marker in ("uneven", "tasks")}


def test_the_flame_graph_zooms(job, page):
    def frames():
        widths = page.widths(".flame button")
        return {name: round(6 * width / widths[0], 1)
                for name, width in zip(page.texts(".flame button"), widths)}

    two_ranks().save(job)
    page.open_report(job)
    whole = {"all": 6, "main": 6, "solve": 4, "kernel": 3, "[app code under main]": 2}
    assert frames() == whole
    page.click(".flame button", "solve")
    assert frames() == {"all": 6, "main": 6, "solve": 6, "kernel": 4.5}
    page.click(".flame button", "all")
    assert frames() == whole
    page.find("#flame-graph input").send_keys("Kern")
    assert page.texts(".flame .found") == ["kernel"]


def test_the_flame_graph_s_waits_are_explained_and_can_be_hidden(job, page):
    written = Written(10, useful_s=[6]).stack(6, "main").stack(3, "main").stack(1, "main")
    for row, state in zip(written.tables["samples"][1:], ("mpi", "profiler")):
        row["state"] = state
    written.save(job)
    page.open_report(job, at="view=code")
    assert page.each(".flame button", "e.title")[1:] == [
        "main: 10.0 s, 100.0% of all", "[MPI]: 3.00 s, 30.0% of all",
        "[profiler]: 1.00 s, 10.0% of all"]
    assert re.search(r"includes the waits.*\[profiler\] is time in", page.find("#flame-graph").text)
    page.find("#flame-graph [type=checkbox]").click()
    assert page.each(".flame button", "e.title")[1:] == ["main: 6.00 s, 100.0% of all"]
    assert page.column("hot-functions", "Self") == ["6.00 s"]


def test_without_stacks_the_flame_graph_has_functions_and_lines(job, page):
    written = Written(10).stack(3, "solve").stack(1, "pack", file="halo.c")
    written.tables["sampling"][0]["stacks"] = 0
    written.save(job)
    page.open_report(job)
    widths = page.widths(".flame button")
    assert dict(zip(page.texts(".flame button"), (round(4 * w / widths[0], 1) for w in widths))) \
        == {"all": 4, "solve": 3, "pack": 1, "app.c:1": 3, "halo.c:1": 1}


def test_heat_map_and_message_sizes(job, page):
    written = two_ranks().add("mpi_pairs", **{"from": 0, "to": 1}, messages=4, bytes=3072)
    for offset, least_bytes, messages in ((1, 512, 3), (2, 1024, 1)):
        written.add("mpi_sizes", name="MPI_Send", module="b1", offset=offset,
                    least_bytes=least_bytes, messages=messages)
    written.save(job)
    page.open_report(job)
    assert page.each(".cells canvas", "[...e.getContext('2d').getImageData(0, 0, 2, 2).data]"
                     )[0][3::4] == [0, 255, 0, 0]
    page.point_at(".cells", 0.75, 0.25)
    assert page.texts("#rank-to-rank .readout") == ["From rank 0 to rank 1: 4 messages, 3.00 KiB"]
    assert page.texts("#message-sizes .gauge") == ["512 B to <1.00 KiB75.0%3",
                                                   "1.00 KiB to <2.00 KiB25.0%1"]
    page.click("#message-sizes option", "MPI_Send at app.c:2")
    assert page.texts("#message-sizes .gauge") == ["1.00 KiB to <2.00 KiB100.0%1"]


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    return sum(weight * ((value + 0.055) / 1.055) ** 2.4
               for weight, value in zip((0.2126, 0.7152, 0.0722), channels))


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_light_and_dark(job, page, scheme):
    def is_dark():
        paper = luminance(page.each("section", "getComputedStyle(e).backgroundColor")[0])
        for colour in set(page.each("h2, th, a, .quiet", "getComputedStyle(e).color")):
            darker, lighter = sorted([paper, luminance(colour)])
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5
        for colour in page.each(".swatch", "getComputedStyle(e).backgroundColor"):
            darker, lighter = sorted([paper, luminance(colour)])
            assert (lighter + 0.05) / (darker + 0.05) >= 2
        return paper < 0.5

    job.run(job.mpiprof, "merge", two_ranks().save(job, "old"), "-o", "profile")
    profile = json.loads(job.text("profile.json"))
    profile["thread_states"] = [
        {"rank": rank, "thread": 0, "state": state.removesuffix("_s"), "time_ns": ns(1)}
        for rank in range(2) for state in STATES]
    (job.folder / "profile.json").write_text(json.dumps(profile))
    page.prefer(scheme)
    page.open_report(job)
    assert is_dark() == (scheme == "dark")
    page.find("#theme").click()
    assert is_dark() != (scheme == "dark")
    for style in ("backgroundImage", "backgroundColor"):
        assert len(set(page.each(".swatch", f"getComputedStyle(e).{style}"))) == len(STATES)


def test_4096_ranks_with_every_row(job, page):
    ranks, late = 4096, 2731
    written = Written(10, ranks=ranks, useful_s=[9 if rank == late else 5 for rank in range(ranks)])
    for rank in range(ranks):
        written.add("mpi_pairs", **{"from": rank, "to": (rank + 1) % ranks}, messages=1, bytes=rank)
    written.save(job)
    page.open_report(job)
    assert (job.folder / "report.html").stat().st_size < MOST_BYTES
    assert len(page.each("body *", "0")) < 3000
    heights = page.each(".skyline .state-0", "e.getBoundingClientRect().height")
    page.centred(page.find(f".skyline .stack:nth-child({heights.index(max(heights)) + 1})")).click()
    assert page.texts(".chip strong") == [f"rank {late}"]
    assert page.texts("#where-the-time-went .gauge")[0] == "Useful work90.0%9.00 s5.00 s"
    page.go_to("view=mpi")
    page.point_at(".cells", 0.5, 0.5)
    assert re.fullmatch(r"From ranks 20(32-2047|48-2063) to ranks 20\d\d-20\d\d: .*",
                        page.texts("#rank-to-rank .readout")[0])
    assert page.driver.execute_script("""return JSON.parse(document.getElementById("data")
        .textContent).heat_map.bytes.reduce((a, b) => a + b)""") == sum(range(ranks))
    assert page.column("heaviest-rank-pairs-point-to-point", "From")[0] == "4095"


def test_4096_folded_ranks(job, build, page):
    job.run(merging_program(job, build, "sequential.c", MPICH), 4096, 2, 20)
    folded = job.report()["job"]["folded_rank_count"]
    page.open_report(job)
    assert (f'The other {folded:,} are summed as rank "other"'
            in page.find("#ranks-and-threads-section").text)
    page.point_at(".cells", 0.995, 0.995)
    assert "From the other ranks to the other ranks" in page.texts("#rank-to-rank .readout")[0]


def test_long_tables_keep_their_costliest_rows(job, page):
    written = Written(100, useful_s=[50])
    for line in range(1, 3001):
        written.site("MPI_Send", "f<" * 500, line, line / 1e5).stack(line / 1e5, f"{line}" * 300)
    written.save(job)
    page.open_report(job)
    assert (job.folder / "report.html").stat().st_size < MOST_BYTES
    assert page.column("mpi-call-sites", "Where")[0] == "app.c:3000"
    shown, left_out = re.search(r"of (\d+)\..*leaves out ([\d,]+) rows",
                                page.texts("#mpi-call-sites p")[0]).groups()
    assert int(shown) + int(left_out.replace(",", "")) == 3000
    page.open_report(job, "--all")
    assert page.texts("#mpi-call-sites p") == ["Rows 1 to 16 of 3,000.Show more"]


def test_long_sources_are_folded_and_missing_ones_say_so(job, page):
    (job.folder / "app.c").write_text("".join(f"\tline {n}\n" for n in range(1, 1001)))
    written = Written(10, useful_s=[5], folder=f"{job.folder}/./x/..")
    written.site("MPI_Send", "main", 100, 5).stack(1, "lost", file="gone.c").save(job)
    page.open_report(job, "--annotate")
    page.click("#mpi-call-sites a", "app.c:100")
    assert (page.marked()["Share"], page.marked()["Code"]) == ("50.0%", "\tline 100MPI 5.00 s")
    page.click(".fold button", "\u22ef 95 lines")
    assert page.texts(".listing .quiet") == [str(line) for line in range(1, 105)]
    page.back()
    page.click("#hot-lines a", "gone.c:1")
    assert page.texts("#annotated-source .warning") == ["This source is missing."]


def test_users_text_stays_text(job, page):
    run_hostile_job(job)
    page.open_report(job, "--annotate")
    spelled = r"""=<!--<script>"'&amp;\x1b[31m\x07\xc2\x9b\xe2\x80\xae"""
    assert spelled in page.column("communicators", "Name")
    assert [(row["Region"], row["Calls"]) for row in page.rows("#named-regions tbody tr")] == [
        (spelled, "1")]
    assert page.column("mpi-files-with-bandwidth-per-rank", "Path") == [spelled]
    assert page.column("mpi-call-sites", "Where")[0].startswith(f"{spelled}.c:")
    assert page.texts(".listing .code")[-1] == f"// {CLOSING.decode()}{spelled}"
    assert CLOSING.decode() in page.texts("h1")[0] and CLOSING.decode() in page.driver.title
    assert page.each("script, img", "e.tagName") == ["SCRIPT", "SCRIPT"]

    name = CLOSING.decode()
    Written(9, useful_s=[5]).site("MPI_Recv", name, 1, 4).stack(5, name).save(job)
    page.open_report(job)
    assert page.texts(".flame button") == ["all", name]
    assert page.column("hot-functions", "Function") == [name]


def test_allocation_sites(job, build, page):
    source = "memory/planted.c"
    job.run(job.mpiprof, "run", "--memory", build(source, "gcc", "-pthread"))
    page.open_report(job)
    summit = only(page.rows("#heap-by-allocating-line tbody tr"),
                  Where=f"planted.c:{line_of(source, 'summit')}")
    assert (summit["Peak"], summit["At end"]) == ("38.1 MiB", "0")


def test_a_job_that_did_not_finish(job, page):
    (job.folder / "profile.json").write_bytes(
        (SOURCE_ROOT / "tests/data/version1_incomplete.json").read_bytes())
    page.open_report(job)
    assert page.texts("header .warning")[0].startswith("INCOMPLETE")


def test_a_dump_says_what_it_covers(job, build, page):
    job.profile(build("counters/serial.c", "gcc", "-pthread", *linked_with(job)), "dump")
    (job.folder / "profile.dump1.json").replace(job.folder / "profile.json")
    page.open_report(job)
    assert page.texts("header .warning")[0].startswith("This is a dump")


def test_refusals(job):
    (job.folder / "app.c").write_text("kept\n")
    Written(10, useful_s=[5], folder=job.folder).site("MPI_Send", "main", 1, 5).save(job)
    for arguments, status, complaint in (
            (["--annotate"], 2, "needs --format html"),
            (["--format", "html", "app.c"], 2, "give one profile"),
            (["--format", "html", "--annotate", "other.c"], 1, "cannot annotate other.c"),
            (["--format", "html", "--annotate", "-o", "app.c"], 2, "destroy a source file"),
            (["--format", "html", "-o", "/dev/full"], 1, "No space left")):
        assert complaint in job.run(job.mpiprof, "report", "profile", *arguments,
                                    status=status).stderr
    assert job.text("app.c") == "kept\n"


def test_a_program_with_no_lines_still_gets_its_page(job, page):
    written = Written(10, useful_s=[5]).site("MPI_Send", "main", 1, 5)
    del written.tables["locations"]
    written.save(job)
    made = job.run(job.mpiprof, "report", "profile", "--format", "html", "--annotate",
                   "-o", "report.html")
    assert "with -g" in made.stderr and "no source code" in made.stderr
    page.open(job.folder / "report.html")
    assert page.column("longest-mpi-call-sites", "Time") == ["5.00 s"]
    job.run(job.mpiprof, "report", "profile", "--format", "html", "--annotate", "app.c", status=1)


def test_a_long_name_is_short_but_for_its_tooltip(job, page):
    name = f"grid<{'pair<int, int>, ' * 500}&a::operator> >::operator<< <char>"
    Written(10).site("MPI_Send", name, 1, 1).stack(3, "main", name).save(job)
    page.open_report(job)
    short = "grid<>::operator<< <>"
    assert page.column("hot-functions", "Function")[0] == short
    assert short in page.texts(".flame button")
    assert name in page.each("#hot-functions td", "e.title")


def test_sums_past_64_bits(job, page):
    save_huge_profile(job)
    page.open_report(job)
    assert page.texts("#where-the-time-went .gauge")[0] == "Useful work60.0%398131000000000 s"
    assert page.column("mpi-functions", "Sent") == ["217 ZiB"]
