"""Sleeps through one function from two lines, and prints the seconds that each took."""

import time


def nap(seconds):
    start_s = time.perf_counter()
    time.sleep(seconds)
    return time.perf_counter() - start_s


short_s = long_s = 0
for _ in range(40):
    short_s += nap(0.002)  # @short
    long_s += nap(0.008)  # @long
print(short_s, long_s)
