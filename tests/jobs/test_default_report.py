"""What the text report shows unasked, and how --table and --all show the rest."""

import re
import shlex

import pytest

from written import Written, ns


def shown(job, *options, status=0):
    outcome = job.run(job.mpiprof, "report", "profile", *options, status=status)
    return outcome.stderr if status else outcome.stdout


def titles_by_name(job):
    lines = (line.split(maxsplit=1) for line in shown(job, "--list-tables").splitlines())
    return [(name, title) for name, title in lines if name not in ("summary", "findings", "all")]


def left_out(text):
    return re.search(r"left out: (.*?)\. To see", " ".join(text.split()))[1].split(", ")


@pytest.fixture
def calm(job):
    """Of 20 s of thread time, 40 small sites take 0.2 s."""
    profile = Written(10, ranks=2, useful_s=[9.9, 9.9]).stack(9.9, "main", "solve")
    for line in range(40):
        profile.site("MPI_Bcast", "main", 100 + line, 0.0025)
    profile.save(job)


def test_a_table_is_shown_or_named(job, calm):
    text = shown(job)
    assert "\nHot functions\n" in text and "mpi.sites" in left_out(text)
    assert len(text.splitlines()) <= 48
    for name, title in titles_by_name(job):
        assert (f"\n{title}\n" in text) != (name in left_out(text)), name
        assert f"\n{title}\n" in shown(job, "--table", name)
        assert f"\n{title}\n" in job.full_text()


def test_its_last_commands_work(job, calm):
    one, everything = (job.run(job.mpiprof, *shlex.split(command)).stdout
                       for command in re.findall(r"\n  mpiprof (.*)", shown(job)))
    assert "\nRanks\n" in one and "Hot functions" not in one
    assert len(set(re.findall(r"MPI_Bcast +(app\.c:\d+)", everything))) == 40
    assert "eft out" not in everything


def test_a_costly_table_has_its_main_rows_and_sums_the_rest(job):
    profile = Written(10, ranks=2, useful_s=[9.8, 9.8]).site("MPI_Bcast", "main", 7, 0.19)
    for line in range(20):
        profile.site("MPI_Bcast", "main", 100 + line, 0.001)
    profile.save(job)
    text = shown(job)
    assert set(re.findall(r"MPI_Bcast +(app\.c:\d+)", text)) == {"app.c:7"}
    assert "Left out: 20 more rows, with 40.0 ms in all, and some columns. See --table mpi.sites." \
        in text


def test_the_rows_of_a_finding_are_shown_though_others_are_larger(job):
    profile = Written(10, ranks=2, useful_s=[10, 9])
    for number in range(8):
        profile.stack(1.125, f"shared_{number}")
    place = profile.place("main", 9)
    for rank, time_ns in enumerate([1000, ns(1)]):
        profile.add("mpi_calls", name="MPI_Barrier", **place, rank=rank, thread=0, calls=1,
                    timed_calls=1, time_ns=time_ns, min_ns=time_ns, max_ns=time_ns, bytes_sent=0,
                    bytes_received=0)
        profile.add("mpi_waits", name="MPI_Barrier", **place, rank=rank, role="collective",
                    manner="blocked", peer=0, size=2, least_bytes=0, calls=1, time_ns=time_ns,
                    min_ns=time_ns, between_ns=0, bytes=0)
    profile.ranks = [0]
    profile.stack(1, "extra")
    profile.save(job)
    text = shown(job)
    assert re.search(r"Where +Rank 0 spends 1.00 s in extra", text)
    functions = text.partition("\nHot functions\n")[2].partition("Left out")[0]
    assert re.search(r"\nextra +0 +1 +500 ms +1.00 s +0\n", functions)
    assert functions.count("\nshared_") == 2 * 5 and "\nBalance between ranks\n" in text


@pytest.mark.parametrize("options", [["--table", " MPI.Sites ,threads,\r"],
                                     ["--table", "threads", "--table=mpi.sites"]])
def test_names_as_people_type_them(job, calm, options):
    text = shown(job, *options)
    assert text.startswith("./app  |  2 ranks")
    assert [title for _, title in titles_by_name(job) if f"\n{title}\n" in text] \
        == ["MPI call sites", "Threads"]


def test_the_start_of_a_name_stands_for_its_tables(job, calm):
    text = shown(job, "--table", "mpi", "--rank", "1")
    assert "\nMPI functions\n" in text and "\nMPI call sites\n" in text and "Threads" not in text
    assert "mpiprof report profile.json --rank 1 --table mpi --all\n" in text
    assert "is of the whole job" in shown(job, "--table", "summary", "--rank", "1", status=2)


@pytest.mark.parametrize("names, complaint", [
    ("threads,mpi.site", '"mpi.site" is not the name of a table'),
    ("", '"" is not the name of a table'),
    ("memory.sites", '"memory.sites" was not measured in this run'),
    ("mpi.pairs", '"mpi.pairs" has nothing to show'),
])
def test_a_wrong_name_is_refused_and_empties_no_file(job, calm, names, complaint):
    (job.folder / "kept").write_text("kept")
    message = shown(job, "--table", names, "-o", "kept", status=2)
    assert complaint in message and "--list-tables" in message and job.text("kept") == "kept"


def test_other_formats_refuse_a_choice_of_tables(job, calm):
    assert "is for the text report" in shown(job, "--table", "mpi", "--format", "csv", status=2)
