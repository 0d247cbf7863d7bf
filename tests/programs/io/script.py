"""Writes, syncs, copies and reads files."""

import os
import shutil

with open("data-text", "w") as text:
    for step in range(5000):
        print(step, step / 7, file=text)
    text.flush()
    os.fsync(text.fileno())
shutil.copyfile("data-text", "data-copy")
with open("data-copy", "rb") as copy:
    print(len(copy.read()))
