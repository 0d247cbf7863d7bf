"""Three functions, each with lines of different costs. Prints each one's CPU time.

They take turns and make no system call, so shares of real time are alike on a busy host."""

import json
import math
import time


def arithmetic():
    total = 0
    for number in range(60000):
        total += number
        total = (total * total + number * number + total // 7) % 1000003


def containers():
    for _ in range(30):
        words = list(map(str, range(2000)))
        words.sort(reverse=True)
        dict.fromkeys(words)


def mathematics():
    for _ in range(15):
        math.factorial(2000)
        math.fsum(map(math.sin, range(3000)))


seconds = dict.fromkeys(["arithmetic", "containers", "mathematics"], 0)
while sum(seconds.values()) < 4:
    for function in (arithmetic, containers, mathematics):
        start = time.thread_time()
        function()
        seconds[function.__name__] += time.thread_time() - start
print(json.dumps(seconds))
