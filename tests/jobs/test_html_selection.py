"""The HTML report's selection: its figures, the views that cannot follow it, and the address."""

import pytest
from selenium.webdriver import Keys

from harness import OPEN_MPI, line_of, only
from page_figures import check_selection, gauges, reads_as
from test_bins import hang_and_recover, phases
from test_html import two_ranks
from test_html_timeline import labels, slowing_job, with_last_rank_folded
from user_api import linked_with
from written import Written

HYBRID = "html/hybrid.c"


def chips(page):
    return page.texts(".chip strong")


def is_in_view(page, selector):
    return page.each(selector, """{
        const box = e.getBoundingClientRect();
        return Math.min(box.left, box.top) >= 0 && box.right <= innerWidth &&
            box.bottom <= innerHeight;
    }""")


def many_ranks():
    """Rank 4 of 44 is late. Each sends to the next, and has 40 sites."""
    written = Written(10, ranks=44, useful_s=[9 if rank == 4 else 5 for rank in range(44)])
    for rank, row in enumerate(written.tables["ranks"]):
        row["host"] = f"node{4 + rank // 22}"
        written.add("mpi_pairs", **{"from": rank, "to": (rank + 1) % 44}, messages=1, bytes=8)
    for line in range(1, 41):
        written.site("MPI_Send", f"step{line}", line, line / 1000)
    return written.stack(3, "main", "solve", "kernel").stack(1, "main", "pack", "kernel")


def test_figures_are_those_of_the_command(job, build, page):
    job.run(job.mpiprof, "run", "--memory", "--", *OPEN_MPI.launch(2),
            build(HYBRID, OPEN_MPI, "-fopenmp", *linked_with(job)), OMP_WAIT_POLICY="passive")
    wall_s = job.report()["job"]["wall_s"]
    stretch = f"from={0.2 * wall_s}&to={0.8 * wall_s}"
    by_time = {"hot-functions", "hot-lines", "named-regions", "mpi-call-sites", "openmp-constructs"}
    page.open_report(job, "--annotate", "hybrid.c", at="view=notes")
    for words, tables in (
            ("ranks=1", by_time | {"openmp-overheads", "heap-by-allocating-line", "blocked-time",
                                   "file-i-o-by-call-site", "file-i-o-by-file"}),
            ("ranks=0&thread=1", {"hot-functions", "openmp-constructs"}),
            ("thread=0", by_time),
            (f"ranks=1&{stretch}", by_time),
            (f"ranks=0&thread=0&{stretch}", by_time)):
        page.go_to(f"view=all&{words}")
        assert tables <= check_selection(job, page)[1], words

    page.go_to(f"view=all&thread=2&{stretch}")
    assert "only as a sum" in page.texts("#where-the-time-went .warning")[0]
    assert not page.each("#where-the-time-went .gauge, #hot-functions, .flame, .command", "0")

    page.go_to("view=details&function=main")
    nap = only(job.report()["blocked"]["sites"], line=line_of(HYBRID, "nap"))
    assert reads_as(only(page.rows("#what-it-calls tbody tr"), Function="[blocked]")["Time"],
                    nap["time_s"])

    page.go_to("view=regions")
    page.click("#named-regions a", "solve")
    solve = only(job.report()["regions"], name="solve")
    assert chips(page) == ["region solve"]
    assert reads_as(gauges(page, "#where-the-time-went")[0][3], solve["useful_s"])
    assert reads_as(gauges(page, ".factors")[0][2], solve["efficiency"]["parallel"])
    assert reads_as(page.column("hottest-functions", "Self")[0], solve["functions"][0]["self_s"])
    assert page.column("longest-mpi-call-sites", "Call") == ["MPI_Allreduce"]
    assert max(page.each(".strip > *", "e.offsetHeight")) > 0

    page.go_to("view=openmp&ranks=1&thread=2")
    assert {(row["Rank"], row["Thread"]) for row in page.rows(
        "#openmp-constructs-by-thread tbody tr")} == {("1", "2")}
    page.go_to("view=memory&ranks=1")
    assert page.column("heap-by-rank", "Rank") == ["1"]
    page.click("#heap-by-allocating-line a", f"hybrid.c:{line_of(HYBRID, 'field')}")
    assert page.texts(".marked .figures span") == ["Heap peak 2.00 MiB", "Allocated 2.00 MiB"]
    page.go_to("view=source")
    assert "Imbalance" in only(page.rows(".listing tbody tr"),
                               Line=str(line_of(HYBRID, "team")))["Code"]

    page.go_to("view=mpi")
    page.click("#mpi-call-sites a", "MPI_Allreduce")
    assert "main" in page.texts("#callers-of-mpi-call-sites")[0]
    assert len(page.widths("#mpi-time-by-rank .stack")) == 2


def test_a_rank_beside_the_mean_and_the_way_back(job, page):
    many_ranks().save(job)
    page.open_report(job, at="view=ranks-and-threads")
    ranks = "ranks-furthest-from-the-mean-useful-time-first"
    page.find(f"#{ranks} input").send_keys("4")
    assert page.column(ranks, "Rank") == ["4"]
    page.click(f"#{ranks} a", "4")
    assert chips(page) == ["rank 4"]
    assert gauges(page, "#where-the-time-went") == [
        ["Useful work", "", "90.0%", "9.00 s", "5.09 s"], ["MPI", "", "10.0%", "1.00 s", "4.91 s"]]
    assert page.texts("#efficiency .scope") == ["Of all ranks, not of rank 4"]

    page.click("nav a", "Ranks")
    assert "Balance between ranks" in page.texts(".aside summary")[0]
    assert not page.each("#balance-between-ranks", "0")
    page.centred(page.find(".aside summary")).click()
    page.wait_for("#balance-between-ranks .scope")
    page.click(f"#{ranks} a", "node4")
    assert chips(page) == ["ranks 0-21"]
    assert gauges(page, "#where-the-time-went")[0][3:] == ["114 s", "112 s"]

    box = page.centred(page.find(".controls input"))
    box.send_keys(Keys.CONTROL, "a", Keys.NULL, " 5 - 6, 40", Keys.ENTER)
    page.wait_for('[aria-label="Clear ranks 5-6, 40"]')
    page.click("nav a", "MPI")
    assert page.column("heaviest-rank-pairs-point-to-point", "From") == ["4", "5", "6", "39", "40"]
    page.click("#selection a", "Back to the whole job")
    assert chips(page) == [] and page.column("mpi-call-sites", "Time")[0] == "1.76 s"
    assert page.texts(".map .top a") == [str(rank) for rank in range(0, 44, 4)]
    page.back()
    assert chips(page) == ["ranks 5-6, 40"] and page.column("mpi-call-sites", "Time")[0] == "120 ms"


def test_a_rank_that_only_waits_is_shown_beside_the_mean(job, page):
    """Rank 0 works, all of rank 1's samples are in MPI, and rank 2 was not sampled."""
    name = "simulation::neighbours::half_list::build_with_newton_on"
    written = Written(6, ranks=3, useful_s=[6, 0, 0]).stack(6, "main", name)
    written.tables["samples"][1]["state"] = "mpi"
    del written.tables["samples"][2]
    written.save(job)
    page.open_report(job, at="ranks=1")
    row = only(page.rows("#hottest-functions tbody tr"), Function=name)
    assert (row["Self"], row["Job mean"]) == ("0", "2.00 s")
    assert page.each("#hottest-functions .scroller", "e.scrollWidth <= e.clientWidth") == [True]
    page.go_to("ranks=2")
    assert not page.each("#hottest-functions", "0")


def test_back_and_reload_keep_the_view(job, page):
    (job.folder / "app.c").write_text("".join(f"line {n}\n" for n in range(1, 1001)))
    written = two_ranks()
    for place in written.tables["locations"] + written.tables["frames"]:
        place["file"] = f"{job.folder}/app.c"
    written.save(job)
    page.prefer("light")
    page.open_report(job, "--annotate", at="view=all&ranks=1")
    page.click(".flame button", "solve")
    page.find("#flame-graph [type=search]").send_keys("kern")
    page.click("#mpi-call-sites th button", "Calls")
    page.find("#mpi-call-sites input").send_keys("step3")

    def view():
        return (chips(page), page.texts(".flame button"), page.texts(".found"),
                page.column("mpi-call-sites", "Where"),
                page.each("#mpi-call-sites input", "e.value"))

    before = view()
    assert before[1:3] == (["all", "main", "solve", "kernel"], ["kernel"])
    assert before[3][:2] == ["app.c:3", "app.c:30"]
    page.click("#mpi-call-sites a", "app.c:35")
    page.find("#theme").click()
    assert page.marked()["Line"] == "35"
    page.back()
    assert view() == before and page.focused() == "app.c:35"
    assert is_in_view(page, ":focus") == [True]
    page.reload()
    assert view() == before and page.each("html", "e.className") == ["dark"]
    page.change_history("history.forward()")
    page.reload()
    assert page.marked()["Line"] == "35"

    page.focus(".fold button", "\u22ef 956 lines")
    page.press(Keys.ENTER)
    assert page.focused() == "45line 45"


def test_keys_alone(job, page):
    many_ranks().save(job)
    page.open_report(job, at="view=code")
    page.focus(".flame button", "all")
    page.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.ENTER)
    assert page.focused() == "pack"
    assert page.texts(".flame button") == ["all", "main", "pack", "kernel"]
    page.find("#flame-graph [type=search]").send_keys("kernel")
    assert page.texts(".matches > *") == [
        "2 frames with 176 s, 100.0% of all. 1 is outside the zoom, or too narrow.",
        "kernel (132 s)", "kernel (44.0 s)"]
    page.press("x")
    assert page.texts(".matches") == ["No frame matches."]
    page.press(Keys.TAB, Keys.ENTER)
    assert page.texts("h2") == ["pack"]
    page.focus("#what-it-calls a", "kernel")
    page.press(Keys.ENTER)
    assert [(row["Function"], row["Time"]) for row in page.rows("#called-from tbody tr")] == [
        ("solve", "132 s"), ("pack", "44.0 s")]

    page.focus("nav a", "MPI")
    page.press(Keys.ENTER)
    page.focus("#mpi-call-sites button", "Show more")
    page.press(Keys.ENTER)
    assert page.focused().startswith("MPI_Sendapp.c:24")
    page.centred(page.find("#mpi-call-sites tbody tr:last-child"))
    page.wait_for('#mpi-call-sites [style*="--hidden"]')
    assert page.each("#mpi-call-sites th:first-child", """{
        const { x, y, width, height } = e.getBoundingClientRect();
        return e.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""") == [True]
    assert "on" not in page.texts("th")
    page.focus(".cells", "")
    page.press(Keys.DOWN * 3, Keys.RIGHT * 4)
    assert page.texts("#rank-to-rank .readout") == ["From rank 3 to rank 4: 1 message, 8 B"]
    page.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    assert chips(page) == ["rank 4"]


def check_fits_a_phone(page):
    """Every view is in reach, nothing runs off the side, and each table shows a figure."""
    assert all(is_in_view(page, "nav a")) and page.each("html", "e.scrollWidth") == [390]
    assert page.each("h3", "e.offsetWidth > 100 || e.offsetHeight < 30").count(False) == 0
    assert page.each("table:not(.listing)", """[...e.tBodies[0].rows[0].cells].some((cell, index) =>
        !cell.matches(".name, .wide") && !cell.querySelector("a") &&
        cell.getBoundingClientRect().right <= e.parentNode.getBoundingClientRect().right + 1)
        || e.closest(".block").id""").count(True) == len(page.each("table:not(.listing)", "0"))


def test_on_a_phone(job, page):
    (job.folder / "app.c").write_text("".join(f"{'x' * 70} {n}\n" for n in range(1, 1001)))
    written = many_ranks().site("MPI_Neighbor_alltoallw", "a_very_long_name_" * 5, 600, 1)
    written.tables["locations"][-1]["file"] = f"{job.folder}/app.c"
    written.save(job)
    with page.as_phone():
        page.open_report(job, "--annotate")
        check_fits_a_phone(page)
        page.touch(".cells", 23.5 / 44, down=22.5 / 44)
        assert page.texts("#rank-to-rank .readout") == ["From rank 22 to rank 23: 1 message, 8 B"]
        page.click("#rank-to-rank .readout a", "rank 22")
        assert chips(page) == ["rank 22"]
        page.click("#longest-mpi-call-sites a", "app.c:600")
        assert is_in_view(page, ".marked .code, .marked .figures, #selection a") == [True] * 4
        assert page.texts(".marked .figures") == ["MPI 1.00 s"]


def test_a_folded_job(job, page):
    with_last_rank_folded(slowing_job(3), 1000).save(job)
    with page.as_phone():
        page.open_report(job, at="view=all&ranks=1&from=2&to=7")
        check_selection(job, page)
        check_fits_a_phone(page)
    page.go_to("ranks=500")
    assert chips(page) == [] and 'summed as "other"' in page.texts(".ignored")[0]
    page.focus(".margin a", "folded")
    page.press(Keys.ENTER)
    page.reload()
    assert chips(page) == ["the 1,000 folded ranks"] and labels(page) == ["mean", "folded"]
    # Each works for 64 + 64 / 4 of the 128 bins.
    assert gauges(page, "#where-the-time-went")[0][2:4] == ["62.5%", "5369 s"]
    page.back()
    assert chips(page) == []


def test_a_job_that_died(job, page):
    written = slowing_job(5, present=[0, 1, 2], dies=2)
    written.tables["job"][0]["end"] = "incomplete"
    written.save(job)
    with page.as_phone():
        page.open_report(job, at="view=all&ranks=2&from=4&to=8")
        check_selection(job, page)
        check_fits_a_phone(page)
    assert page.texts("header .warning")[0].startswith("INCOMPLETE")
    page.go_to("ranks=2&from=7&to=8")
    assert "Nothing was profiled" in page.texts("#where-the-time-went")[0]
    page.focus(".chip a", "\u00d7")
    page.press(Keys.ENTER)
    assert len(chips(page)) == 1 and page.texts(".margin a") == ["0", "1", "2"]
    page.back()
    page.reload()
    assert chips(page)[0] == "rank 2"
    page.go_to("ranks=1-3")
    assert chips(page) == ["ranks 1-2"] and "some of ranks 1-3" in page.texts(".ignored")[0]


@pytest.mark.wide
def test_a_job_that_was_killed(job, build, page):
    hang_and_recover(job, [*OPEN_MPI.launch(2), phases(job, build, OPEN_MPI), "hang"])
    page.open_report(job, at="")
    page.click("#findings-section pre a", "rank 1")
    page.click("nav a", "All")
    assert chips(page) == ["rank 1"] and "mpi-call-sites" in check_selection(job, page)[1]


def test_an_address_that_makes_no_sense(job, page):
    two_ranks().region("<img src=x>", 2).save(job)
    page.open_report(job, "--annotate", at="")
    whole = gauges(page, "#where-the-time-went")
    for words, complaints in (
            ("ranks=7&thread=x&region=%3Cimg+src%3Dy%3E&from=1&to=0", 4),
            ("ranks=-1,1e0,1-0,%E0%A4%A&view=constructor&theme=__proto__&colour=9", 4),
            ("ranks=99999999999999999999&view=details", 1),
            ("%&&=&view=all&zoom=gone&file=gone.c&line=1e9&sizes=x&mpi-call-sites.rows=-1"
             "&mpi-call-sites.sort=constructor", 0)):
        page.go_to(words)
        assert len(page.texts(".ignored")) == complaints and chips(page) == []
        assert gauges(page, "#where-the-time-went") == whole and not page.each("img", "0")
    assert len(page.column("mpi-call-sites", "Call")) == 16
    assert len(page.texts(".flame button")) == 5
    assert "does not hold gone.c" in page.texts("#annotated-source .warning")[0]
    page.click("#named-regions a", "<img src=x>")
    page.reload()
    assert chips(page) == ["region <img src=x>"]
    page.go_to("view=details&function=%3Cimg%3E")
    assert page.texts("#details-section > *") == ["<img>", "This page has no figures for it."]


@pytest.mark.wide
def test_what_does_not_fit_is_summed_as_the_rest(job, page):
    written = Written(100, ranks=256, useful_s=[50] * 256)
    for line in range(1, 3001):
        written.site("MPI_Send", "send", line, line / 1e5)
    written.save(job)
    page.open_report(job, at="view=mpi&ranks=7&mpi-call-sites.rows=3000")
    rows = page.rows("#mpi-call-sites tbody tr")
    kept = [row["Where"] for row in rows if row["Call"] != "(rest)"]
    assert kept == [f"app.c:{line}" for line in range(3000, 3000 - len(kept), -1)]
    left_out = 3000 - len(kept)
    assert reads_as(only(rows, Call="(rest)")["Time"], sum(range(left_out + 1)) / 1e5)
    assert f"sums {left_out:,} lesser rows" in page.texts("#mpi-call-sites")[0]
