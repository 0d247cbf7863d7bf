"""Keeps the interpreter's frames and code objects in flux, and ends with threads that still run.
The argument is how many functions to make. One named fN lies in a file <N>, at line 1 + N % 50."""

import hashlib
import os
import sys
import threading


class Box:
    def __init__(self, value):
        self.value = value

    def __add__(self, other):
        return Box(self.value + other)

    def __del__(self):
        self.value = None


def numbers(count):
    for number in range(count):
        yield number


def fail(number):
    raise KeyError(number)


def descend(depth):
    return depth and descend(depth - 1) + 1


def short_calls():
    total = sum(map(lambda number: number + 1, numbers(100)))
    for number in sorted(range(50), key=lambda number: -number):
        total += (Box(number) + 1).value
        try:
            fail(number)
        except KeyError:
            total += 1
    return total + descend(600)


def make_and_drop(number):
    scope = {"os": os}
    text = "\n" * (number % 50) + f"def f{number}(): return os.stat('.') and sum(range(3000))"
    exec(compile(text, f"<{number}>", "exec"), scope)
    return scope.pop(f"f{number}")()


def late_work():
    os.stat(".")  # @late


def never_end():
    data = bytes(100000)
    while True:
        hashlib.sha1(data)
        os.stat(".")


total = 0
for number in range(int(sys.argv[1])):
    total += make_and_drop(number) + short_calls()
    if number % 50 == 0:
        thread = threading.Thread(target=short_calls)
        thread.start()
        thread.join()
child = os.fork()
if child == 0:
    os._exit(make_and_drop(0) + short_calls() != total // int(sys.argv[1]))
print(total, os.waitpid(child, 0)[1])
late_work()
for _ in range(2):
    threading.Thread(target=never_end, daemon=True).start()
short_calls()
