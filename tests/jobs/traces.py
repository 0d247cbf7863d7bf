"""Reads a trace with the reader that the command has, and checks what holds of every trace."""

import json
from collections import Counter, defaultdict


def build_dump(build, build_tree, prefix):
    return build("trace/dump.c", "gcc", "-O0", build_tree / ".libs/libreport.a",
                 f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lmpiprof-core", "-ljansson")


def of_kind(events, *kinds, **fields):
    return [event for event in events if event["kind"] in kinds
            and all(event[name] == value for name, value in fields.items())]


def check_order(events):
    """Times never go back in a rank, and a thread's events nest."""
    latest, stacks = {}, defaultdict(list)
    for event in events:
        if event["kind"] == "communicator":
            continue
        assert event["time_ns"] >= latest.get(event["rank"], event["time_ns"]), event
        latest[event["rank"]] = event["time_ns"]
        stack = stacks[event["rank"], event["thread"]]
        if event["kind"] == "enter":
            stack.append(event["name"])
        elif event["name"] is not None:
            assert (stack.pop() if event["kind"] == "leave" else stack[-1]) == event["name"], event
    assert not any(stacks.values())


def read_trace(job, dump, profile="profile.json"):
    events = [json.loads(line) for line in job.run(dump, profile).stdout.splitlines()]
    check_order(events)
    return events


def calls_by_name(events, family):
    calls = Counter()
    for event in of_kind(events, "enter", family=family):
        calls[event["name"]] += event["calls"]
    return +calls
