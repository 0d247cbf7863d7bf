"""Traces written out by hand, in the layout of common/sources/trace/format.h. Times are seconds."""

import struct
from collections import defaultdict

from written import Written, ns

ENTER, LEAVE, POLLS, SAMPLE, OPERATION = 1, 3, 4, 5, 6
SEND, POST, COLLECTIVE, PROBE, RECEIVE, COMPLETE = 0, 1, 2, 5, 6, 7
USEFUL, MPI, OPENMP_WAIT, OPENMP_OVERHEAD = range(4)
EVENTS, SAMPLES, GROUP = range(3)
WORLD, NO_ROOT, ZERO_TICKS, COUNTS, BLOCK_WORDS = 7, -3, 10**12, 16, 496
SAMPLE_S = 0.125
WORD = 2**64 - 1


def with_checksum(rest):
    total, total_of_totals = 1, 0
    for (word,) in struct.iter_unpack("Q", rest):
        total = (total + word) & WORD
        total_of_totals = (total_of_totals + total) & WORD
    return struct.pack("Q", total ^ (total_of_totals << 32 & WORD | total_of_totals >> 32)) + rest


def block(thread, content, sequence, words):
    assert len(words) <= BLOCK_WORDS
    return with_checksum(struct.pack(f"IHHIIQQQQ{len(words)}Q", thread, content, len(words), 0, 0,
                                     sequence, 0, 0, 0, *words))


def operation(kind, peer=NO_ROOT, tag=0, size=8, request=0, received=0, instance=0):
    return [OPERATION | kind << 4 | 5 << 8 | WORLD << 11, peer % 2**32 | tag << 32, size, request,
            received, instance]


class Thread:
    """Each method moves the thread's clock on to `until`, and returns the thread."""

    def __init__(self, trace, rank):
        self.trace, self.rank, self.now_s, self.skew_s = trace, rank, 0, 0
        self.blocks, self.samples, self.collectives = [[]], [], 0

    def stamp(self, kind, time_s=None):
        time_s = self.now_s if time_s is None else time_s
        return kind | (ZERO_TICKS + ns(time_s + self.skew_s)) << 4

    def put(self, *words):
        self.blocks[-1].extend(words)
        return self

    def idle(self, until):
        assert until >= self.now_s
        self.now_s = until
        return self

    def work(self, until, *functions):
        """In the last of these, which `main` called."""
        stack = self.trace.stack_of("main", *functions)
        for count in range(round((until - self.now_s) / SAMPLE_S)):
            self.samples += [self.stamp(SAMPLE, self.now_s + (count + 0.5) * SAMPLE_S), stack,
                             ns(SAMPLE_S)]
        return self.idle(until)

    def enter(self, name, line=1, state=MPI, counts=True):
        site = self.trace.site_of(name, line)
        return self.put(self.stamp(ENTER), site << 11 | state | COUNTS * counts)

    def leave(self, until=None):
        return self.idle(self.now_s if until is None else until).put(self.stamp(LEAVE))

    def call(self, name, until, *operations, line=1):
        return self.enter(f"MPI_{name}", line).leave(until).put(*sum(operations, []))

    def send(self, until, to, line=1, **details):
        return self.call("Send", until, operation(SEND, to, **details), line=line)

    def receive(self, until, source, line=1, **details):
        return self.call("Recv", until, operation(RECEIVE, source, **details), line=line)

    def collective(self, name, until, root=NO_ROOT, request=0):
        self.collectives += 1
        return self.call(name, until, operation(COLLECTIVE, root, len(self.trace.ranks), 8, request,
                                                8, self.collectives))

    def polls(self, name, until, count=1):
        self.enter(f"MPI_{name}").idle(until)
        return self.put(self.stamp(POLLS), count)

    def wait(self, construct, until, line=1):
        return self.enter(construct, line, OPENMP_WAIT).leave(until)

    def region(self, opens):
        return self.enter("parallel", 1, OPENMP_OVERHEAD, opens)

    def drop(self, until):
        """The events from here on are lost."""
        self.blocks += [None, []]
        return self.idle(until)

    def finalize(self):
        return self.call("Finalize", self.now_s)


class WrittenTrace(Written):
    def __init__(self, wall_s, ranks):
        super().__init__(wall_s, ranks)
        self.wall_s, self.sites, self.stacks, self.threads = wall_s, {}, {}, defaultdict(dict)
        self.add("sampling", period_ns=ns(SAMPLE_S), clock="cpu", stacks=1)

    def thread(self, rank, number=0):
        return self.threads[rank].setdefault(number, Thread(self, rank))

    def site_of(self, name, line):
        if (name, line) not in self.sites:
            place = self.place("main", line)
            self.sites[name, line] = len(self.sites) + 1, place
            self.add("trace_sites", site=len(self.sites), name=name, **place,
                     kind="mpi" if name.startswith("MPI_") else "openmp")
        return self.sites[name, line][0]

    def stack_of(self, *functions):
        if functions not in self.stacks:
            ranks, self.ranks = self.ranks, self.ranks[:1]
            self.stack(SAMPLE_S, *functions)
            self.ranks, self.stacks[functions] = ranks, self.places
        return self.stacks[functions]

    def polling(self, name, manner):
        """What the profile made of the site's loop."""
        self.site_of(f"MPI_{name}", 1)
        return self.add("mpi_waits", name=f"MPI_{name}", **self.sites[f"MPI_{name}", 1][1], rank=0,
                        role="receive", manner=manner, least_bytes=0, calls=1, time_ns=1000,
                        between_ns=0, bytes=0)

    def file_of(self, rank):
        group = struct.pack("Qiiii64s", WORLD, rank, len(self.ranks), 0, 0, b"")
        blocks = [block(0, GROUP, 0, [word for (word,) in struct.iter_unpack("Q", group)])]
        for number, thread in self.threads[rank].items():
            blocks += [block(number, EVENTS, sequence, words)
                       for sequence, words in enumerate(thread.blocks) if words]
            step = BLOCK_WORDS // 3 * 3
            blocks += [block(number, SAMPLES, first // step, thread.samples[first:first + step])
                       for first in range(0, len(thread.samples), step)]
        tail = b"".join(blocks)
        layout = "QqQQQQQQQQQ"
        return b"mpiprof trace 1\0" + with_checksum(struct.pack(
            layout, 1, rank, 24 + struct.calcsize(layout) + len(tail), 0, 0, 0, ZERO_TICKS, 1, 1,
            ZERO_TICKS, ZERO_TICKS + ns(self.wall_s))) + tail

    def save(self, job, name="profile"):
        folder = job.folder / f"{name}.trace"
        folder.mkdir(exist_ok=True)
        for rank in self.ranks:
            size = (folder / f"{rank}.events").write_bytes(self.file_of(rank))
            self.add("traces", rank=rank, fingerprint=1, limit_bytes=2**30, bytes=size, events=1,
                     dropped_events=0, dropped_samples=0)
        return super().save(job, name)
