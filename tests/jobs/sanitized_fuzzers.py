"""Runs each target in tests/fuzz. Collected by tests/run-sanitized, whose build it needs.

By default each makes a fixed number of runs from a fixed seed. With FUZZ_SECONDS, it searches anew
for so long. The input of a failure is left in build/asan/."""

import os
import shutil
import subprocess
from dataclasses import dataclass

import pytest

from harness import MPICH, PROGRAMS, SOURCE_ROOT

FUZZ = SOURCE_ROOT / "tests" / "fuzz"
STORED = SOURCE_ROOT / "tests" / "data"
PROFILES = "tests/fuzz/profiles.c"


@dataclass
class Target:
    runs: int
    most_bytes: int
    sources: tuple = ()  # that the libraries do not export
    seeds: tuple = ()  # files, or their contents


TARGETS = {
    "saved": Target(2000, 1 << 14, [PROFILES], [
        STORED / "version1.json",
        b'{"format": "mpiprof", "version": 3, "job": [{"ranks": 4, "end": "exit"}], "ranks": [[4, '
        b'{"rank": [[4,0,1]], "wall_ns": [[3,90],97], "host": [{"text": "a"},[3,"b"]]}]]}']),
    "rows": Target(150, 64, [PROFILES], [bytes([number] * 11) for number in range(8)]),
    "wire": Target(3000, 1 << 14, [PROFILES]),
    "state": Target(120, 1 << 20, [PROFILES]),
    "trace": Target(1500, 1 << 16),
    "unwind": Target(50_000, 200, [f"common/core/unwind/{name}.c"
                                   for name in ("eh_frame", "expression", "frame_rule",
                                                "stack_copy")],
                     [b"\0\0\x0e\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01"
                      b"\0\xff\xff\xff\0\0\x01\0\0\x41\x0e\x10\x86\x02"]),
    "code": Target(20_000, 64, [f"libompprof/code/{name}.c"
                                for name in ("branch", "instructions_x86_64", "tail_call")],
                   [b"\xe9\0\0\0\0\xe8\xf6\xff\xff\xff\x84\xc0\x74\x02\xff\x25" + bytes(16)]),
    "fortran": Target(2000, 4096, seeds=sorted(PROGRAMS.glob("symbols/*.[fF]*"))),
    "source": Target(3000, 200, seeds=[b"\xef\xbb\xbfint a;\r\n\r\tb\n \n"]),
    "words": Target(20_000, 80, ["cli/launch/launcher_line.c"],
                    [b"mpirun -np 2 ./a : -x B ./b", b"_ZN4gridIdE4swapEv._omp_fn.0",
                     b"__mesh_MOD_step", b" Exact ", b"%e-%j"]),
    "gcov": Target(10_000, 400, ["common/sources/coverage/reading.c"],
                   [b'{"current_working_directory": "/src", "files": '
                    b'[{"file": "a.c", "lines": [{"line_number": 3, "count": 7}]}]}']),
}


def test_every_target_is_run():
    assert {path.stem for path in FUZZ.glob("*_fuzzer.c")} == {f"{key}_fuzzer" for key in TARGETS}


def states_of_a_killed_job(job, build):
    program = build("fuzz/killed.c", MPICH, "-fopenmp", "-fsanitize=address,undefined",
                    env={"MPICH_CC": "clang"})
    job.run(*MPICH.launch(2), "env", f"LD_PRELOAD={job.libmpiprof}", program, status=None,
            MPIPROF_STACKS="on", MPIPROF_TRACE="on")
    states = list(job.state_dir.glob("*.state"))
    assert len(states) == 2
    return states


def events_of_a_job(job, build):
    program = build("trace/steps.c", MPICH, "-fsanitize=address,undefined",
                    env={"MPICH_CC": "clang"})
    job.preloaded(program, "1000", MPIPROF_TRACE="on", MPIPROF_TRACE_LIMIT="32K")
    return [job.folder / "profile.trace/0.events"]


SEEDING_JOBS = {"state": states_of_a_killed_job, "trace": events_of_a_job}


@pytest.mark.parametrize("name", TARGETS)
def test_fuzzer(job, build, prefix, name):
    target, tree = TARGETS[name], prefix.parent
    fuzzer = build(FUZZ / f"{name}_fuzzer.c", "clang", "-O1", "-fsanitize=address,undefined,fuzzer",
                   "-fno-sanitize-recover=all", *(SOURCE_ROOT / path for path in target.sources),
                   tree / ".libs/libreport.a", f"-L{job.lib}", f"-Wl,-rpath,{job.lib}",
                   "-lmpiprof-core", "-ldw", "-lelf", "-ljansson", "-liberty", "-lz")
    corpus = job.folder / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(SEEDING_JOBS[name](job, build) if name in SEEDING_JOBS
                                  else target.seeds):
        if isinstance(seed, bytes):
            (corpus / str(number)).write_bytes(seed)
        else:
            shutil.copyfile(seed, corpus / str(number))
    seconds = os.environ.get("FUZZ_SECONDS")
    extent = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={target.runs}"]
    done = subprocess.run([fuzzer, *extent, f"-max_len={target.most_bytes}", "-len_control=0",
                           "-timeout=60", f"-artifact_prefix={tree}/{name}-", corpus],
                          env={**job.environment, "STORED_PROFILES": f"{STORED}/[tv]*.json"},
                          cwd=job.folder, stderr=subprocess.PIPE, text=True, errors="replace")
    log = [line for line in done.stderr.splitlines() if "NEW" not in line and "REDUCE" not in line]
    print(*log, sep="\n")
    assert done.returncode == 0
