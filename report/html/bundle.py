"""Joins the HTML report's markup, style and scripts into one page, and prints that as C.

Usage: bundle.py PAGE STYLE SCRIPT...
"""

import base64
import hashlib
import re
import sys
from pathlib import Path


def read(path: str) -> str:
    return Path(path).read_text(encoding="ascii")


def unlinked(module: str) -> str:
    """An inline script cannot import, so the modules share one scope."""
    return re.sub(r"^import [^;]+;\n|^export ", "", module, flags=re.MULTILINE)


def policy_hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def print_string(name: str, text: str) -> None:
    print(f"const char {name}[] =")
    for line in text.splitlines(keepends=True):
        print('    "' + re.sub(r'["\\?]', r"\\\g<0>", line).replace("\n", r"\n") + '"')
    print("    ;")


def main(page_path: str, style_path: str, *script_paths: str) -> None:
    style = read(style_path)
    script = "".join(unlinked(read(path)) for path in script_paths)
    parts = {"STYLE": style, "STYLE_HASH": policy_hash(style),
             "SCRIPT": script, "SCRIPT_HASH": policy_hash(script)}
    print('#include "report/html/parts.h"')
    for name, half in zip(("html_before_data", "html_after_data"), read(page_path).split("@DATA@")):
        print_string(name, re.sub(r"@(\w+)@", lambda match: parts[match.group(1)], half))


if __name__ == "__main__":
    main(*sys.argv[1:])
