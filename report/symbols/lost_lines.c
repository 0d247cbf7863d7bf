#include "report/symbols/lost_lines.h"

#include "common/base/text.h"
#include "report/symbols/fortran_calls.h"
#include "report/symbols/function_name.h"
#include "report/symbols/lines.h"

#include <dwarf.h>
#include <string.h>

struct unit_source {
    const char *name;
    struct fortran_file file;
    struct unit_source *next;
};

/* A unit's line table, and the file whose rows are of interest. */
struct rows {
    struct line_table table;
    const char *file;
};

/* The positions of the rows from `first` up to, but not including, `end`. */
struct row_range {
    size_t first, end;
};

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
    const char *text = text_attribute(die, name);
    return text ? text : "";
}

/* The compiler and its options, from the unit that declares the function: link-time optimisation
 * puts the code into another. */
static const char *producer_of(struct frame *frame)
{
    Dwarf_Attribute name;
    Dwarf_Die unit;
    if (!dwarf_attr_integrate(&frame->die, DW_AT_name, &name) ||
        !dwarf_cu_die(name.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
        return "";
    return text_of(&unit, DW_AT_producer);
}

static bool is_unoptimised(struct unit *unit)
{
    const char *options = text_of(&unit->entries, DW_AT_producer), *level = "0";
    for (const char *next = options; (next = strstr(next, " -O")); next++)
        level = next + strlen(" -O");
    return *level == '0' && strstr(options, " -g") && !strstr(options, "GIMPLE");
}

/* These have a result, so they are called in expressions, which keep their lines. */
static bool is_fortran_function(const char *function)
{
    return text_starts_with(function, "MPI_Wti") || text_starts_with(function, "MPI_Aint_");
}

/* 0 for a row of another file. */
static int line_of_row(const struct rows *rows, size_t position)
{
    struct line_row row = line_table_row(rows->table, position);
    const char *file = row.line.file;
    return file && !row.is_end && (file == rows->file || strcmp(file, rows->file) == 0)
               ? row.line.number
               : 0;
}

static bool covers_code(const struct rows *rows, size_t position)
{
    return line_table_row(rows->table, position + 1).address >
           line_table_row(rows->table, position).address;
}

/* Those of the one stretch of the frame's code that holds the address. */
static struct row_range rows_around(const struct rows *rows, struct frame *frame,
                                    Dwarf_Addr address)
{
    Dwarf_Addr base, low, high;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&frame->die, next, &base, &low, &high)) > 0;)
        if (low <= address && address < high)
            return (struct row_range){line_table_count_below(rows->table, low),
                                      line_table_count_below(rows->table, high)};
    return (struct row_range){0};
}

static size_t position_of(const struct fortran_file *file, int line)
{
    const struct statement *statement = statement_at(&file->source, line);
    return statement ? (size_t)(statement - file->source.statements) : NO_STATEMENT;
}

static const struct fortran_file *file_of(struct unit *unit, const struct rows *rows,
                                          const char *options, struct timespec built)
{
    for (struct unit_source *known = unit->sources; known; known = known->next)
        if (strcmp(known->name, rows->file) == 0)
            return &known->file;
    struct arena *arena = &unit->frames.arena;
    struct unit_source *added = arena_array(arena, 1, sizeof *added);
    if (!added)
        return NULL;
    char path[PATH_MAX];
    unit_full_path(unit, rows->file, path);
    struct fortran_file file =
        fortran_classify(fortran_source_read(path, options, built, arena), arena);
    for (size_t row = 0; file.source.count && row < rows->table.count; row++) {
        size_t statement = position_of(&file, line_of_row(rows, row));
        if (statement != NO_STATEMENT && covers_code(rows, row))
            file.facts[statement].has_rows = true;
    }
    *added = (struct unit_source){rows->file, file, unit->sources};
    unit->sources = added;
    return &added->file;
}

/* 0 if the frame has none in the file. */
static int header_line(struct frame *frame, const char *file)
{
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    int line;
    if (function_is_outlined(&frame->die) || dwarf_decl_line(&frame->die, &line) != 0 ||
        !dwarf_attr_integrate(&frame->die, DW_AT_decl_file, &attribute) ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
        return 0;
    const char *declared = file_in_attribute(&unit, &frame->die, DW_AT_decl_file);
    return !declared || strcmp(text_base_name(declared), text_base_name(file)) == 0 ? line : 0;
}

/* Detects an edited source also where the files' times cannot, as the program was copied later. */
static bool header_fits(const struct fortran_call *call, struct frame *frame)
{
    const char *name = text_of(&frame->die, DW_AT_name);
    return call->header != NO_STATEMENT &&
           (strstr(call->file->source.statements[call->header].text, name) ||
            strcmp(name, "MAIN__") == 0);
}

/* The highest line in a procedure that returns is that of its "end". A main program may have no
 * row for it. */
static bool is_end_line(const struct rows *rows, struct code_place place, struct frame *frame,
                        int line)
{
    if (frame->inlined_into || dwarf_hasattr_integrate(&frame->die, DW_AT_main_subprogram))
        return false;
    const struct call *call = call_at(&place.unit->frames, place.address);
    struct row_range range = rows_around(rows, frame, place.address);
    size_t repeats = 0, after = line_table_count_below(rows->table, place.address + 1);
    for (size_t row = range.first; row < range.end; row++) {
        int other = line_of_row(rows, row);
        if (other > line)
            return false;
        repeats += other == line && row >= after;
    }
    return repeats > 0 && !(call && call->is_tail);
}

/* The row's statement, if the search for the call's neighbour is to stop at it. Where branches may
 * be in any order, any other statement may start another branch, so the search stops there too. */
static size_t neighbour_in_row(const struct fortran_call *call, const struct rows *rows, size_t row,
                               bool in_order)
{
    size_t statement = position_of(call->file, line_of_row(rows, row));
    if (statement < call->body.first || statement > call->body.last)
        return NO_STATEMENT;
    bool is_foreign =
        statement != call->recorded && statement != call->header && statement != call->body.last;
    return has_own_rows(call, statement) || (!in_order && is_foreign) ? statement : NO_STATEMENT;
}

/* Looks only between the statements whose code is next to the call's. */
static size_t bracketed_caller(const struct fortran_call *call, const struct rows *rows,
                               struct code_place place, struct frame *frame)
{
    /* An optimiser puts branches in any order, and so does outlining. */
    bool in_order = is_unoptimised(place.unit) && !function_is_outlined(&frame->die);
    struct row_range range = rows_around(rows, frame, place.address);
    size_t middle = line_table_count_below(rows->table, place.address + 1);
    size_t before = NO_STATEMENT, after = NO_STATEMENT;
    for (size_t row = middle; row > range.first && before == NO_STATEMENT; row--)
        before = neighbour_in_row(call, rows, row - 1, in_order);
    for (size_t row = middle; row < range.end && after == NO_STATEMENT; row++)
        after = neighbour_in_row(call, rows, row, in_order);
    if ((before != NO_STATEMENT && !has_own_rows(call, before)) ||
        (after != NO_STATEMENT && !has_own_rows(call, after)))
        return NO_STATEMENT;
    struct statement_range bracket = {before == NO_STATEMENT ? call->body.first : before,
                                      after == NO_STATEMENT ? call->body.last : after};
    return in_order || runs_straight(call->file, bracket) ? only_caller(call, bracket)
                                                          : NO_STATEMENT;
}

static int line_from_source(struct fortran_call *call, const struct rows *rows,
                            struct code_place place, struct frame *frame, int recorded)
{
    call->body =
        procedure_body(call->file, call->header == NO_STATEMENT ? call->recorded : call->header);
    if (keeps_its_line(call))
        return recorded;
    size_t caller = only_caller(call, call->body);
    if (caller == NO_STATEMENT)
        caller = bracketed_caller(call, rows, place, frame);
    /* The last line, which is the one that gfortran gives to the calls that it does place. */
    return caller == NO_STATEMENT ? 0 : call->file->source.statements[caller].last_line;
}

int true_line_of_call(struct code_place place, struct frame *frame, struct source_line recorded,
                      const char *function, struct timespec built)
{
    const char *producer = producer_of(frame);
    if (!text_starts_with(producer, "GNU Fortran") || is_fortran_function(function))
        return recorded.number;
    struct rows rows = {line_table_of(place.unit), recorded.file};

    int header = header_line(frame, recorded.file);
    const struct fortran_file *file = file_of(place.unit, &rows, producer, built);
    if (file) {
        struct fortran_call call = {.file = file,
                                    .function = function,
                                    .header = position_of(file, header),
                                    .recorded = position_of(file, recorded.number)};
        if (call.recorded != NO_STATEMENT && (!header || header_fits(&call, frame)))
            return line_from_source(&call, &rows, place, frame, recorded.number);
    }
    bool lost =
        recorded.number == header || (header && is_end_line(&rows, place, frame, recorded.number));
    return lost ? 0 : recorded.number;
}
