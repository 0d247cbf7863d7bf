"""Works and sleeps under stacks of many shapes. Prints each stack as Python itself sees it, with
its time. The arguments are the seconds for each, and the library built from relay.c."""

import ctypes
import json
import os
import runpy
import sys
import threading
import time

SECONDS = float(sys.argv[1])
truth = {}


def callers():
    frame, stack = sys._getframe(2), []
    while frame:
        code = frame.f_code
        file = code.co_filename
        stack.insert(0, [getattr(code, "co_qualname", code.co_name),
                         os.path.abspath(file) if os.path.exists(file) else file, frame.f_lineno])
        frame = frame.f_back
    return stack


def work(name, parts=1):
    start = time.thread_time()
    while time.thread_time() < start + parts * SECONDS:
        sum(range(20000))  # @work
    truth[name] = {"stack": callers(), "cpu_s": time.thread_time() - start}
    return 0


def nap(name):
    time.sleep(0.25)  # @nap
    truth[name] = {"stack": callers(), "cpu_s": None}


def generator():
    yield work("generator")


def delegating():
    yield from generator()


async def inner_coroutine():
    work("coroutine")


async def coroutine():
    await inner_coroutine()


class Cell:
    def __init__(self, is_slow):
        if is_slow:
            work("init")

    @property
    def größe(self):
        return work("property", 2)


def 計算():
    try:
        raise ValueError
    except ValueError:
        work("handler")


def in_thread():
    work("thread")
    # Only a thread that has used MPI, OpenMP or files is watched while it sleeps.
    os.stat(__file__)


def main():
    work("plain", 3)
    list(delegating())
    try:
        coroutine().send(None)
    except StopIteration:
        pass
    list(map(lambda _: work("map"), [0]))
    sorted([0], key=lambda _: work("sorted"))
    # By the last call, the interpreter has specialised it.
    for count in range(100):
        cell = Cell(count == 99)
    cell.größe
    計算()
    exec("\n" * 300 + "def made():\n    eval('work(\"eval\")')\nmade()", {"work": work})
    os.mkdir("données 🐍")
    with open("données 🐍/étape.py", "w") as file:
        file.write("# A relative path.\nwork('relative')\n")
    runpy.run_path("données 🐍/étape.py", {"work": work})
    callback = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: work("callback"))
    ctypes.CDLL(sys.argv[2]).relay(callback)
    nap("nap alone")
    thread = threading.Thread(target=in_thread)
    thread.start()
    thread.join()
    nap("nap watched")


main()
print(json.dumps(truth))
