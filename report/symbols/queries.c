#include "report/symbols/queries.h"

#include "common/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A place that is not wanted gets the spare query, after the last. */
static struct query *query_at(struct query *queries, const struct profile *wanted,
                              const char *module, int64_t offset)
{
    const struct location_row *first = wanted->sets[ROWS_LOCATIONS].rows;
    const struct location_row *location = profile_find(
        wanted, ROWS_LOCATIONS, &(struct location_row){.module = module, .offset = offset});
    return &queries[location ? (size_t)(location - first) : wanted->sets[ROWS_LOCATIONS].count];
}

static void describe_places(struct query *queries, const struct profile *wanted,
                            const struct profile *profile, unsigned trait)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const struct schema *schema = profile->schemas[kind];
        const struct column *module = column_with_role(schema, ROLE_PLACE);
        const struct column *name = column_with_role(schema, ROLE_NAME);
        for (size_t index = 0; schema->traits & trait && index < profile->sets[kind].count;
             index++) {
            const void *row = profile_row(profile, kind, index);
            struct query *query = query_at(queries, wanted, *column_text(module, row),
                                           *column_number(module + 1, row));
            struct mpi_site *site = &query->site;
            if (trait == SCHEMA_STACK_FRAMES) {
                query->wants_frames = true;
            } else if (trait == SCHEMA_NAMED_MPI_CALLS) {
                site->several |= site->function && site->function != *column_text(name, row);
                site->function = site->several ? NULL : *column_text(name, row);
            } else if (!site->function && !site->several) {
                site->function = ANY_MPI_FUNCTION;
            }
        }
    }
}

struct query *queries_describe(const struct profile *profile, const struct profile *wanted)
{
    struct query *queries = calloc(wanted->sets[ROWS_LOCATIONS].count + 1, sizeof *queries);
    if (!queries)
        return NULL;
    describe_places(queries, wanted, profile, SCHEMA_NAMED_MPI_CALLS);
    describe_places(queries, wanted, profile, SCHEMA_MPI_CALLS);
    describe_places(queries, wanted, profile, SCHEMA_STACK_FRAMES);
    return queries;
}

static size_t count_below(const struct queries *queries, uint64_t offset)
{
    size_t low = 0, high = queries->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uint64_t)queries->locations[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct queries queries_within(const struct queries *queries, uint64_t low, uint64_t high)
{
    size_t first = count_below(queries, low);
    return (struct queries){queries->locations + first, queries->facts + first,
                            excess_u64(count_below(queries, high), first), queries->found};
}

bool names_mpi_function(const char *name, size_t length, const char *function)
{
    size_t stem = strlen(function);
    if (length < stem || strncasecmp(name, function, stem) != 0)
        return false;
    while (length > stem && name[length - 1] == '_')
        length--;
    return length == stem || strcmp(function, ANY_MPI_FUNCTION) == 0 ||
           text_has_word("_c _cptr _f08 _f08ts _f08_large _f08ts_large", name + stem,
                         length - stem);
}
