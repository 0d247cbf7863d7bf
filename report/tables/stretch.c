#include "report/tables/stretch.h"

#include "common/base/text.h"
#include "report/analysis/analysis.h"

#define NO_CORE "cpu_wait_in_mpi_s,cpu_wait_in_openmp_s,cpu_wait_in_io_s,cpu_wait_in_offload_s"
#define CONSTRUCT_PARTS "body_s,startup_s,shutdown_s"

/* A table that is not here is left out, so a new one cannot pass the run's figures off as a
 * stretch's. */
static const struct kept_table {
    const char *path, *lacks;
} kept_tables[] = {
    {"", NULL},
    {"job", NO_CORE},
    {"job.programs", NULL},
    {"sources", NULL},
    {"stretch", NULL},
    {"selection", NULL},
    {"selection.states", NULL},
    {"selection.functions", NULL},
    {"selection.mpi_sites", NULL},
    {"selection.openmp_waits", NULL},
    {"timeline", NULL},
    {"timeline.ranks", NULL},
    {"timeline.bins", NULL},
    {"phases", NULL},
    {"region_tree", NULL},
    {"regions", "measured_s,openmp_wait_s,openmp_overhead_s,io_s,offload_s,blocked_s,cpu_wait_s,"
                "unknown_s,idle_s,efficiency,threads,mpi_sites,constructs,functions"},
    {"samples", NULL},
    {"samples.functions", "samples,waiting_s"},
    {"samples.lines", "samples,waiting_s"},
    {"samples.own_lines", "samples"},
    {"samples.library_calls", "samples"},
    {"samples.regions", "samples"},
    {"samples.regions.lines", "samples"},
    {"samples.tree", "samples,waiting_s,Waiting"},
    {"samples.arcs", "samples,waiting_s,Waiting"},
    {"mpi.functions", NULL},
    {"mpi.sites", "sizes"},
    {"openmp.constructs", CONSTRUCT_PARTS},
    {"openmp.constructs.threads", CONSTRUCT_PARTS},
    {"io", NULL},
    {"io.sites", NULL},
    {"balance", NULL},
    {"ranks", NO_CORE ",stack"},
    {"threads", NO_CORE ",No core in all,stack"},
    {"efficiency", NULL},
    {"findings", NULL},
};

static const struct kept_table *kept_table_at(const struct analysis *analysis, const char *path)
{
    /* The listed ranks are the extremes of the whole run, and need not be those of a stretch. */
    if (analysis->job.folded_ranks && strcmp(path, "balance") == 0)
        return NULL;
    /* A trace has every moment. */
    static const struct kept_table from_trace = {"", NULL};
    if (text_starts_with_any(path, "critical_path exact_waits"))
        return &from_trace;
    for (size_t index = 0; index < COUNT_OF(kept_tables); index++)
        if (strcmp(kept_tables[index].path, path) == 0)
            return &kept_tables[index];
    return NULL;
}

/* JSON has no place for a table under a null, nor for one within another table's rows. */
static bool has_no_place(const struct report_tables *tables, const struct report_table *table)
{
    for (size_t index = 0; index < tables->count; index++) {
        const struct report_table *outer = &tables->items[index];
        size_t length = strlen(outer->path);
        if (outer->form == TABLE_UNMEASURED && strncmp(outer->path, table->path, length) == 0 &&
            table->path[length] == '.')
            return true;
    }
    return table->form == TABLE_NESTED || table->form == TABLE_VIEW;
}

void tables_keep_to_stretch(struct report_tables *tables)
{
    size_t count = tables->count;
    tables->count = 0;
    for (size_t index = 0; index < count; index++) {
        struct report_table table = tables->items[index];
        const struct kept_table *kept = kept_table_at(table.analysis, table.path);
        if (kept) {
            table.lacks = kept->lacks;
            /* The call tree's note is about the waits that it then lacks. */
            table.note_count = strcmp(table.path, "samples.tree") == 0 ? 0 : table.note_count;
            /* People have the times of regions in their tree. */
            table.is_redundant |= strcmp(table.path, "regions") == 0;
        } else if (has_no_place(tables, &table)) {
            continue;
        } else {
            table = (struct report_table){table.path, .form = TABLE_UNMEASURED,
                                          .subject = table.subject, .analysis = table.analysis};
        }
        tables->items[tables->count++] = table;
    }
}
