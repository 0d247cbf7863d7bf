"""The installed manual: its links, its index, and that it names what the product has."""

import re

from harness import SOURCE_ROOT


def pages(prefix):
    manual = prefix / "share/doc/mpiprof"
    return [manual / "README.md", manual / "CHANGELOG.md", *(manual / "docs").glob("*.md")]


def links(page):
    return re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text())


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)}


def words_of(*names):
    text = "".join((SOURCE_ROOT / "docs" / name).read_text() for name in names)
    return set(re.findall(r"[\w-]+", text))


def keys_within(value):
    if isinstance(value, dict):
        return set(value) | keys_within(list(value.values()))
    return set().union(*map(keys_within, value)) if isinstance(value, list) else set()


def test_every_link_leads_somewhere(prefix):
    broken = []
    for page in pages(prefix):
        for path, anchor in links(page):
            target = page.parent / (path or page.name)
            if not target.is_file() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_leads_to_an_index_of_every_page(prefix):
    readme, *others = pages(prefix)
    index = readme.parent / "docs/README.md"
    assert ("docs/README.md", "") in links(readme)
    listed = {(index.parent / path).resolve() for path, _ in links(index)}
    assert set(others) - listed == {index}


def test_it_has_every_option_and_setting(job):
    commands = re.findall(r"^  (\w+) +[A-Z]", job.run(job.mpiprof, "--help").stdout, re.MULTILINE)
    helps = "".join(job.run(job.mpiprof, command, "--help").stdout for command in commands)
    names = {*commands, *re.findall(r"--[a-z][a-z-]*|MPIPROF_\w+", helps)}
    assert {"report", "--fail-above", "MPIPROF_OUTPUT"} <= names
    assert names - words_of("command.md") == set()


def test_it_has_every_json_field(job):
    fields = set().union(*(keys_within(job.report(path))
                           for path in (SOURCE_ROOT / "tests/data").glob("*every_source*.json")))
    assert {"wall_s", "at_peak_bytes", "waits_for"} <= fields
    assert fields - words_of("json.md", "findings.md", "counts.md") == set()


def test_it_has_every_kind_of_finding():
    code = "".join(path.read_text() for path in (SOURCE_ROOT / "report/findings").glob("*.[ch]"))
    kinds = set(re.findall(r'(?:\[[A-Z_]+\] = \{|#define KIND_\w+ )"(\w+)"', code))
    assert {"late_sender", "dead_rank"} <= kinds
    assert kinds - words_of("findings.md", "rescue.md") == set()


def test_the_code_refers_only_to_pages_that_exist():
    folders = [path.parent for path in SOURCE_ROOT.glob("*/Local.am")]
    named = {page for folder in folders for path in folder.rglob("*.[ch]")
             for page in re.findall(r"docs/[\w-]+\.md", path.read_text(errors="replace"))}
    assert named and [page for page in named if not (SOURCE_ROOT / page).is_file()] == []


def test_the_files_that_it_names_exist(prefix):
    folders = "bench|cli|common|examples|lib[\\w-]+|report|tests"
    named = {path for page in pages(prefix)
             for path in re.findall(rf"`((?:{folders})/[a-z_\d/.*-]*)[` ]", page.read_text())}
    assert named and [path for path in named if not list(SOURCE_ROOT.glob(path))] == []
