"""Profiles written out by hand, so that what commands make of them can be worked out on paper."""

import json

SECOND = 10**9


def ns(seconds):
    return round(seconds * SECOND)


class Written:
    """One thread on each rank. `build` is the program's build ID."""

    def __init__(self, wall_s, ranks=1, build="b1", useful_s=None, present=None, folder="/src"):
        self.build, self.folder, self.places = build, folder, 0
        self.ranks = list(range(ranks)) if present is None else present
        useful_s = useful_s or [wall_s] * ranks
        self.tables = {
            "job": [{"ranks": ranks, "end": "finalize"}],
            "ranks": [{"rank": rank, "wall_ns": ns(wall_s), "command": "./app"}
                      for rank in self.ranks],
            "threads": [{"rank": rank, "thread": 0, "role": "main", "useful_ns": ns(useful_s[rank]),
                         "mpi_ns": ns(wall_s - useful_s[rank]), "openmp_wait_ns": 0,
                         "openmp_overhead_ns": 0, "idle_ns": 0} for rank in self.ranks],
            "modules": [{"module": build, "path": "/bin/app"}],
        }

    def add(self, table, **row):
        self.tables.setdefault(table, []).append(row)
        return self

    def place(self, function, line, file="app.c"):
        self.places += 1
        place = {"module": self.build, "offset": self.places}
        self.add("locations", **place, function=function, file=f"{self.folder}/{file}", line=line)
        return place

    def site(self, name, function, line, time_s, calls=1):
        """The figures are each rank's."""
        place = self.place(function, line)
        for rank in self.ranks:
            self.add("mpi_calls", name=name, **place, rank=rank, thread=0, calls=calls,
                     timed_calls=calls, time_ns=ns(time_s), bytes_sent=0, bytes_received=0)
        return self

    def stack(self, time_s, *functions, file="app.c"):
        """Samples of 10 ms on each rank. The functions are on lines 1, 2 and so on."""
        if "sampling" not in self.tables:
            self.add("sampling", period_ns=ns(0.01), clock="cpu", stacks=1)
        caller = None
        for line, function in enumerate(functions, 1):
            place = self.place(function, line, file)
            self.add("frames", **place, depth=0, function=function, line=line,
                     file=f"{self.folder}/{file}", function_file=f"{self.folder}/{file}")
            self.add("stacks", stack=self.places, caller=caller, **place)
            caller = self.places
        for rank in self.ranks:
            self.add("samples", stack=caller, state="useful", rank=rank, thread=0,
                     samples=round(time_s * 100), time_ns=ns(time_s), event_samples=0, events=0)
        return self

    def region(self, name, time_s, calls=1):
        """A named region at the top, which each rank spends in useful work."""
        number = len(self.tables.get("named_regions", [])) + 1
        self.add("named_regions", region=number, name=name)
        for rank in self.ranks:
            self.add("named_region_threads", region=number, rank=rank, thread=0, calls=calls,
                     useful_ns=ns(time_s), mpi_ns=0, openmp_wait_ns=0, openmp_overhead_ns=0,
                     before_init_ns=0, serial=1)
        return self

    def heap(self, *lines):
        """Each is a function, its line, and the bytes that each rank allocates there and keeps."""
        total = sum(size for _, _, size in lines)
        for rank in self.ranks:
            self.add("heaps", rank=rank, peak_bytes=total, live_bytes=total, sampled_bytes=0,
                     exact_bytes=1)
        for site, (function, line, size) in enumerate(lines, 1):
            self.add("heap_frames", site=site, depth=0, **self.place(function, line))
            for rank in self.ranks:
                self.add("heap_sites", site=site, rank=rank, peak_bytes=size, peak_from_step=1,
                         peak_until_step=1, at_peak_bytes=size, live_bytes=size,
                         allocated_bytes=size, sampled_bytes=0, blocks=1)
        return self

    def counters(self, **counts):
        """The counts are each rank's."""
        for name, count in counts.items():
            for rank in self.ranks:
                self.add("counters", scope="thread", rank=rank, thread=0, counter=name, count=count,
                         scaled=0)
        return self

    def save(self, job, name="profile"):
        document = {"format": "mpiprof", "version": 1, **self.tables}
        (job.folder / f"{name}.json").write_text(json.dumps(document))
        return name
