#include "report/analysis/samples/mpi_callers.h"

#include "common/profile/registry.h"
#include "report/base/figures.h"

/* A stack starts with the site's own function, under any wrappers from a library's header, unless
 * that function jumped to MPI and so left no frame. */
static const struct call_path *callers_of(const struct source_place *site,
                                          const struct call_path *path)
{
    const struct call_path *own = path;
    while (own && own->line->function->is_library && own->inlined)
        own = own->caller;
    return own && own->line->function->name == site->function ? own->caller : path;
}

static int path_order(const struct call_path *a, const struct call_path *b)
{
    for (; a && b && a->line == b->line; a = a->caller)
        b = b->caller;
    return code_line_order(a ? a->line : NULL, b ? b->line : NULL);
}

static int longest_first(const void *left, const void *right)
{
    const struct mpi_caller *a = left, *b = right;
    int order = figure_order(b->sum.time_ns, a->sum.time_ns);
    if (!order)
        order = name_order(a->name, b->name);
    if (!order)
        order = place_order(&a->site, &b->site);
    return order ? order : path_order(a->callers, b->callers);
}

struct mpi_callers mpi_callers_analyse(struct code *code, struct arena *arena)
{
    struct catalogue callers = CATALOGUE_OF(struct mpi_caller, sum, arena);
    FOR_EACH_ROW (mpi_caller_row, row, code->profile, ROWS_MPI_CALLERS) {
        struct mpi_caller example = {.name = row->name,
                                     .site = place_of(code->profile, row->module, row->offset)};
        example.callers = callers_of(&example.site, code_path_of(code, row->stack));
        struct mpi_caller *caller = catalogue_item(&callers, &example);
        if (!caller)
            break;
        row_accumulate(schema_of(ROWS_MPI_CALLERS), &caller->sum, row);
    }
    catalogue_close(&callers, longest_first);
    return (struct mpi_callers){(struct mpi_caller **)callers.items, callers.count};
}
