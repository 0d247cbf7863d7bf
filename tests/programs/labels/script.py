"""Uses all of the module mpiprof."""

import asyncio
import os
import time

import mpiprof


@mpiprof.region("factorial")
def factorial(number):
    return number * factorial(number - 1) if number else 1


@mpiprof.region("generator")
def generator():
    with mpiprof.region("inside"):
        yield 1


@mpiprof.region("coroutine")
async def coroutine():
    with mpiprof.region("inside"):
        return 2


with mpiprof.region("discarded"):
    pass
mpiprof.reset()
mpiprof.stop()
with mpiprof.region("stopped"):
    pass
mpiprof.start()

before_s = time.monotonic()
try:
    with mpiprof.region("solve"):
        start_s = time.monotonic()
        time.sleep(0.02)
        with mpiprof.region("r\u00e9sidu"):
            least_s = time.monotonic() - start_s
            raise KeyError
except KeyError:
    print("bounds solve", least_s, time.monotonic() - before_s)
print("results", factorial(3), factorial.__name__, *generator(), asyncio.run(coroutine()))
print("loaded", mpiprof.is_loaded(), os.environ.get("PYTHONPATH"))
