#include "report/symbols/tail_calls.h"

#include "report/symbols/function_name.h"
#include "report/symbols/mpi_sites.h"

#include <dwarf.h>
#include <string.h>

/* Also ends a cycle of jumps. */
enum { HELPER_LIMIT = 8 };

struct search {
    struct units *units;
    const char *function;
    int helpers;
    struct code_place found;
};

/* The name of the callee; NULL for a call through a pointer. */
static const char *callee_of(struct call *call, Dwarf_Die *callee)
{
    Dwarf_Attribute origin;
    bool named = call && (dwarf_attr(&call->die, DW_AT_call_origin, &origin) ||
                          dwarf_attr(&call->die, DW_AT_abstract_origin, &origin));
    return named && dwarf_formref_die(&origin, callee) && dwarf_tag(callee) == DW_TAG_subprogram
               ? function_linked_name(callee)
               : NULL;
}

static bool describes_every_jump(Dwarf_Die *function)
{
    return dwarf_hasattr(function, DW_AT_call_all_calls) ||
           dwarf_hasattr(function, DW_AT_call_all_tail_calls) ||
           dwarf_hasattr(function, DW_AT_GNU_all_call_sites) ||
           dwarf_hasattr(function, DW_AT_GNU_all_tail_call_sites);
}

static bool search_helper(struct search *search, Dwarf_Die *helper);

/* This and search_helper() return false if the way to the MPI function is not certain. */
static bool follow_jump(struct search *search, struct unit *unit, struct call *jump)
{
    Dwarf_Die callee;
    const char *name = callee_of(jump, &callee);
    if (!name)
        return false;
    if (names_mpi_function(name, strlen(name), search->function)) {
        bool is_only = !search->found.unit || search->found.address == jump->address;
        search->found = (struct code_place){unit, jump->address};
        return is_only;
    }
    /* MPI reserves the prefix, and a jump to another of its functions was counted as that one. */
    return names_mpi_function(name, strlen(name), ANY_MPI_FUNCTION) ||
           search_helper(search, &callee);
}

static bool search_helper(struct search *search, Dwarf_Die *helper)
{
    if (++search->helpers > HELPER_LIMIT)
        return false;
    struct code_place start = units_find_function(search->units, helper);
    struct frame *frame = start.unit ? function_at(&start.unit->frames, start.address) : NULL;
    if (!frame || !describes_every_jump(&frame->die))
        return false;
    for (struct call *call = start.unit->frames.calls; call; call = call->next)
        if (call->is_tail && call->function == frame && !follow_jump(search, start.unit, call))
            return false;
    return true;
}

bool calls_a_helper(struct code_place place, const char *function)
{
    Dwarf_Die callee;
    const char *name = callee_of(call_at(&place.unit->frames, place.address), &callee);
    return name && !names_mpi_function(name, strlen(name), function);
}

struct code_place tail_call_behind(struct units *units, struct code_place place,
                                   const char *function)
{
    struct search search = {.units = units, .function = function};
    Dwarf_Die helper;
    bool certain = callee_of(call_at(&place.unit->frames, place.address), &helper) &&
                   search_helper(&search, &helper);
    return certain ? search.found : (struct code_place){0};
}
