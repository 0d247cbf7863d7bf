#include "report/symbols/debug_info.h"

#include "common/base/text.h"
#include "report/symbols/function_name.h"
#include "report/symbols/library_header.h"
#include "report/symbols/lost_lines.h"
#include "report/symbols/outlined.h"
#include "report/symbols/tail_calls.h"

#include <dwarf.h>
#include <setjmp.h>
#include <string.h>

struct module {
    struct units units;
    struct string_pool *strings;
    struct timespec built;
};

static struct source_line line_at(Dwarf_Die *lines, Dwarf_Addr address)
{
    Dwarf_Line *row = dwarf_getsrc_die(lines, address);
    struct source_line line = {0};
    if (row && dwarf_lineno(row, &line.number) == 0)
        line.file = dwarf_linesrc(row, NULL, NULL);
    return line;
}

static size_t first_row_from(Dwarf_Lines *rows, size_t count, Dwarf_Addr address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Addr start = 0;
        bool is_end = false;
        dwarf_lineaddr(dwarf_onesrcline(rows, middle), &start);
        dwarf_lineendsequence(dwarf_onesrcline(rows, middle), &is_end);
        if (start < address || (start == address && is_end))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first statement that starts at or after the address. */
static struct source_line line_from(Dwarf_Die *lines, Dwarf_Addr address)
{
    Dwarf_Lines *rows;
    size_t count = 0;
    struct source_line line = {0};
    if (dwarf_getsrclines(lines, &rows, &count) != 0)
        return line;
    for (size_t index = first_row_from(rows, count, address); index < count; index++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, index);
        bool is_end = true, is_statement = false;
        if (dwarf_lineendsequence(row, &is_end) != 0 || is_end)
            break;
        if (dwarf_linebeginstatement(row, &is_statement) == 0 && is_statement &&
            dwarf_lineno(row, &line.number) == 0)
            return (struct source_line){dwarf_linesrc(row, NULL, NULL), line.number};
    }
    return line;
}

static struct source_line line_of_call(struct unit *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &number) != 0)
        return (struct source_line){0};
    return (struct source_line){file_in_attribute(&unit->lines, inlined, DW_AT_call_file),
                                (int)number};
}

static const char *name_of(struct module *module, struct unit *unit, struct frame *frame)
{
    if (frame->name)
        return frame->name;
    char name[NAME_BYTES], origin[NAME_BYTES];
    function_name(&frame->die, name);
    if (is_outlined_name(name) && outlined_origin(&unit->frames, &unit->lines, &frame->die, origin))
        frame->name = string_pool_intern(module->strings, origin);
    else if (name[0])
        frame->name = string_pool_intern(module->strings, name);
    return frame->name;
}

static struct frame *outermost(struct frame *frame)
{
    while (frame && frame->inlined_into)
        frame = frame->inlined_into;
    return frame;
}

/* An OpenMP body may be placed by its first byte, where its first statements can start too. */
static bool starts_function(const struct unit *unit, Dwarf_Addr address)
{
    return outermost(frame_at(&unit->frames, address)) !=
           outermost(frame_at(&unit->frames, address - 1));
}

static void answer(struct module *module, struct code_place place, struct mpi_site *site,
                   struct location_row *location)
{
    struct unit *unit = place.unit;
    struct source_line line = line_at(&unit->lines, place.address);
    struct frame *frame = frame_at(&unit->frames, place.address);
    /* A jump to an MPI function can be the first byte of a function, and has a line of its own. */
    if (!site && (location->line == LINE_THAT_FOLLOWS || starts_function(unit, place.address))) {
        line = line_from(&unit->lines, place.address);
        frame = outermost(frame);
    }
    for (; frame && frame->inlined_into && is_library_header(line.file);
         frame = frame->inlined_into)
        line = line_of_call(unit, &frame->die);

    const char *name = frame ? name_of(module, unit, frame) : NULL;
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
        char path[PATH_MAX];
        unit_full_path(unit, line.file, path);
        location->file = string_pool_intern(module->strings, path);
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
            answer_place(module, (struct code_place){unit, (Dwarf_Addr)location->offset},
                         &inside.sites[index], location);
        }
    }
    unit_release(unit);
}

static void answer_in_units(Dwarf *dwarf, struct timespec built, const struct queries *queries)
{
    struct module module = {.strings = queries->strings, .built = built};
    units_list(&module.units, dwarf);
    for (struct unit *unit = module.units.first; unit; unit = unit->next)
        answer_in_unit(&module, unit, queries);
    units_release(&module.units);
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
