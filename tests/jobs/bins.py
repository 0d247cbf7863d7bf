"""Reads the time bins of a saved profile."""

import json
from collections import Counter

OUTSIDE_RUN = ("MPI_Init", "MPI_Init_thread", "MPI_Finalize")


def total(rows, column, **fields):
    return sum(row[column] for row in rows
               if all(row[name] == value for name, value in fields.items()))


def one_row_for_each_bin(lines):
    for line in lines:
        arrays = {name: value for name, value in line.items() if isinstance(value, list)}
        for number, values in enumerate(zip(*arrays.values())):
            if any(value is not None for value in values):
                yield {**line, **dict(zip(arrays, values)),
                       "start_ns": line["start_ns"] + number * line["width_ns"]}


class Bins:
    def __init__(self, path):
        self.saved = json.loads(path.read_text())
        self.clocks = self.saved["timeline_clocks"]

    def rows(self, table, **fields):
        return [row for row in one_row_for_each_bin(self.saved[f"timeline_{table}"])
                if all(row[name] == value for name, value in fields.items())]

    def at_line(self, table, line, **fields):
        places = {(row["module"], row["offset"]) for row in self.saved["locations"]
                  if row["line"] == line and "/timeline/" in row["file"]}
        return [row for row in self.rows(table, **fields)
                if (row["module"], row["offset"]) in places]

    def in_function(self, function):
        names = {(row["module"], row["offset"]): row["function"] for row in self.saved["locations"]}
        stacks = {row["stack"] for row in self.saved["stacks"]
                  if names.get((row["module"], row["offset"])) == function}
        return [row for row in self.rows("samples") if row["stack"] in stacks]

    def check_sums(self):
        """Every table's bins sum exactly to the table that it divides."""
        saved = self.saved
        states, binned = Counter(), Counter()
        for sums, rows in (states, saved["thread_states"]), (binned, self.rows("states")):
            for row in rows:
                sums[row["rank"], row["thread"] == 0, row["state"]] += row["time_ns"]
        assert binned == states
        calls = [row for row in saved["mpi_calls"] if row["name"] not in OUTSIDE_RUN]
        messages = [row for row in calls if not row["name"].startswith("MPI_File_")]
        constructs = [row for row in saved["openmp_constructs"] if not row["before_init"]]
        samples = [row for row in saved["samples"] if row["state"] == "useful"]
        for rank in (row["rank"] for row in saved["ranks"]):
            for table, rows, columns in [
                    ("bytes", messages, "bytes_sent bytes_received"),
                    ("mpi_calls", calls, "time_ns calls bytes_sent bytes_received"),
                    ("mpi_waits", saved["mpi_waits"], "time_ns calls bytes"),
                    ("io_sites", saved["io_sites"], "time_ns"),
                    ("constructs", constructs, "time_ns count work_ns wait_ns"),
                    ("samples", samples, "time_ns")]:
                for column in columns.split():
                    assert (total(self.rows(table), column, rank=rank)
                            == total(rows, column, rank=rank)), (table, column, rank)
            assert (total(self.rows("threads"), "useful_ns", rank=rank)
                    == total(saved["thread_states"], "time_ns", rank=rank, state="useful"))
            assert (sum(total(self.rows("bytes"), f"bytes_{way}", rank=rank)
                        - total(saved["io_sites"], f"bytes_{way}", rank=rank)
                        - total(saved["mpi_files"], f"bytes_{way}", rank=rank)
                        for way in ("read", "written"))
                    == -total(saved["io_sites"], "bytes_before_init", rank=rank))
