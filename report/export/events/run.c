#include "report/export/events/run.h"

#include "common/base/text.h"
#include "common/sources/io/rows.h"
#include "report/export/events/names.h"

#include <inttypes.h>
#include <string.h>

static struct span span_of_rank(const struct exported_run *run, size_t rank_index)
{
    const struct trace_rank *rank = &run->trace->ranks[rank_index];
    if (!run->matching)
        return (struct span){rank->start_ns, rank->end_ns};
    return (struct span){matching_time_ns(run->matching, rank_index, rank->start_ns),
                         matching_time_ns(run->matching, rank_index, rank->end_ns)};
}

static const char *name_place(struct arena *arena, const struct source_place *place)
{
    if (place->file)
        return name_format(arena, "%s:%" PRId64, text_base_name(place->file), place->line);
    if (place->module_name && place->offset != UNKNOWN)
        return name_format(arena, "%s+0x%" PRIx64, place->module_name, place->offset);
    return name_copy(arena, place->module_name);
}

static struct exported_site describe_site(struct exported_run *run, const struct trace_site *site)
{
    struct arena *arena = &run->arena;
    struct source_place place = place_of(run->analysis->profile, site->module, site->offset);
    bool is_openmp = site->kind == TRACED_OPENMP;
    const char *name = name_format(arena, "%s%s", is_openmp ? "omp " : "", site->name);
    bool has_work = is_openmp && !text_has_word("barrier taskwait", site->name, strlen(site->name));
    return (struct exported_site){name,
                                  has_work ? name_format(arena, "omp %s wait", site->name) : name,
                                  name_place(arena, &place),
                                  name_copy(arena, place.function),
                                  name_copy(arena, place.file),
                                  place.line,
                                  .io_operation = ""};
}

/* What a function of file I/O does is the same at all its sites. */
static void describe_io(struct exported_run *run)
{
    const char *latest = "";
    FOR_EACH_ROW (io_site_row, row, run->analysis->profile, ROWS_IO_SITES) {
        if (!row->operation || strcmp(row->name, latest) == 0)
            continue;
        latest = row->name;
        for (size_t index = 0; index < run->trace->site_count; index++) {
            const struct trace_site *site = &run->trace->sites[index];
            if (site->kind == TRACED_IO && strcmp(site->name, row->name) == 0) {
                run->sites[index].io_operation = row->operation;
                run->sites[index].is_buffered = row->buffered == 1;
            }
        }
    }
}

static bool has_all_events(const struct exported_run *run)
{
    bool has_all = run->span.from_ns == INT64_MIN && run->span.to_ns == INT64_MAX &&
                   run->selection.thread == UNKNOWN;
    for (size_t index = 0; index < run->trace->rank_count; index++)
        has_all &= !run->trace->ranks[index].has_gaps;
    FOR_EACH_ROW (rank_row, rank, run->analysis->profile, ROWS_RANKS)
        has_all &= rank->unprofiled_ns <= 0;
    return has_all;
}

bool exported_run_prepare(struct exported_run *run)
{
    const struct trace *trace = run->trace;
    if (!trace)
        return true;
    run->sites = arena_array(&run->arena, trace->site_count, sizeof *run->sites);
    run->communicator_names =
        arena_array(&run->arena, trace->communicator_count, sizeof *run->communicator_names);
    run->rank_spans = arena_array(&run->arena, trace->rank_count, sizeof *run->rank_spans);
    if (run->arena.out_of_memory)
        return false;
    for (size_t index = 0; index < trace->site_count; index++)
        run->sites[index] = describe_site(run, &trace->sites[index]);
    describe_io(run);
    for (size_t index = 0; index < trace->communicator_count; index++) {
        const char *name = trace->communicators[index].name;
        run->communicator_names[index] = name[0]
                                             ? name_copy(&run->arena, name)
                                             : name_format(&run->arena, "communicator %zu", index);
    }
    run->has_all_events = has_all_events(run);
    /* All ranks count, so that the exports of single ranks line up. */
    for (size_t index = 0; index < trace->rank_count; index++) {
        run->rank_spans[index] = span_of_rank(run, index);
        int64_t start_ns = run_clamp_ns(run, run->rank_spans[index].from_ns);
        run->origin_ns = earlier_ns(run->origin_ns, start_ns);
    }
    return !run->arena.out_of_memory;
}
