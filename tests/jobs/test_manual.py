"""The installed manual: its links, its index, and the files of the tree that it names."""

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


def test_every_link_leads_somewhere(prefix):
    broken = []
    for page in pages(prefix):
        for path, anchor in links(page):
            target = page.parent / (path or page.name)
            if not target.is_file() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page(prefix):
    readme, *others = pages(prefix)
    listed = {path for path, _ in links(readme)}
    assert others and {str(page.relative_to(readme.parent)) for page in others} <= listed


def test_the_files_that_it_names_exist(prefix):
    folders = "bench|cli|common|examples|lib[\\w-]+|report|tests"
    named = {path for page in pages(prefix)
             for path in re.findall(rf"`((?:{folders})/[a-z_\d/.*-]*)[` ]", page.read_text())}
    assert named and [path for path in named if not list(SOURCE_ROOT.glob(path))] == []
