"""Prints one of the sources that are made from the table of MPI functions."""

import re
import sys
from typing import Callable, Dict, Iterator, List

from table import UNREAD, Function, Rule, read_table

# Later calls rely on what these note, so they run even while the profile is stopped.
STATE_RULES = ("created", "renamed", "freeing", "disconnecting", "opened", "closing", "end_access")
# MPICH has the first two before 4.2, and the standard's from then on.
LARGE_ENDINGS = ("_f08_large_", "_f08ts_large_", "_c_f08_", "_c_f08ts_")
# Those of FORTRAN_LIST in binding.h; and the most strings that any function takes.
FORTRAN_WORDS, MOST_STRINGS = 16, 2
SELDOM_USED = (r"^(File|T|Win|Session|Info|Status|Errhandler|Attr|Graph|Dist_graph)_|eighbor"
               r"|_(c2f|f2c|toint|fromint)$")


def fortran_names(function: Function) -> List[str]:
    if re.search(r"^T_|_(c2f|f2c|c2f08|f082c|toint|fromint)$", function.name):
        return []
    endings = list(LARGE_ENDINGS) if function.is_large else ["_", "_f08_", "_f08ts_"]
    if "cptr" in function.marks and not function.is_large:
        endings.append("_cptr_")
    return [f"mpi_{function.counted_as.lower()}{ending}" for ending in endings]


def function_list(functions: List[Function]) -> Iterator[str]:
    for function in functions:
        yield f"MPI_FUNCTION({function.name}, {function.counted_as}, {class_of(function)})"


def symbol_list(functions: List[Function]) -> Iterator[str]:
    for function in functions:
        yield f"MPI_SYMBOL(MPI_{function.name}, {function.name}, ENTRY_C)"
        yield f"MPI_SYMBOL(PMPI_{function.name}, {function.name}, ENTRY_PMPI)"
        for name in fortran_names(function):
            yield f"MPI_SYMBOL({name}, {function.counted_as}, ENTRY_FORTRAN)"


def result_type(function: Function) -> str:
    if "real" in function.marks:
        return "double"
    return "int" if function.is_by_hand or function.before or function.after else UNREAD


def parameters(function: Function, *more: str) -> str:
    return ", ".join([*(f"{c_type} {name}" for c_type, name in function.parameters), *more])


def is_seldom_used(function: Function) -> bool:
    is_collective = function.has("comm") and not (function.has("dest") or function.has("source"))
    return (function.is_large or function.call_class == "persistent" or function.has("target")
            or (is_collective and function.has("request"))
            or bool(re.search(SELDOM_USED, function.name)))


def section_of(prefix: str, function: Function) -> str:
    if prefix == "signature":
        return ""
    if prefix in ("fortran", "pmpi"):
        return "FOR_FORTRAN "
    return "SELDOM_RUN " if prefix == "traced" or is_seldom_used(function) else ""


def signature(prefix: str, function: Function, *more: str) -> str:
    listed = parameters(function, *more) or "void"
    section = section_of(prefix, function)
    return f"{section}{result_type(function)} {prefix}_{function.name}({listed})"


def arguments(function: Function, *more: str) -> str:
    return ", ".join([*(parameter.name for parameter in function.parameters), *more])


def forward(function: Function, target: str) -> str:
    return f"TARGET({function.name}, {target})({arguments(function)})"


def rule_call(rule: Rule, call: str = "&call") -> str:
    return f"rule_{rule.name}({', '.join(filter(None, [call, rule.arguments]))});"


def partners(function: Function) -> List[str]:
    """C expressions for whom the call, or its request, may wait for."""
    peers = [peer for peer in ("source", "dest") if function.has(peer)]
    if peers:
        return [f"partner_of_peer(comm, {peer})" for peer in peers]
    is_collective = (function.has("comm") and function.call_class not in ("local", "persistent")
                     and "neighbor" not in function.name.lower())
    return ["partner_of_collective(comm)"] if is_collective else []


def note_partners(function: Function) -> Iterator[str]:
    awaited = partners(function)
    if function.has("request"):
        if function.has("source") == function.has("dest"):
            yield f"    call.partner = {awaited[0] if awaited else 'PARTNER_UNKNOWN'};"
    elif awaited and function.call_class != "poll":
        yield f"    await_partner{'s' * (len(awaited) > 1)}(&call, {', '.join(awaited)});"


def note_peer(function: Function) -> Iterator[str]:
    """After the call. The rule of a send or a receive finds an ordinary peer anyway."""
    if not function.has("request"):
        yield "    call.partner = PARTNER_NONE;"
    elif function.has("source") and not function.has("dest"):
        yield "    call.partner = partner_of_special_peer(source);"
    elif function.has("dest") and not function.has("source"):
        yield "    call.partner = PARTNER_UNKNOWN;"


def traced_before(function: Function) -> List[str]:
    if function.before and function.before.name == "take_message":
        return ["traced_take_message(&call, message)"]
    if function.call_class != "blocking" or not (function.has("dest") or function.has("source")):
        return []
    sending = "dest, (int)tag" if function.has("dest") else "MPI_PROC_NULL, 0"
    receiving = receiving_from(function) if function.has("source") else "MPI_PROC_NULL, 0"
    return [f"traced_await(&call, comm, {sending}, {receiving})"]


def receiving_from(function: Function) -> str:
    return f"source, (int){'rtag' if function.has('rtag') else 'tag'}"


def traced_messages(function: Function, rule: str) -> List[str]:
    if rule in ("probe", "match"):
        flag, message = (name if function.has(name) else "NULL" for name in ("flag", "message"))
        return [f"traced_probe(&call, {flag}, comm, {message}, status)"]
    if rule == "post_send_receive":
        return [f"traced_post_exchange(&call, comm, dest, (int)tag, {receiving_from(function)})"]
    steps = ["traced_send(&call, comm, dest, (int)tag)"] if function.has("dest") else []
    if function.has("source"):
        steps.append("traced_receive(&call, comm, status)" if function.has("status")
                     else f"traced_post(&call, comm, {receiving_from(function)})")
    return steps


def traced_after(function: Function) -> List[str]:
    """What a call that succeeded adds to the trace, after its rule."""
    rule = function.after.name if function.after else ""
    if function.has("dest") or function.has("source"):
        return traced_messages(function, rule)
    if function.has("message"):
        return [f"traced_receive_matched(&call, {'status' if function.has('status') else 'NULL'})"]
    if rule == "renamed":
        return ["identity_note_renamed(comm)"]
    if rule == "tested":
        return [f"traced_poll(&call, *{'flag' if function.has('flag') else 'done'})"]
    steps = []
    if rule and function.has("comm"):
        root = "root" if function.has("root") else "NO_ROOT"
        steps.append(f"traced_collective(&call, comm, {root})")
    elif rule in ("put", "get", "fetch", "swap") or rule.endswith("access"):
        steps.append("traced_transfer(&call)")
    elif function.has("request"):
        steps.append("traced_other(&call)")
    if function.has("comm_out"):
        parent = "comm" if function.has("comm") else "MPI_COMM_NULL"
        kind = "promised" if function.has("request") else "made"
        steps.append(f"identity_note_{kind}({parent}, *comm_out)")
    return steps


def if_traced(steps: List[str], condition: str = "") -> Iterator[str]:
    if steps:
        yield f"    if (call.tracer{condition}) {{"
        yield from (f"        {step};" for step in steps)
        yield "    }"


def counted_call(function: Function, leave: str, may_be_traced: bool = False) -> Iterator[str]:
    """What follows the entry, to the end of the wrapper."""
    if function.has("status"):
        yield "    MPI_Status own_status;"
        yield "    status = status == MPI_STATUS_IGNORE ? &own_status : status;"
    yield from note_partners(function)
    if may_be_traced:
        yield from if_traced(traced_before(function))
    if function.before:
        yield f"    {rule_call(function.before)}"
    yield f"    {result_type(function)} result = {forward(function, 'call.target')};"
    yield f"    {leave};"
    if function.call_class == "poll" and function.has("source"):
        yield "    note_probe(&call, result != MPI_SUCCESS || *flag, comm, source);"
    if function.after:
        yield f"    call.request = {'request' if function.has('request') else 'NULL'};"
        yield f"    call.persistent = {'true' if function.call_class == 'persistent' else 'false'};"
        steps = traced_after(function) if may_be_traced else []
        yield from if_traced(["traced_note_bytes(&call)"] if steps else [])
        yield from note_peer(function)
        rule = rule_call(function.after)
        if not may_be_traced and not function.before:
            yield "    struct call copy;"
            rule = rule_call(function.after, "call_copy_for_rule(&copy, &call)")
        yield f"    if (LIKELY(result == MPI_SUCCESS))\n        {rule}"
        yield from if_traced(steps, " && result == MPI_SUCCESS")
        if may_be_traced and function.after.name == "receive":
            yield from if_traced(["traced_failed_receive(&call, result, comm, status)"],
                                 " && result != MPI_SUCCESS")
    yield "    return result;\n}\n"


def declare_call(function: Function) -> str:
    """Where there are two counts, either may mean nothing on this rank."""
    count = "0"
    if function.call_class == "nonblocking":
        count = "(uint64_t)count" if function.has("count") and not function.has("rcount") else "1"
    return f"    struct call call;\n    call.count = {count};"


def general_wrapper(function: Function, head: str, return_address: str) -> Iterator[str]:
    yield f"NOT_INLINE static {head}\n{{"
    yield declare_call(function)
    yield f"    if (!call_enter(&call, FUNCTION_{function.name}, {return_address}))"
    yield f"        return {forward(function, 'call.target')};"
    yield from counted_call(function, "call_leave(&call)", may_be_traced=True)


def can_be_hot(function: Function) -> bool:
    return (function.call_class in ("blocking", "nonblocking", "poll", "query")
            and not function.is_large and not function.name.startswith(("File_", "T_")))


def class_of(function: Function) -> str:
    return f"CLASS_{function.call_class.upper()}"


def quick_wrapper(function: Function, way: str, next_way: str) -> Iterator[str]:
    """The way is "quick", which the program calls, or "traced"."""
    is_traced = way == "traced"
    head = (signature(way, function, "const void *from") if is_traced
            else signature("wrap", function))
    return_address = "from" if is_traced else "RETURN_ADDRESS"
    yield f"NOT_INLINE static {head}\n{{"
    yield declare_call(function)
    yield "    struct call_frame frame;"
    yield (f"    if (UNLIKELY(!{way}_call_enter(&call, &frame, FUNCTION_{function.name}, "
           f"{class_of(function)}, {return_address})))")
    call = f"{function.name}({arguments(function, return_address)})"
    # A wrapper that only passed the call on would still take its room on the stack.
    yield (f"        return this_tracer() ? traced_{call} : general_{call};" if next_way == "traced"
           else f"        return general_{call};")
    yield from counted_call(function, f"{way}_call_leave(&call, {class_of(function)})", is_traced)


def wrapper(function: Function) -> Iterator[str]:
    if not can_be_hot(function):
        yield from general_wrapper(function, signature("wrap", function), "RETURN_ADDRESS")
        return
    yield from general_wrapper(function, signature("general", function, "const void *from"), "from")
    communicates = function.after and not function.has("comm_out")
    if communicates:
        yield from quick_wrapper(function, "traced", "general")
    yield from quick_wrapper(function, "quick", "traced" if communicates else "general")


def pmpi_wrapper(function: Function) -> Iterator[str]:
    yield f"static {signature('pmpi', function)}\n{{"
    yield f"    if (call_claims_pmpi(FUNCTION_{function.counted_as}))"
    yield f"        return wrap_{function.name}({arguments(function)});"
    yield f"    return {forward(function, f'mpi_library.pmpi[FUNCTION_{function.name}]')};\n}}\n"


def has_fortran_wrapper(function: Function) -> bool:
    return can_be_hot(function) and bool(fortran_names(function))


def fortran_wrapper(function: Function, most_parameters: int) -> Iterator[str]:
    """A binding has C's parameters, an error code, and the length of each string."""
    name = function.name
    count = min(most_parameters + 1 + MOST_STRINGS, FORTRAN_WORDS)
    words = [f"a{number}" for number in range(FORTRAN_WORDS)]
    listed = ", ".join(f"{UNREAD} {word}" for word in words[:count])
    c_type, member = ("double", "real") if "real" in function.marks else (UNREAD, "integer")
    yield f"static struct fortran_binding binding_{name};"
    yield f"{section_of('fortran', function)}static {c_type} fortran_{name}({listed})\n{{"
    yield from (f"    const {UNREAD} {word} = 0;" for word in words[count:])
    yield "    struct call_frame frame;"
    yield f"    if (!binding_enter(&frame, &binding_{name}, FUNCTION_{name}, RETURN_ADDRESS))"
    yield ("        return binding_call_generally("
           f"FORTRAN_ARGUMENTS(&binding_{name}, RETURN_ADDRESS)).{member};")
    yield f"    __typeof__(fortran_{name}) *next = watch_for_unwinding(binding_{name}.next);"
    yield f"    {c_type} result = next({', '.join(words[:count])});"
    yield "    binding_leave();\n    return result;\n}\n"


def prototypes(functions: List[Function]) -> Iterator[str]:
    for function in functions:
        yield f"typedef {signature('signature', function)};"
        if function.is_by_hand:
            yield f"{signature('wrap', function)};"
            yield f"#define PARAMETERS_{function.name} {parameters(function)}"
            yield f"#define ARGUMENTS_{function.name} {arguments(function)}"


def last_wrapped(function: Function) -> str:
    """How far a stop of the profile may go before the function's calls bypass its wrapper."""
    if function.is_by_hand and (function.has("status") or function.has("statuses")):
        return "ROUTING_DRAINING"
    keeps_state = (function.is_by_hand or function.call_class == "persistent"
                   or any(rule.name in STATE_RULES
                          for rule in (function.before, function.after) if rule))
    return "ROUTING_STOPPED" if keeps_state else "ROUTING_PROFILED"


# With no optimiser to prune them, hundreds of copies of the hot path only slow the compiler.
WITHOUT_OPTIMISATION = """#ifndef __OPTIMIZE__
#include "common/base/compiler.h"
#undef ALWAYS_INLINE
#define ALWAYS_INLINE static inline
#endif
"""


def wrappers(functions: List[Function]) -> Iterator[str]:
    yield WITHOUT_OPTIMISATION
    yield '#include "libmpiprof/backend/wrappers.h"\n'
    yield '#include "libmpiprof/backend/fortran.h"'
    yield '#include "libmpiprof/backend/freed_receives.h"'
    yield '#include "libmpiprof/backend/partners.h"'
    yield '#include "libmpiprof/backend/rules/rules.h"'
    yield '#include "libmpiprof/backend/trace/operations.h"\n'
    for function in functions:
        if not function.is_by_hand:
            yield from wrapper(function)
        if fortran_names(function):
            yield from pmpi_wrapper(function)
        if has_fortran_wrapper(function):
            yield from fortran_wrapper(function, max(len(each.parameters) for each in functions
                                                     if each.counted_as == function.name))
    yield "const struct wrapper_pair wrappers[FUNCTION_COUNT] = {"
    for function in functions:
        pmpi = f"pmpi_{function.name}" if fortran_names(function) else "NULL"
        fortran = (f"(void *)fortran_{function.name}, &binding_{function.name}"
                   if has_fortran_wrapper(function) else "NULL, NULL")
        yield (f"    {{(void *)wrap_{function.name}, (void *){pmpi}, {last_wrapped(function)}, "
               f"{fortran}}},")
    yield "};"


OUTPUTS: Dict[str, Callable[[List[Function]], Iterator[str]]] = {
    "mpi_functions.def": function_list,
    "mpi_symbols.def": symbol_list,
    "mpi_prototypes.def": prototypes,
    "mpi_wrappers.c": wrappers,
}

if __name__ == "__main__":
    print("/* Made from libmpiprof/table/functions.txt. Do not edit. */")
    print("\n".join(OUTPUTS[sys.argv[1]](read_table())))
