"""Three functions, each with lines of different costs. Prints each one's CPU time."""

import json
import math
import time


def arithmetic(end):
    total = 0
    while time.thread_time() < end:
        for number in range(10000):
            total += number
            total = (total * total + number * number + total // 7) % 1000003


def containers(end):
    while time.thread_time() < end:
        words = list(map(str, range(2000)))
        words.sort(reverse=True)
        dict.fromkeys(words)


def mathematics(end):
    while time.thread_time() < end:
        math.factorial(2000)
        math.fsum(map(math.sin, range(3000)))


seconds = {}
for parts, function in enumerate([mathematics, containers, arithmetic], 1):
    start = time.thread_time()
    function(start + 0.7 * parts)
    seconds[function.__name__] = time.thread_time() - start
print(json.dumps(seconds))
