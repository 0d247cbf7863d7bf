#include "report/symbols/debug_info.h"

#include "common/base/text.h"
#include "report/symbols/function_name.h"
#include "report/symbols/outlined.h"

#include <dwarf.h>
#include <limits.h>
#include <setjmp.h>
#include <string.h>

struct unit {
    Dwarf_Die *lines; /* with split DWARF, the skeleton */
    struct frame_index frames;
    struct string_pool *strings;
};

struct source_line {
    const char *file;
    int number;
};

static bool is_library_header(const char *file)
{
    static const char *const marks[] = {"/usr/include/", "/mpi/cxx/", "/mpicxx.h", "/boost/mpi/"};
    for (size_t index = 0; file && index < COUNT_OF(marks); index++)
        if (strstr(file, marks[index]))
            return true;
    return false;
}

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
    return (struct source_line){file_in_attribute(unit->lines, inlined, DW_AT_call_file),
                                (int)number};
}

static const char *full_path(struct unit *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit->lines, DW_AT_comp_dir, &attribute));
    char path[PATH_MAX] = "";
    if (file[0] != '/' && folder && folder[0] == '/')
        text_append(path, sizeof path, "%s/", folder);
    text_append(path, sizeof path, "%s", file + (text_starts_with(file, "./") ? 2 : 0));
    return string_pool_intern(unit->strings, path);
}

static const char *name_of(struct unit *unit, struct frame *frame)
{
    if (frame->name)
        return frame->name;
    char name[NAME_BYTES], origin[NAME_BYTES];
    function_name(&frame->die, name);
    if (is_outlined_name(name) && outlined_origin(&unit->frames, unit->lines, &frame->die, origin))
        frame->name = string_pool_intern(unit->strings, origin);
    else if (name[0])
        frame->name = string_pool_intern(unit->strings, name);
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

static void answer(struct unit *unit, struct location_row *location)
{
    struct source_line line = line_at(unit->lines, (Dwarf_Addr)location->offset);
    struct frame *frame = frame_at(&unit->frames, (Dwarf_Addr)location->offset);
    if (location->line == LINE_THAT_FOLLOWS ||
        starts_function(unit, (Dwarf_Addr)location->offset)) {
        line = line_from(unit->lines, (Dwarf_Addr)location->offset);
        frame = outermost(frame);
    }
    for (; frame && frame->inlined_into && is_library_header(line.file);
         frame = frame->inlined_into)
        line = line_of_call(unit, &frame->die);

    const char *name = frame ? name_of(unit, frame) : NULL;
    if (name)
        location->function = name;
    /* Line 0 marks code that the compiler merged from several lines. */
    if (line.file && line.number > 0) {
        location->file = full_path(unit, line.file);
        location->line = location->file ? line.number : UNKNOWN;
    }
}

/* Goes by the unit's own ranges, because clang writes no .debug_aranges. */
static void answer_in_unit(Dwarf_Die *lines, Dwarf_Die *entries, const struct queries *queries)
{
    struct unit unit = {.lines = lines, .strings = queries->strings};
    bool indexed = false;
    Dwarf_Addr base, low, high;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(lines, next, &base, &low, &high)) > 0;) {
        struct queries inside = queries_within(queries, low, high);
        for (size_t index = 0; range_was_linked(low) && index < inside.count; index++) {
            /* Every unit that uses an inline function may claim the one copy that was linked. */
            if (inside.locations[index].file)
                continue;
            if (!indexed)
                frame_index_build(&unit.frames, entries);
            indexed = true;
            answer(&unit, &inside.locations[index]);
        }
    }
    frame_index_release(&unit.frames);
}

static void answer_in_units(Dwarf *dwarf, const struct queries *queries)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die die, split;
    uint8_t type;
    while (dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, &split) == 0)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            answer_in_unit(&die, split.addr ? &split : &die, queries);
}

static _Thread_local jmp_buf *out_of_memory;

/* libdw's own handler would end the program. */
__attribute__((noreturn)) static void give_up(void)
{
    longjmp(*out_of_memory, 1);
}

void debug_info_answer(Elf *elf, const struct queries *queries)
{
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        return;
    jmp_buf escape;
    out_of_memory = &escape;
    dwarf_new_oom_handler(dwarf, give_up);
    /* After an escape, libdw's state is not fit to be freed. */
    if (setjmp(escape) == 0) {
        answer_in_units(dwarf, queries);
        dwarf_end(dwarf);
    }
    out_of_memory = NULL;
}
