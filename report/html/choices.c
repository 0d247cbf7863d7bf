/* The ranks, threads and regions that the reader can select. */
#include "report/analysis/time/stretch.h"
#include "report/base/figures.h"
#include "report/html/parts.h"
#include "report/render/json.h"
#include "report/render/values.h"
#include "report/tables/cells.h"

/* Its number, how many it stands for, and whether it has bins of its own. */
static json_t *thread_value(const struct thread_summary *thread, int64_t last_in_stretch)
{
    int64_t number = thread->row->thread;
    return json_pack("[oob]", value_number(number),
                     value_number(thread_is_helper(thread->row) ? 0 : thread->weight),
                     number == 0 || number == last_in_stretch || thread->time.measured_ns == 0);
}

static json_t *rank_value(const void *item)
{
    const struct rank_summary *rank = item;
    int64_t last_in_stretch = stretch_last_thread(rank);
    json_t *threads = json_array();
    for (size_t index = 0; index < rank->thread_count; index++)
        if (rank->by_thread[index].time.measured_ns ||
            !thread_is_helper(rank->by_thread[index].row))
            threads = value_append(threads, thread_value(&rank->by_thread[index], last_in_stretch));
    return OBJECT({"rank", value_number(rank->row->rank)},
                  {"weight", value_number(rank_weight(rank->row))},
                  {"host", value_text(rank->row->host)}, {"threads", threads});
}

static json_t *region_value(const void *item)
{
    const struct named_summary *region = *(void *const *)item;
    struct table_row row = {.count = 0};
    put_efficiency(&row, &region->efficiency, false);
    return OBJECT({"name", value_text(region->name)}, {"efficiency", json_of_row(&row)},
                  {"is_estimate", json_boolean(region->efficiency_estimated)});
}

json_t *html_choices(const struct analysis *analysis)
{
    const struct analysis *run = analysis_of_run(analysis);
    const struct job_summary *job = &run->job;
    const struct named_regions *regions = &run->named_regions;
    /* A page of one rank or thread lacks the others, and so the mean. */
    size_t rank_count = analysis->comparison.whole ? 0 : job->rank_count;
    size_t region_count = analysis->stretch.run ? 0 : regions->count;
    return OBJECT(
        {"ranks", ARRAY(job->ranks, rank_count, rank_value)},
        {"working_threads", value_number(figure_max(job->working_threads.sum, 1))},
        {"regions", value_array(regions->items, region_count, sizeof(void *), region_value)});
}
