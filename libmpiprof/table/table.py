"""Reads functions.txt, the table of MPI functions."""

import re
from pathlib import Path
from typing import List, NamedTuple, Optional

CLASSES = ("blocking", "callbacks", "poll", "nonblocking", "persistent", "local", "query")

# Every MPI parameter is an integer, a handle or a pointer, and so travels as one machine word.
# That lets one build wrap functions that its own mpi.h does not declare.
UNREAD = "mpi_word"
# Enough for MPI_Pcontrol's optional arguments: all that registers can hold.
VARIADIC_WORDS = 6

PARAMETER_TYPES = {
    "buf rbuf": "const void *",
    "name": "const char *",
    "count rcount": "{count}",
    "counts rcounts": "const {count} *",
    "partcount": "MPI_Count",
    "dest source root target parts length": "int",
    "flag done indices": "int *",
    "type rtype": "MPI_Datatype",
    "types rtypes": "const MPI_Datatype *",
    "op": "MPI_Op",
    "comm": "MPI_Comm",
    "comm_out": "MPI_Comm *",
    "file": "MPI_File",
    "file_out": "MPI_File *",
    "session_out": "abi_session *",
    "message": "MPI_Message *",
    "handle": "MPI_Request",
    "request requests": "MPI_Request *",
    "status statuses": "MPI_Status *",
}
TYPE_BY_NAME = {name: c_type for names, c_type in PARAMETER_TYPES.items() for name in names.split()}


class Parameter(NamedTuple):
    c_type: str
    name: str


class Rule(NamedTuple):
    name: str
    arguments: str  # in C


class Function(NamedTuple):
    """One C function. NAME and NAME_c are two, which count under one name."""

    name: str
    counted_as: str
    call_class: str
    marks: List[str]
    parameters: List[Parameter]
    is_by_hand: bool
    before: Optional[Rule]
    after: Optional[Rule]

    @property
    def is_large(self) -> bool:
        return self.name != self.counted_as

    def has(self, parameter: str) -> bool:
        return any(own.name == parameter for own in self.parameters)


def parse_parameters(words: List[str], count_type: str, extra: int) -> List[Parameter]:
    if words == ["..."]:
        words = ["_"] * VARIADIC_WORDS
    elif words[0].isdigit():
        words = ["_"] * int(words[0])
    return [Parameter(TYPE_BY_NAME.get(word, UNREAD).format(count=count_type),
                      f"word{position}" if word == "_" else word)
            for position, word in enumerate(words + ["_"] * extra)]


def parse_rule(text: str) -> Optional[Rule]:
    match = re.fullmatch(r"(\w+)\((.*)\)", text.strip())
    if not match and text.strip() not in ("", "by_hand"):
        raise ValueError(f"bad rule in the table of functions: {text}")
    return Rule(match[1], match[2]) if match else None


def parse_line(line: str) -> List[Function]:
    signature, _, rules = line.partition(":")
    name, call_class, mark_list, *words = signature.split()
    if call_class not in CLASSES or not words:
        raise ValueError(f"bad line in the table of functions: {line}")
    marks = mark_list.split(",")
    before, _, after = rules.rpartition(";")
    plain = Function(name, name, call_class, marks, parse_parameters(words, "int", 0),
                     rules.strip() == "by_hand", parse_rule(before), parse_rule(after))
    large = re.fullmatch(r"c(\+\d)?", marks[0])
    if not large:
        return [plain]
    parameters = parse_parameters(words, "MPI_Count", int(large.group(1) or 0))
    return [plain, plain._replace(name=name + "_c", parameters=parameters)]


def read_table() -> List[Function]:
    lines = Path(__file__).with_name("functions.txt").read_text().splitlines()
    return [function for line in lines if line and not line.startswith("#")
            for function in parse_line(line)]
