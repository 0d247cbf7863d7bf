"""The HTML report's picture of ranks by time, and the stretches that a reader selects in it."""

import json
import re

import pytest
from selenium.webdriver import ActionChains, Keys

from harness import OPEN_MPI, SOURCE_ROOT, only
from page_figures import STATE_FIELDS, check_selection, gauges, reads_as
from test_bins import THREADS, hang_and_recover, phases
from test_html import MOST_BYTES
from user_api import linked_with
from written import Written

BIN_NS, BINS, COARSE = 1 << 26, 128, 8
BIN_S = BIN_NS / 1e9
OTHER_RANKS = 2**31 - 1
SUMMED = {"wall_ns", "useful_ns", "mpi_ns", "time_ns", "calls", "timed_calls", "bytes_sent"}
USEFUL, MPI, CLEAR = [0, 158, 115, 255], [0, 114, 178, 255], [0, 0, 0, 0]


def slowing_job(ranks, present=None, dies=None):
    """In the first half all ranks work. In the second, rank 1's steps take four times as long, and
    the others wait. Rank `dies` ends at three quarters of the run."""
    half = BINS // 2
    useful = [[BIN_NS] * half + [BIN_NS if rank == 1 else BIN_NS // 4] * (
        half // 2 if rank == dies else half) for rank in range(ranks)]
    written = Written(BINS * BIN_S, ranks, present=present)
    site = written.place("exchange", 7)
    written.stack(0, "main", "solve")
    stack = written.tables.pop("samples")[0]["stack"]
    for rank_row, thread in zip(written.tables["ranks"], written.tables["threads"]):
        rank = rank_row["rank"]
        own, wall_ns = useful[rank], len(useful[rank]) * BIN_NS
        waits = [BIN_NS - ns for ns in own]
        rank_row["wall_ns"] = wall_ns
        thread.update(useful_ns=sum(own), mpi_ns=sum(waits))
        fine = {"rank": rank, "start_ns": 0, "width_ns": BIN_NS}
        coarse = {**fine, "rest": 0, "thread": 0, "width_ns": COARSE * BIN_NS}
        none, few = [0] * len(own), len(own) // COARSE
        calls = [10 if index * COARSE >= half else 40 for index in range(few)]
        written.add("timeline_threads", **{**fine, "width_ns": COARSE * BIN_NS}, thread=0,
                    useful_ns=[COARSE * ns for ns in own[::COARSE]])
        written.add("timeline_clocks", rank=rank, start_ns=0, end_ns=wall_ns, uncertainty_ns=0)
        written.add("timeline_states", **fine, thread=0, state="useful", time_ns=own)
        written.add("timeline_states", **fine, thread=0, state="mpi", time_ns=waits)
        written.add("timeline_bytes", **fine, bytes_sent=[2048 * bool(ns) for ns in waits],
                    bytes_received=none, bytes_read=none, bytes_written=none,
                    rss_bytes=[(1 + index) << 20 for index in range(len(own))])
        written.add("mpi_calls", name="MPI_Barrier", **site, rank=rank, thread=0, calls=sum(calls),
                    timed_calls=sum(calls), time_ns=sum(waits), bytes_sent=0, bytes_received=0)
        written.add("timeline_mpi_calls", **coarse, name="MPI_Barrier", **site, calls=calls,
                    time_ns=[COARSE * ns for ns in waits[::COARSE]], bytes_sent=none[:few],
                    bytes_received=none[:few])
        # More than the useful time of some stretches, and less than that of others.
        written.add("samples", stack=stack, state="useful", rank=rank, thread=0, samples=few,
                    time_ns=few * 4 * BIN_NS, event_samples=0, events=0)
        written.add("timeline_samples", **coarse, stack=stack, time_ns=[4 * BIN_NS] * few)
    return written


def with_last_rank_folded(written, copies):
    """As if that rank were so many."""
    last = written.ranks[-1]
    written.tables["job"][0]["ranks"] += copies - 1
    for table, rows in written.tables.items():
        for row in (each for each in rows if each.get("rank") == last):
            row["rank"] = OTHER_RANKS
            if table in ("ranks", "threads"):
                row["folded"] = copies
            for name in set(row) & SUMMED:
                value = row[name]
                row[name] = [copies * each for each in value] if isinstance(value, list) \
                    else copies * value
    return written.add("folded", host="node", program="./app", first_rank=last, ranks=copies)


def selected(page):
    """The selected stretch in seconds, or None."""
    times = re.findall(r"([\d.]+) s", "".join(page.texts(".chip")))
    assert page.each(".chosen", "e.hidden") == [not times]
    return tuple(map(float, times)) or None


def of_bins(first, end):
    return pytest.approx((first * BIN_S, end * BIN_S), abs=0.01)


def labels(page):
    return page.texts(".margin span")


def lane_down(page, label):
    """The middle of a lane, in fractions of the picture's height."""
    return dict(page.each(".margin span", """[e.textContent,
        parseFloat(e.style.top) / document.querySelector(".plot canvas").height]"""))[label]


def pixels(page, left, top, width, height):
    """From a copy, since Chromium warns of a canvas that is read again and again."""
    (values,) = page.each(".plot canvas", f"""{{
        const copy = new OffscreenCanvas(e.width, e.height).getContext("2d");
        copy.drawImage(e, 0, 0);
        return [...copy.getImageData({left}, {top}, {width}, {height}).data];
    }}""")
    return [values[start:start + 4] for start in range(0, len(values), 4)]


def cell_colours(page, label, column):
    """Of one cell of 36 pixels, from the bottom up."""
    top = f"Math.round({lane_down(page, label)} * e.height) - 18"
    return pixels(page, column, top, 1, 36)[::-1]


def read_at(page, label, column):
    page.point_at(".plot", (column + 0.5) / BINS, lane_down(page, label))
    return page.texts("#ranks-over-time .readout")[0]


def test_the_picture_of_a_job_that_died(job, page):
    written = slowing_job(5, present=[0, 1, 2], dies=2)
    written.tables["job"][0]["end"] = "incomplete"
    written.save(job)
    page.open_report(job)
    assert labels(page) == ["all", "0", "1", "2", "3-4"]
    assert page.texts(".axis span") == [f"{second} s" for second in range(9)]
    assert "had not finished" in page.find("#ranks-over-time").text
    assert page.texts("#ranks-over-time .legend > *") == ["Useful work", "MPI", "No data"]
    assert cell_colours(page, "0", 63) == cell_colours(page, "1", 64) == [USEFUL] * 36
    assert cell_colours(page, "0", 64) == cell_colours(page, "2", 95) == [USEFUL] * 9 + [MPI] * 27
    assert cell_colours(page, "2", 96) == cell_colours(page, "3-4", 0) == [CLEAR] * 36
    assert sum(pixel[3] > 128 for pixel in cell_colours(page, "all", 100)) == 24
    assert re.fullmatch(r"Rank 0, 4\.70 s to 4\.76 s \(.*\): Useful work 25\.0%, MPI 75\.0%",
                        read_at(page, "0", 70))
    assert read_at(page, "all", 100).endswith("62.5%, MPI 37.5%, of the 67% that has data")
    assert read_at(page, "2", 100).endswith(": no data")

    page.click("#ranks-over-time option", "Message bytes")
    assert read_at(page, "0", 70).endswith(": 2.00 KiB sent, 0 received")
    assert CLEAR not in cell_colours(page, "0", 10) and CLEAR in cell_colours(page, "2", 100)
    page.click("#ranks-over-time option", "Resident memory")
    assert read_at(page, "1", 9).endswith(": 10.0 MiB resident")
    assert "File bytes" not in page.texts("#ranks-over-time option")


def test_a_selection_is_made_kept_and_cleared(job, page):
    slowing_job(3).save(job)
    page.open_report(job)
    assert selected(page) is None and page.texts(".scope") == []
    page.drag(".plot", 100 / BINS, 36 / BINS)
    assert selected(page) == of_bins(36, 100)
    # Ranks 0 and 2 work for 28 + 36 / 4 of the 64 bins.
    assert ["Parallel efficiency", "", "71.9%"] in gauges(page, "#efficiency")
    assert "of 2.68 s to 6.44 s" in page.texts(".bins")[0]
    assert page.texts("#findings-section .scope")[0].startswith("Of all of the time, not of 2.4")
    check_selection(job, page)

    page.centred(page.find(".phases button:last-child")).click()
    assert selected(page) == of_bins(64, BINS)
    assert page.each(".phases button", "e.ariaPressed") == ["false", "true"]
    page.click("nav a", "Summary")
    page.reload()
    assert selected(page) == of_bins(64, BINS)
    page.back()
    page.back()
    assert selected(page) == of_bins(36, 100)
    page.click("#selection a", "Back to the whole job")
    assert selected(page) is None and page.words() == {"view": "all"}

    page.focus(".plot", "")
    keys = ActionChains(page.driver, duration=0).send_keys(Keys.HOME, Keys.RIGHT * 8)
    keys.key_down(Keys.SHIFT).send_keys(Keys.RIGHT * 3, Keys.LEFT).key_up(Keys.SHIFT).perform()
    assert selected(page) == of_bins(8, 16)
    assert ", 0.54 s to 0.60 s" in page.texts("#ranks-over-time .readout")[0]
    ActionChains(page.driver).send_keys(Keys.ESCAPE).perform()
    assert selected(page) is None

    finding = next(each for each in job.report()["findings"] if each["from_s"] is not None)
    page.centred(page.find('.finding a[href*="from="]')).click()
    assert selected(page) == pytest.approx((finding["from_s"], finding["to_s"]), abs=0.01)
    for words, stretch in ("from=8", of_bins(120, BINS)), ("from=x", None), ("from=9&to=10", None):
        page.go_to(words)
        assert selected(page) == stretch


def test_a_finger_on_a_phone(job, page):
    """The program has no lines either, which the findings' links must bear."""
    written = slowing_job(3)
    for place in written.tables["locations"] + written.tables["frames"]:
        place.update(file=None, line=None)
    written.save(job)
    assert any(place["module"] and not place["file"] for finding in job.report()["findings"]
               for place in (finding, finding["cause"]))
    with page.as_phone():
        page.open_report(job)
        page.touch(".plot", 0.1)
        assert selected(page) is None
        assert page.texts("#ranks-over-time .readout")[0].endswith("Useful work 100.0%")
        page.touch(".plot", 0.25, 0.5, 0.75)
        assert selected(page) == of_bins(32, 96)
        assert page.each("html", "e.scrollWidth") == [390]


def check_some_stretches(job, page, *stretches):
    """Returns the ids of the tables that any of them had."""
    tables = set()
    for first, last in stretches:
        page.drag(".plot", first, last)
        tables |= check_selection(job, page)[1]
    return tables


def test_stretches_of_an_mpi_job_and_a_page_of_one(job, build, page):
    job.run(*OPEN_MPI.launch(2), phases(job, build, OPEN_MPI))
    page.open_report(job)
    assert {"hot-functions", "named-regions", "mpi-call-sites"} <= check_some_stretches(
        job, page, (0.001, 0.6), (0.2, 0.999))

    wall_s = job.report()["job"]["wall_s"]
    options = ["--from", 0.3 * wall_s, "--to", 0.9 * wall_s, "--rank", 0]
    page.open_report(job, *options, "--annotate")
    report = json.loads(job.run(job.mpiprof, "report", "profile", "--format", "json",
                                *options).stdout)
    header = page.find("header").text
    assert "not kept by time" in header and "of --rank 0 alone" in header
    assert any(reads_as(time, report["stretch"]["from_s"])
               for time in re.findall(r"[\d.]+ s", header))
    assert labels(page) == ["0"] and not page.each("#rank-to-rank, #message-sizes", "0")
    assert reads_as(gauges(page, "#where-the-time-went")[0][3], only(report["ranks"])["useful_s"])
    assert "Shortest call" not in page.texts("#mpi-call-sites th")
    page.drag(".plot", 0.3, 0.999)
    inner = check_selection(job, page)[0]["stretch"]
    assert report["stretch"]["from_s"] < inner["from_s"] < inner["to_s"]
    assert inner["to_s"] == report["stretch"]["to_s"]


@pytest.mark.wide
def test_threads_and_a_stopped_profile(job, build, page):
    job.run(build(THREADS, "gcc", "-fopenmp", *linked_with(job)), OMP_WAIT_POLICY="passive")
    page.open_report(job)
    assert labels(page) == ["0.0", "0.other"]
    (rank,) = job.report()["timeline"]["ranks"]
    measured = [sum(states) for states in zip(*(rank[field] for field in STATE_FIELDS.values()
                                                if rank[field]))]
    lane_bottoms = [pixels(page, 0, top, "e.width", 1) for top in (35, 72)]
    painted = [column != (CLEAR, CLEAR) for column in zip(*lane_bottoms)]
    assert 0 in measured and painted == [each > 0 for each in measured]
    assert "openmp-constructs" in check_some_stretches(job, page, (0.001, 0.7))


@pytest.mark.wide
def test_a_killed_job(job, build, page):
    hang_and_recover(job, [*OPEN_MPI.launch(2), phases(job, build, OPEN_MPI), "hang"])
    page.open_report(job)
    assert page.texts("header .warning")[0].startswith("INCOMPLETE")
    check_some_stretches(job, page, (0.001, 0.5), (0.9, 0.999))


@pytest.mark.wide
def test_folded_ranks_are_one_lane(job, page):
    with_last_rank_folded(slowing_job(3), 1000).save(job)
    page.open_report(job)
    assert re.fullmatch("The 1,000 folded ranks, .*: Useful work 25.0%, MPI 75.0%",
                        read_at(page, "folded", 70))
    page.click("#ranks-over-time option", "Message bytes")
    assert read_at(page, "folded", 70).endswith("2.00 KiB sent, 0 received, for the mean rank")
    page.drag(".plot", 0.3, 0.8)
    check_selection(job, page)


@pytest.mark.wide
@pytest.mark.parametrize("ranks, lane", [(256, "Rank 1"), (600, "Ranks 0-2")])
def test_many_detailed_ranks(job, page, ranks, lane):
    slowing_job(ranks).save(job)
    page.open_report(job)
    assert (job.folder / "report.html").stat().st_size < MOST_BYTES
    page.drag(".plot", 0.3, 0.8)
    check_selection(job, page)
    page.press(Keys.UP * 300, Keys.DOWN * (1 + (ranks == 256)))
    assert page.texts("#ranks-over-time .readout")[0].startswith(f"{lane}, ")


def test_no_timeline_is_said_once(job, page):
    (job.folder / "profile.json").write_bytes(
        (SOURCE_ROOT / "tests/data/version1.json").read_bytes())
    page.open_report(job)
    assert page.find("main").text.count("no timeline, as an older mpiprof wrote it") == 1
    page.go_to("from=0.1&to=0.2")
    assert not page.each(".plot, .chip, .scope", "0") and "no stretch" in page.texts(".ignored")[0]

    slowing_job(2).save(job, "run")
    job.run(job.mpiprof, "merge", "run", slowing_job(2).save(job, "again"), "-o", "profile")
    page.open_report(job)
    assert page.find("main").text.count("sum of runs") == 1 and not page.each(".plot", "0")
