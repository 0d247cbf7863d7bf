#include "report/symbols/debug_info.h"

#include "common/base/system_library.h"
#include "report/symbols/function_name.h"
#include "report/symbols/lines.h"
#include "report/symbols/lost_lines.h"
#include "report/symbols/names.h"
#include "report/symbols/queries.h"
#include "report/symbols/units.h"

#include <dwarf.h>
#include <setjmp.h>
#include <string.h>

/* A function that ends in an MPI call may jump to it, which leaves only its caller's address on the
 * stack. The compiler's description of the calls leads from there to the jump. */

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
    for (size_t index = 0; index < start.unit->frames.call_count; index++) {
        struct call *call = &start.unit->frames.calls[index];
        if (call->is_tail && call->function == frame && !follow_jump(search, start.unit, call))
            return false;
    }
    return true;
}

/* Whether the call at the place is described as one to something else than the MPI function. */
static bool calls_a_helper(struct code_place place, const char *function)
{
    Dwarf_Die callee;
    const char *name = callee_of(call_at(&place.unit->frames, place.address), &callee);
    return name && !names_mpi_function(name, strlen(name), function);
}

/* The only jump to the MPI function that the call at the place can lead to. No place if there are
 * several, or if any jump on the way cannot be followed. */
static struct code_place tail_call_behind(struct units *units, struct code_place place,
                                          const char *function)
{
    struct search search = {.units = units, .function = function};
    Dwarf_Die helper;
    bool certain = callee_of(call_at(&place.unit->frames, place.address), &helper) &&
                   search_helper(&search, &helper);
    return certain ? search.found : (struct code_place){0};
}

struct module {
    struct units units;
    struct names names;
    struct timespec built;
};

/* An OpenMP body may be placed by its first byte, where its first statements can start too. */
static bool starts_function(const struct unit *unit, Dwarf_Addr address)
{
    return function_at(&unit->frames, address) != function_at(&unit->frames, address - 1);
}

static void answer(struct module *module, struct code_place place, struct mpi_site *site,
                   struct location_row *location)
{
    struct unit *unit = place.unit;
    struct source_line line = line_at(unit, place.address);
    struct frame *frame = frame_at(&unit->frames, place.address);
    /* A jump to an MPI function can be the first byte of a function, and has a line of its own. */
    if (!site && (location->line == LINE_THAT_FOLLOWS || starts_function(unit, place.address))) {
        line = line_from(unit, place.address);
        frame = function_at(&unit->frames, place.address);
    }
    for (; frame && frame->inlined_into && is_library_header(line.file);
         frame = frame->inlined_into)
        line = line_of_inlined_call(unit, frame);

    const char *name = frame ? name_of_function(&module->names, unit, frame) : NULL;
    if (name)
        location->function = name;
    /* Line 0 marks code that the compiler merged from several lines. */
    if (!line.file || line.number <= 0)
        return;
    if (site && frame) {
        line.number = true_line_of_call(place, frame, line, site->function, module->built);
        site->line_lost = line.number == 0;
    }
    if (line.number > 0) {
        location->file = path_of_file(&module->names, unit, line.file);
        location->line = location->file ? line.number : UNKNOWN;
    }
}

static bool answer_with_tail_call(struct module *module, struct code_place place,
                                  struct mpi_site *site, struct location_row *location)
{
    struct code_place jump = tail_call_behind(&module->units, place, site->function);
    if (!jump.unit)
        return false;
    struct mpi_site attempt = *site;
    struct location_row found = {0};
    answer(module, jump, &attempt, &found);
    if (!found.function || !found.file || is_library_header(found.file))
        return false;
    location->function = found.function;
    location->file = found.file;
    location->line = found.line;
    return true;
}

static void answer_place(struct module *module, struct code_place place, struct mpi_site *site,
                         struct location_row *location)
{
    if (site->function && !calls_a_helper(place, site->function))
        answer(module, place, site, location);
    else if (!site->function || !answer_with_tail_call(module, place, site, location))
        answer(module, place, NULL, location);
}

/* Adds the chain of inlined calls at a location that has its answer. False if no function of the
 * unit covers it. */
static bool add_frames(struct profile *found, struct names *names, struct unit *unit,
                       const struct location_row *location, const struct mpi_site *site)
{
    struct source_line line = line_at(unit, (Dwarf_Addr)location->offset);
    struct frame *frame = frame_at(&unit->frames, (Dwarf_Addr)location->offset);
    struct frame_row row = {.module = location->module, .offset = location->offset};
    bool is_mpi_call = site->function;
    for (; frame && row.depth < INLINE_DEPTH_LIMIT; frame = frame->inlined_into, row.depth++) {
        row.function = name_of_function(names, unit, frame);
        row.function_file = path_of_definition(names, unit, frame);
        row.file = line.number > 0 ? path_of_file(names, unit, line.file) : NULL;
        row.line = row.file ? line.number : UNKNOWN;
        /* The line table can be wrong about an MPI call, and the site's line is put right. */
        if (is_mpi_call && row.function == location->function) {
            row.file = location->file;
            row.line = location->line;
            is_mpi_call = false;
        }
        profile_add(found, ROWS_FRAMES, &row);
        line = line_of_inlined_call(unit, frame);
    }
    return row.depth > 0;
}

/* Goes by the unit's own ranges, because clang writes no .debug_aranges. */
static void answer_in_unit(struct module *module, struct unit *unit, const struct queries *queries)
{
    Dwarf_Addr base, low, high;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit->lines, next, &base, &low, &high)) > 0;) {
        struct queries inside = queries_within(queries, low, high);
        for (size_t index = 0; range_was_linked(low) && index < inside.count; index++) {
            struct location_row *location = &inside.locations[index];
            /* Every unit that uses an inline function may claim the one copy that was linked. */
            if (location->file)
                continue;
            unit_index(unit);
            struct query *query = &inside.facts[index];
            answer_place(module, (struct code_place){unit, (Dwarf_Addr)location->offset},
                         &query->site, location);
            if (query->wants_frames)
                query->wants_frames =
                    !add_frames(queries->found, &module->names, unit, location, &query->site);
        }
    }
    unit_release(unit);
}

static void answer_in_units(Dwarf *dwarf, struct timespec built, const struct queries *queries)
{
    struct module module = {.names.strings = &queries->found->strings, .built = built};
    table_init(&module.names.known);
    units_list(&module.units, dwarf);
    for (struct unit *unit = module.units.first; unit; unit = unit->next)
        answer_in_unit(&module, unit, queries);
    units_release(&module.units);
    table_release(&module.names.known);
}

static _Thread_local jmp_buf *out_of_memory;

/* libdw's own handler would end the program. */
__attribute__((noreturn)) static void give_up(void)
{
    longjmp(*out_of_memory, 1);
}

void debug_info_answer(Elf *elf, const struct timespec *built, const struct queries *queries)
{
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        return;
    jmp_buf escape;
    out_of_memory = &escape;
    dwarf_new_oom_handler(dwarf, give_up);
    /* After an escape, libdw's state is not fit to be freed. */
    if (setjmp(escape) == 0) {
        answer_in_units(dwarf, *built, queries);
        dwarf_end(dwarf);
    }
    out_of_memory = NULL;
}
