/* The lists that the page shows, and how much of the file each may take. */
#include "report/html/parts.h"
#include "report/render/values.h"

#include <string.h>

#define PLACE " file line function module offset"
#define SPREAD " over_ranks.mean_s over_ranks.max_s over_ranks.max_rank"
#define STATES " useful_s mpi_s openmp_wait_s openmp_overhead_s idle_s measured_s"
#define CALLS "name calls time_s wait_s estimated outside_run bytes_sent bytes_received" SPREAD
#define COUNTS "counters scaled_counters derived scaled_derived"
#define COMPARED "name time_s job_mean_s" PLACE

struct list {
    const char *path;   /* in the JSON view; an object is a list of one */
    size_t kilobytes;   /* with the fullest heat map, they come to under 5 MB */
    const char *fields; /* paths in an item */
    /* Where the list is not sorted by cost: the fields by whose sum rows are kept. */
    const char *weight;
};

static const struct list lists[] = {
    {"ranks", 560, .fields = "rank stands_for host threads wall_s peak_rss_bytes cores" STATES},
    {"threads", 800, .fields = "rank thread stands_for role cpu_s" STATES},
    {"mpi.functions", 80, .fields = CALLS},
    {"mpi.sites", 450, CALLS PLACE " sizes", "time_s"},
    {"mpi.pairs", 40, "from to messages bytes", "bytes"},
    {"mpi.communicators", 40, .fields = "name size calls time_s bytes_sent bytes_received" PLACE},
    {"mpi.files", 40, .fields = "path reads bytes_read read_s writes bytes_written write_s"},
    {"openmp.constructs", 120, "kind count time_s work_s wait_s estimated" SPREAD PLACE, "time_s"},
    {"openmp.regions", 40,
     .fields = "count max_threads work_s synchronisation_s imbalance_s limited_parallelism_s "
               "management_s mpi_s" PLACE},
    {"openmp.tasks", 30, .fields = "count run_s mean_s max_s threads" PLACE},
    {"openmp.contention", 30, .fields = "kind wait_s holder" PLACE},
    {"samples.functions", 180, .fields = "function file module self_s total_s samples" SPREAD},
    {"samples.lines", 200, .fields = "self_s samples" SPREAD PLACE},
    {"samples.tree", 400, "depth function module wait total_s waiting_s", "total_s waiting_s"},
    {"regions", 60,
     .fields = "name calls time_s self_s efficiency.parallel efficiency_estimated " COUNTS SPREAD},
    {"counters.job", 10, .fields = COUNTS},
    {"counters.ranks", 80, .fields = "rank " COUNTS},
    {"counters.threads", 80, .fields = "rank thread " COUNTS},
    {"counters.parallel_regions", 30, .fields = COUNTS PLACE},
    {"memory.sites", 60,
     "peak_bytes at_peak_bytes live_bytes allocated_bytes blocks estimated "
     "peak_is_lower_bound" PLACE,
     "peak_bytes"},
    {"calls.functions", 60, .fields = "calls self_s total_s" PLACE},
    {"coverage.lines", 40, "file line count", "count"},
    {"selection.functions", 30, .fields = COMPARED},
    {"selection.mpi_sites", 30, .fields = COMPARED},
    {"selection.openmp_waits", 30, .fields = COMPARED},
};

/* Follows names joined by dots, up to a space. Null if there is no such value. */
static json_t *follow(json_t *value, const char *path)
{
    char name[64];
    size_t length = strcspn(path, ". ");
    snprintf(name, sizeof name, "%.*s", (int)length, path);
    value = json_object_get(value, name);
    if (!value)
        return json_null();
    return path[length] == '.' ? follow(value, path + length + 1) : value;
}

static const char *next_field(const char *fields)
{
    fields += strcspn(fields, " ");
    return fields + strspn(fields, " ");
}

static double sum_of(json_t *item, const char *fields)
{
    double sum = 0;
    for (; *fields; fields = next_field(fields))
        sum += json_number_value(follow(item, fields));
    return sum;
}

static json_t *row_of(json_t *item, const char *fields)
{
    json_t *row = json_array();
    for (; *fields; fields = next_field(fields))
        row = value_append(row, json_incref(follow(item, fields)));
    return row;
}

/* The rows that weigh at least so much, for as long as they fit. */
static json_t *rows_of(json_t *items, const struct list *list, double least_weight, size_t room,
                       bool *all_fit)
{
    json_t *rows = json_array();
    size_t used = 0;
    for (size_t index = 0; rows && used <= room && index < json_array_size(items); index++) {
        json_t *item = json_array_get(items, index);
        if (list->weight && sum_of(item, list->weight) < least_weight)
            continue;
        json_t *row = row_of(item, list->fields);
        used += script_json_bytes(row) + 1;
        if (used <= room)
            rows = value_append(rows, row);
        else
            json_decref(row);
    }
    *all_fit = used <= room;
    return rows;
}

/* Raises the least weight until the rest fits, but never so far that no row is left. A tree's node
 * weighs as much as any under it, so what is left of a tree is one. */
static json_t *table_of(json_t *items, const struct list *list, size_t room)
{
    bool all_fit;
    json_t *rows = rows_of(items, list, 0, room, &all_fit);
    for (double least = 1e-9; rows && !all_fit && list->weight;) {
        json_t *fewer = rows_of(items, list, least, room, &all_fit);
        if (json_array_size(fewer) == 0) {
            json_decref(fewer);
            break;
        }
        json_decref(rows);
        rows = fewer;
        least *= 2;
    }
    size_t left_out = json_array_size(items) - json_array_size(rows);
    return OBJECT({"fields", value_text(list->fields)}, {"rows", rows},
                  {"left_out", value_number((int64_t)left_out)});
}

json_t *html_tables(json_t *view, bool all_rows)
{
    struct field tables[COUNT_OF(lists)];
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        const struct list *list = &lists[index];
        size_t room = all_rows ? SIZE_MAX : 1000 * list->kilobytes;
        json_t *items = json_incref(follow(view, list->path));
        if (json_is_object(items))
            items = value_append(json_array(), items);
        tables[index] = (struct field){list->path, table_of(items, list, room)};
        json_decref(items);
    }
    return value_object(tables, COUNT_OF(tables));
}
