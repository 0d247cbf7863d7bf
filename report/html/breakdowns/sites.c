/* The breakdowns of call sites, constructs, files, sleeps and the heap. */
#include "common/sources/io/rows.h"
#include "report/base/figures.h"
#include "report/html/breakdowns/breakdown.h"
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"

/* A bin's row with no name is what did not fit there. */
static struct breakdown_item *site_at(struct breakdown *breakdown, const char *name,
                                      const char *module, int64_t offset, bool estimated)
{
    struct breakdown_item *item =
        name ? breakdown_item(breakdown,
                              (struct breakdown_item){
                                  name, .place = place_of(breakdown->profile, module, offset)})
             : breakdown_rest(breakdown);
    if (item)
        item->estimated |= estimated;
    return item;
}

static void put_names(struct table_row *row, const char *heading, const struct breakdown_item *item)
{
    PUT(row, "name", heading, TEXT(item->name), .role = CELL_KEY);
    put_site(row, "Where", &item->place);
}

static void put_time(struct table_row *row, const struct breakdown_item *item)
{
    PUT(row, "time_s", "Time", TIME(0), .role = CELL_COST, .estimated = item->estimated);
}

/* A blank cell has no mark, so the wait does not start at 0. */
static void put_mpi_figures(struct table_row *row, const struct breakdown_item *item)
{
    put_time(row, item);
    PUT(row, "wait_s", "Waiting", TIME(1), .estimated = true, .blank_if_zero = true);
    PUT(row, "calls", "Calls", COUNT(0));
    PUT(row, "bytes_sent", "Sent", BYTES(0), .blank_if_zero = true);
    PUT(row, "bytes_received", "Received", BYTES(0), .blank_if_zero = true);
}

ROW_FUNCTION(describe_mpi_site, const struct breakdown_item *item)
{
    put_names(row, "Call", item);
    put_mpi_figures(row, item);
    put_site_function(row, &item->place, false);
}
ITEM_ROWS(describe_mpi_site)

ROW_FUNCTION(describe_mpi_function, const struct breakdown_item *item)
{
    PUT(row, "name", "Call", TEXT(item->name), .role = CELL_KEY);
    put_mpi_figures(row, item);
}
ITEM_ROWS(describe_mpi_function)

struct rank_wait {
    int64_t rank;
    double wait_ns;
    wide_int time_ns;
};

/* As in mpi_waits_total(). Waiting is known only for a whole rank, so its entries have no thread.
 */
static void add_waits(struct breakdown *breakdown, struct breakdown_item *item,
                      const struct call_summary *call)
{
    struct catalogue ranks = CATALOGUE_OF(struct rank_wait, wait_ns, breakdown->arena);
    struct waits waits =
        call->is_site ? waits_at(&breakdown->run->waits, call->key) : breakdown->run->waits;
    for (size_t index = 0; index < waits.count; index++) {
        const struct wait *wait = &waits.items[index];
        struct rank_wait *sum =
            name_order(wait->site->name, call->key->name) == 0
                ? catalogue_item(&ranks, &(struct rank_wait){.rank = wait->row->rank})
                : NULL;
        if (sum)
            sum->wait_ns += wait->wait_ns;
    }
    for (size_t index = 0; index < call->rows->count; index++) {
        const struct mpi_call_row *row = call->rows->members[index].row;
        struct rank_wait *sum = catalogue_item(&ranks, &(struct rank_wait){.rank = row->rank});
        if (sum)
            figure_add(&sum->time_ns, row->time_ns);
    }
    catalogue_close(&ranks, NULL);
    for (size_t index = 0; index < ranks.count; index++) {
        const struct rank_wait *sum = ranks.items[index];
        if (sum->wait_ns > 0 && sum->time_ns > 0)
            breakdown_add(breakdown, item, OF_THREAD(sum->rank, UNKNOWN),
                          FIGURES(0, figure_min(figure_of(sum->wait_ns), sum->time_ns)));
    }
}

static void add_calls(struct breakdown *breakdown, const struct mpi_call_row *row, bool by_site,
                      struct origin origin)
{
    breakdown_add(
        breakdown,
        site_at(breakdown, row->name, by_site ? row->module : NULL, row->offset, !row->name),
        origin, FIGURES(row->time_ns, 0, row->calls, row->bytes_sent, row->bytes_received));
}

static void gather_mpi(struct breakdown *breakdown, bool by_site)
{
    const struct analysis *run = breakdown->run;
    bool by_bin = breakdown->form->axis == AXIS_BIN;
    const struct call_summaries *calls = by_site ? &run->sites : &run->functions;
    for (size_t index = 0; index < calls->count_in_run; index++) {
        const struct call_summary *call = &calls->items[index];
        struct breakdown_item *item =
            breakdown_item(breakdown, (struct breakdown_item){call->key->name, call->key->place,
                                                              .estimated = call->estimated});
        if (!by_bin && run->mpi_wait_ns != UNKNOWN)
            add_waits(breakdown, item, call);
    }
    FOR_EACH_ROW (mpi_call_row, row, breakdown->profile, ROWS_MPI_CALLS)
        if (!by_bin && !mpi_function_is_outside_run(row->name))
            add_calls(breakdown, row, by_site, IN_REGION(row));
    FOR_EACH_ROW (timeline_mpi_call_row, bin, breakdown->profile, ROWS_TIMELINE_MPI_CALLS)
        if (by_bin)
            add_calls(breakdown,
                      &(struct mpi_call_row){bin->name, bin->module, bin->offset,
                                             .calls = bin->calls, .time_ns = bin->time_ns,
                                             .bytes_sent = bin->bytes_sent,
                                             .bytes_received = bin->bytes_received},
                      by_site, IN_BIN(bin));
}

static void gather_mpi_sites(struct breakdown *breakdown)
{
    gather_mpi(breakdown, true);
}

static void gather_mpi_functions(struct breakdown *breakdown)
{
    gather_mpi(breakdown, false);
}

static void put_caller(struct table_row *row, const char *heading, const struct code_line *line)
{
    PUT(row, NULL, heading, PLACE(line ? code_line_place(line) : UNKNOWN_PLACE),
        .label = line ? LABEL(row, phrase_code_line(line)) : "");
}

ROW_FUNCTION(describe_caller, const struct breakdown_item *item)
{
    put_names(row, "Call", item);
    put_time(row, item);
    put_caller(row, "Called from", item->line);
    put_caller(row, "Under your line", item->caller);
}
ITEM_ROWS(describe_caller)

static void gather_callers(struct breakdown *breakdown, enum site_kind kind)
{
    const struct site_callers *all = &breakdown->run->samples.callers.of_kind[kind];
    for (size_t index = 0; index < all->count; index++) {
        const struct site_caller *caller = &all->items[index];
        const struct call_path *above =
            caller->path ? path_above_site(&caller->site, caller->path) : NULL;
        if (!above || mpi_function_is_outside_run(caller->name))
            continue;
        struct breakdown_item keys = {caller->name, caller->site, .line = above->line,
                                      code_library_caller(above), .estimated = caller->estimated};
        breakdown_add(breakdown, breakdown_item(breakdown, keys), OF_THREAD(caller->rank, UNKNOWN),
                      FIGURES(caller->time_ns));
    }
}

static void gather_mpi_callers(struct breakdown *breakdown)
{
    gather_callers(breakdown, SITE_MPI);
}

static void gather_io_callers(struct breakdown *breakdown)
{
    gather_callers(breakdown, SITE_IO);
}

ROW_FUNCTION(describe_construct, const struct breakdown_item *item)
{
    put_names(row, "Kind", item);
    put_time(row, item);
    PUT(row, "count", "Count", COUNT(0));
    PUT(row, "work_s", "Work", TIME(0), .estimated = item->estimated);
    PUT(row, "wait_s", "Wait", TIME(0));
    PUT(row, NULL, "Function", FUNCTION(item->place.function));
}
ITEM_ROWS(describe_construct)

/* The run's rows say which sites have estimates, also for the bins. */
static void gather_constructs(struct breakdown *breakdown)
{
    bool by_bin = breakdown->form->axis == AXIS_BIN;
    FOR_EACH_ROW (construct_row, row, breakdown->profile, ROWS_CONSTRUCTS) {
        struct breakdown_item *item =
            site_at(breakdown, row->kind, row->module, row->offset, row->estimated > 0);
        if (!by_bin)
            breakdown_add(breakdown, item, IN_REGION(row),
                          FIGURES(row->time_ns, row->count, row->work_ns, row->wait_ns));
    }
    FOR_EACH_ROW (timeline_construct_row, row, breakdown->profile, ROWS_TIMELINE_CONSTRUCTS)
        if (by_bin)
            breakdown_add(breakdown, site_at(breakdown, row->kind, row->module, row->offset, false),
                          IN_BIN(row),
                          FIGURES(row->time_ns, row->count, row->work_ns, row->wait_ns));
}

ROW_FUNCTION(describe_overheads, const struct breakdown_item *item)
{
    put_site(row, "Region", &item->place);
    PUT(row, NULL, "Function", FUNCTION(item->place.function));
    PUT(row, "thread_time_s", "Thread time", TIME(0), .role = CELL_COST);
    PUT(row, "work_s", "Work time", TIME(0));
    PUT(row, "synchronisation_s", "Synchron. time", TIME(0));
    PUT(row, "imbalance_s", "Imbalance time", TIME(0));
    PUT(row, "limited_parallelism_s", "Limited time", TIME(0));
    PUT(row, "management_s", "Management time", TIME(0));
}
ITEM_ROWS(describe_overheads)

static void gather_overheads(struct breakdown *breakdown)
{
    FOR_EACH_ROW (region_row, row, breakdown->profile, ROWS_OPENMP_REGIONS) {
        wide_int ns[MOST_FIGURES] = {row->mpi_ns,       row->work_ns,    row->synchronisation_ns,
                                     row->imbalance_ns, row->limited_ns, row->management_ns};
        for (size_t part = 1; part < MOST_FIGURES; part++)
            figure_add(&ns[0], ns[part]);
        breakdown_add(breakdown, site_at(breakdown, row->kind, row->module, row->offset, false),
                      OF_THREAD(row->rank, UNKNOWN), ns);
    }
}

static void put_file_bytes(struct table_row *row)
{
    PUT(row, "bytes_read", "Read", BYTES(0), .blank_if_zero = true);
    PUT(row, "bytes_written", "Written", BYTES(0), .blank_if_zero = true);
    PUT(row, "before_init_s", "Before init", TIME(0), .blank_if_zero = true);
}

ROW_FUNCTION(describe_io_site, const struct breakdown_item *item)
{
    put_names(row, "Call", item);
    put_time(row, item);
    PUT(row, "calls", "Calls", COUNT(0));
    put_file_bytes(row);
    put_site_function(row, &item->place, false);
}
ITEM_ROWS(describe_io_site)

static void gather_io_sites(struct breakdown *breakdown)
{
    bool by_bin = breakdown->form->axis == AXIS_BIN;
    FOR_EACH_ROW (io_site_row, row, breakdown->profile, ROWS_IO_SITES) {
        struct breakdown_item *item =
            site_at(breakdown, row->name, row->module, row->offset, row->timed_calls < row->calls);
        if (!by_bin)
            breakdown_add(breakdown, item, IN_REGION(row),
                          FIGURES(row->time_ns, row->calls, row->bytes_read, row->bytes_written,
                                  row->before_init_ns));
    }
    FOR_EACH_ROW (timeline_io_site_row, row, breakdown->profile, ROWS_TIMELINE_IO_SITES)
        if (by_bin)
            breakdown_add(breakdown,
                          site_at(breakdown, row->name, row->module, row->offset, !row->name),
                          IN_BIN(row),
                          FIGURES(row->time_ns, row->calls, row->bytes_read, row->bytes_written));
}

ROW_FUNCTION(describe_file, const struct breakdown_item *item)
{
    PUT(row, "path", "Path", NAME(item->name), .role = CELL_KEY,
        .label = item->name ? NULL : "(no one file)");
    put_time(row, item);
    put_file_bytes(row);
}
ITEM_ROWS(describe_file)

static void gather_files(struct breakdown *breakdown)
{
    FOR_EACH_ROW (io_file_row, row, breakdown->profile, ROWS_IO_FILES)
        breakdown_add(
            breakdown, breakdown_item(breakdown, (struct breakdown_item){.name = row->path}),
            OF_THREAD(row->rank, row->thread),
            FIGURES(row->time_ns, row->bytes_read, row->bytes_written, row->before_init_ns));
}

ROW_FUNCTION(describe_sleep, const struct breakdown_item *item)
{
    PUT(row, NULL, "Where", PLACE(item->place), .role = CELL_KEY,
        .label = place_is_unknown(&item->place) ? "(no place)" : NULL);
    PUT(row, NULL, "Function", FUNCTION(item->place.function));
    PUT(row, "reason", "Reason", NAME(item->name));
    put_time(row, item);
}
ITEM_ROWS(describe_sleep)

static void gather_sleeps(struct breakdown *breakdown)
{
    const struct blocked_sites *sites = &breakdown->run->samples.blocked;
    for (size_t index = 0; index < sites->count; index++) {
        const struct blocked_site *site = sites->items[index];
        struct breakdown_item *item = breakdown_item(
            breakdown,
            (struct breakdown_item){blocked_reason_words(site->reason),
                                    site->line ? code_line_place(site->line) : UNKNOWN_PLACE,
                                    .estimated = true});
        for (size_t at = 0; at < site->thread_count; at++)
            breakdown_add(breakdown, item,
                          OF_THREAD(site->threads[at].rank, site->threads[at].thread),
                          FIGURES(site->threads[at].time_ns));
    }
}

ROW_FUNCTION(describe_heap_line, const struct breakdown_item *item)
{
    put_site(row, "Where", &item->place);
    PUT(row, NULL, "Function", FUNCTION(item->place.function));
    PUT(row, "peak_bytes", "Peak", BYTES(0), .role = CELL_COST, .estimated = item->estimated,
        .bound = item->is_lower_bound ? ">=" : NULL);
    PUT(row, "at_peak_bytes", "At heap peak", BYTES(0), .estimated = item->estimated);
    PUT(row, "live_bytes", "At end", BYTES(0), .estimated = item->estimated);
    PUT(row, "allocated_bytes", "Allocated", BYTES(0), .estimated = item->estimated);
    PUT(row, "blocks", "Blocks", COUNT(0), .estimated = item->estimated);
}
ITEM_ROWS(describe_heap_line)

static void gather_heap(struct breakdown *breakdown)
{
    const struct memory_analysis *memory = &breakdown->run->memory;
    for (size_t index = 0; index < memory->share_count; index++) {
        const struct heap_line *line = memory->shares[index].line;
        const struct heap_site_row *sum = &memory->shares[index].sum;
        struct breakdown_item keys = {.place = line->place,
                                      .estimated = sum->sampled_bytes > 0,
                                      .is_lower_bound = line->peak_is_lower_bound};
        breakdown_add(breakdown, breakdown_item(breakdown, keys), OF_THREAD(sum->rank, UNKNOWN),
                      FIGURES(sum->peak_bytes, sum->at_peak_bytes, sum->live_bytes,
                              sum->allocated_bytes, sum->blocks));
    }
}

#define SITE_FORMS(path, title, gather, describe, figures)                                         \
    {path, title, AXIS_RUN, gather, describe##_rows, figures, .has_regions = true},                \
    {                                                                                              \
        path, title, AXIS_BIN, gather, describe##_rows, .figure_count = (figures)                  \
    }

const struct breakdown_form site_forms[] = {
    SITE_FORMS("mpi.functions", "MPI functions", gather_mpi_functions, describe_mpi_function, 5),
    SITE_FORMS("mpi.sites", "MPI call sites", gather_mpi_sites, describe_mpi_site, 5),
    SITE_FORMS("openmp.constructs", "OpenMP constructs", gather_constructs, describe_construct, 4),
    SITE_FORMS("io.sites", "File I/O by call site", gather_io_sites, describe_io_site, 5),
    {"mpi.callers.stack", "Callers of MPI call sites", AXIS_RUN, gather_mpi_callers,
     describe_caller_rows, 1, .lacks_threads = true},
    {"io.callers.stack", "Callers of file I/O", AXIS_RUN, gather_io_callers, describe_caller_rows,
     1, .lacks_threads = true},
    {"openmp.regions", "OpenMP overheads", AXIS_RUN, gather_overheads, describe_overheads_rows, 6,
     .lacks_threads = true},
    {"io.files", "File I/O by file", AXIS_RUN, gather_files, describe_file_rows, .figure_count = 4},
    {"blocked.sites", "Blocked time", AXIS_RUN, gather_sleeps, describe_sleep_rows,
     .figure_count = 1},
    {"memory.sites", "Heap by allocating line", AXIS_RUN, gather_heap, describe_heap_line_rows, 5,
     .lacks_threads = true},
    {.path = NULL},
};
