#include "common/sources/samples/caller_rows.h"

#include "common/sources/io/rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/samples/rows.h"

#include <stdlib.h>

/* The rows of one rank and kind of site, before they join the profile. */
struct division {
    struct state_reader *reader;
    const struct schema *schema;
    struct row_set callers;
    struct row_set sites; /* each site's times, with no stack */
};

static struct caller_row row_at(const struct state_reader *reader, const struct site_label *site)
{
    struct caller_row row = {.name = site->name, .stack = UNKNOWN, .rank = reader->process->rank};
    reader_resolve(reader, site->place, &row.module, &row.offset);
    return row;
}

static void add_row(struct division *division, struct row_set *set, const struct caller_row *row)
{
    struct profile *profile = division->reader->profile;
    if (row->name[0] && !row_set_add(set, division->schema, row, &profile->strings))
        profile->out_of_memory = true;
}

static void add_caller(struct division *division, const struct caller_record *caller)
{
    const struct state_reader *reader = division->reader;
    struct caller_row row = row_at(reader, &caller->label);
    row.stack = known_stack(caller->stack);
    row.calls = caller->calls ? (wide_int)caller->calls : UNKNOWN;
    row.timed_calls =
        caller->calls ? (wide_int)min_u64(caller->timed_calls, caller->calls) : UNKNOWN;
    row.time_ns = reader_ns(reader, caller->ticks);
    row.before_init_ns = reader_ns(reader, caller->before_init_ticks);
    if (caller->calls || caller->ticks || caller->before_init_ticks)
        add_row(division, &division->callers, &row);
}

/* Time beyond the last stretch is that of a call which never returned. No earlier caller gets it.
 */
static void add_site(struct division *division, const struct site_label *label, uint64_t ticks,
                     uint64_t before_init_ticks, const struct caller_sampling *sampling)
{
    const struct state_reader *reader = division->reader;
    struct caller_row row = row_at(reader, label);
    row.time_ns = reader_ns(reader, ticks);
    row.before_init_ns = reader_ns(reader, before_init_ticks);
    add_row(division, &division->sites, &row);
    if (ticks > sampling->end_ticks)
        add_caller(division,
                   &(struct caller_record){.label = *label, .ticks = ticks - sampling->end_ticks});
}

static bool is_of_site(const struct caller_row *caller, const struct caller_row *site)
{
    return caller->name == site->name && caller->module == site->module &&
           caller->offset == site->offset;
}

/* By running sums, so that rounding loses nothing. */
static void scale(struct caller_row *first, const struct caller_row *end, size_t member,
                  const struct caller_row *site)
{
    wide_int whole_ns = *(const wide_int *)((const char *)site + member);
    wide_int weight = 0, passed = 0, given_ns = 0;
    for (const struct caller_row *row = first; row < end; row++)
        weight += *(const wide_int *)((const char *)row + member);
    for (struct caller_row *row = first; row < end; row++) {
        wide_int *ns = (wide_int *)((char *)row + member);
        passed += *ns;
        wide_int due_ns = passed == weight
                              ? whole_ns
                              : (wide_int)((double)whole_ns * ((double)passed / (double)weight));
        *ns = (due_ns < whole_ns ? due_ns : whole_ns) - given_ns;
        given_ns += *ns;
    }
}

static void divide(struct division *division, enum row_kind kind)
{
    row_set_normalize(&division->callers, division->schema);
    row_set_normalize(&division->sites, division->schema);
    struct caller_row *rows = division->callers.rows;
    for (size_t first = 0, end = 0; first < division->callers.count; first = end) {
        while (end < division->callers.count && is_of_site(&rows[end], &rows[first]))
            end++;
        struct caller_row keys = rows[first];
        keys.stack = UNKNOWN;
        const struct caller_row *site = row_set_find(&division->sites, division->schema, &keys);
        if (!site)
            continue;
        scale(rows + first, rows + end, offsetof(struct caller_row, time_ns), site);
        scale(rows + first, rows + end, offsetof(struct caller_row, before_init_ns), site);
        for (size_t index = first; index < end; index++)
            profile_add(division->reader->profile, kind, &rows[index]);
    }
    free(division->callers.rows);
    free(division->sites.rows);
}

void caller_rows_add(struct state_reader *reader)
{
    struct division mpi = {reader, .schema = reader->profile->schemas[ROWS_MPI_CALLERS]};
    struct division io = {reader, .schema = reader->profile->schemas[ROWS_IO_CALLERS]};
    FOR_EACH_RECORD (caller_record, caller, reader, RECORD_CALLER)
        add_caller(caller->kind == SITE_IO ? &io : &mpi, caller);
    FOR_EACH_RECORD (mpi_site_record, site, reader, RECORD_MPI_SITE)
        add_site(&mpi, &site->label, (int64_t)site->timing.ticks < 0 ? 0 : site->timing.ticks, 0,
                 &site->callers);
    FOR_EACH_RECORD (io_site_record, site, reader, RECORD_IO_SITE)
        add_site(&io, &site->label,
                 site->timing.ticks + io_open_ticks(reader->process, site->open_since_ticks),
                 site->before_init_ticks, &site->callers);
    divide(&mpi, ROWS_MPI_CALLERS);
    divide(&io, ROWS_IO_CALLERS);
}
