"""Measures what mpiprof costs. Each file named bench_*.py beside this one is a part."""

import argparse
import importlib
import shutil
import tempfile
from pathlib import Path

from measuring import SOURCES, Bench, Profiler


def parse_peer(text: str) -> Profiler:
    name, _, library = text.partition("=")
    if not Path(library).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not NAME=PATH, with the path of a library")
    return Profiler(name, Path(library).resolve())


def main() -> None:
    parts = sorted(path.stem[len("bench_"):] for path in SOURCES.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, required=True, help="where mpiprof is installed")
    parser.add_argument("--peer", type=parse_peer, action="append", default=[], metavar="NAME=PATH",
                        help="another profiler's preload library, built for Open MPI")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    if shutil.which("eztrace"):
        options.peer.append(Profiler("EZTrace", None, ["eztrace", "-t", "openmpi"]))
    else:
        print("Skipped EZTrace: install eztrace.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.prefix.resolve(), Path(folder), options.peer, options.rounds)
        for part in options.only or parts:
            importlib.import_module(f"bench_{part}").measure(bench)


if __name__ == "__main__":
    main()
