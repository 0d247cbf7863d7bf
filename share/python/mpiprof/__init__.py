"""Named regions and selective profiling, for a script that runs under mpiprof.

    with mpiprof.region("solve"):
        ...

    @mpiprof.region("step")
    def step(): ...

Where the profiler is not loaded, all of this does nothing.
"""

import functools
from typing import Any, Callable, TypeVar, cast

__all__ = ["dump", "is_loaded", "region", "reset", "start", "stop"]

_Function = TypeVar("_Function", bound=Callable[..., Any])

# The flags of a code object, as in the module inspect, which takes long to import.
_GENERATOR, _COROUTINE = 0x20, 0x80


def _nothing(*arguments: object) -> None:
    pass


def _find(name: str) -> Callable[..., None]:
    try:
        import ctypes

        # PyDLL keeps the interpreter's lock, which another thread could hold for milliseconds.
        function = ctypes.PyDLL(None)[f"mpiprof_{name}"]
    except (ImportError, AttributeError, OSError, TypeError):
        return _nothing
    function.restype = None
    return cast(Callable[..., None], function)


_begin, _end = _find("region_begin"), _find("region_end")
_start, _stop, _reset, _dump = _find("start"), _find("stop"), _find("reset"), _find("dump")


class region:
    """A named region, as a context manager or a decorator. One may be used again, inside itself,
    and by several threads."""

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError('a region needs a name, as in @mpiprof.region("solve")')
        self._name = name.encode("utf-8", "backslashreplace")

    def __enter__(self) -> None:
        _begin(self._name)

    def __exit__(self, *exception: object) -> None:
        _end(self._name)

    def __call__(self, function: _Function) -> _Function:
        if not is_loaded():
            return function

        def call(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        # Calling one of these two runs none of its code yet.
        def generate(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return (yield from function(*arguments, **keywords))

        async def wait(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return await function(*arguments, **keywords)

        flags = getattr(getattr(function, "__code__", None), "co_flags", 0)
        wrapper = wait if flags & _COROUTINE else generate if flags & _GENERATOR else call
        return cast(_Function, functools.wraps(function)(wrapper))


def is_loaded() -> bool:
    """Whether the profiler is in this process."""
    return _begin is not _nothing


def start() -> None:
    """Profiles again, after stop() or under --paused."""
    _start()


def stop() -> None:
    """Profiles nothing, on any thread of this process, until start()."""
    _stop()


def reset() -> None:
    """Discards what has been measured."""
    _reset()


def dump() -> None:
    """Writes a numbered report of this process so far."""
    _dump()
