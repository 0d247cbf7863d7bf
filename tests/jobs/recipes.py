"""The manual's blocks of commands."""

import re
import textwrap

from harness import SOURCE_ROOT


def blocks_in(text):
    return [textwrap.dedent(block) for block in re.findall(r"(?:^    .*\n)+", text, re.M)]


def recipes_under(page, title):
    manual = (SOURCE_ROOT / "docs" / page).read_text()
    return blocks_in(manual.partition(f"## {title}\n")[2].partition("\n## ")[0])
