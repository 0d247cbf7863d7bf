/* A rank is the process of its number. The job and the folded ranks have the two numbers after. */
#include "report/export/chrome/chrome.h"

#include "config.h"
#include "report/export/chrome/parts.h"
#include "report/export/events/names.h"

#include <errno.h>
#include <inttypes.h>

static void start_process(struct chrome_stream *stream, int64_t process, const char *name,
                          int64_t sort_index)
{
    stream->process = process;
    stream->thread = 0;
    chrome_describe(stream, "process_name", "name", name);
    chrome_sort(stream, "process_sort_index", sort_index);
}

static void write_phase(struct chrome_stream *stream, const struct phase *phase)
{
    struct exported_run *run = stream->run;
    int64_t start_ns = run_clamp_ns(run, phase->span.from_ns);
    chrome_begin(stream, 'X', "phase", phase_names[phase->kind].label, start_ns);
    /* Viewers may take slices that touch to overlap. */
    chrome_duration(stream, run_clamp_ns(run, phase->span.to_ns) - 1 - start_ns);
    chrome_begin_object(stream, "args");
    chrome_real(stream, "from_s", (double)phase->span.from_ns / 1e9);
    chrome_real(stream, "to_s", (double)phase->span.to_ns / 1e9);
    chrome_text(stream, "hottest",
                name_copy(&run->arena, phase->hottest ? phase->hottest->name : NULL));
    chrome_end(stream, 2);
}

static void write_job(struct chrome_stream *stream)
{
    const struct exported_run *run = stream->run;
    const struct analysis *analysis = run->analysis;
    start_process(stream, analysis->job.row->ranks, "job", 0);
    chrome_describe(stream, "thread_name", "name", "phases");
    if (run->origin_ns < 0) {
        chrome_begin(stream, 'i', "phase", "time 0 of the report", 0);
        chrome_text(stream, "s", "g");
        chrome_end(stream, 1);
    }
    for (size_t index = 0; index < analysis->phases.count; index++) {
        const struct phase *phase = &analysis->phases.items[index];
        if (run_overlaps(run, phase->span.from_ns, phase->span.to_ns))
            write_phase(stream, phase);
    }
    if (run->selection.rank == UNKNOWN && analysis->timeline.rank_count > 1)
        chrome_write_counters(stream, analysis->timeline.total);
}

static void start_rank(struct chrome_stream *stream, int64_t rank)
{
    start_process(stream, rank, name_format(&stream->run->arena, "rank %" PRId64, rank), rank + 1);
}

static void write_rank(struct chrome_stream *stream, size_t index)
{
    struct exported_run *run = stream->run;
    const struct analysis *analysis = run->analysis;
    const struct rank_row *row = analysis->job.ranks[index].row;
    int64_t after_job = analysis->job.row->ranks + 1;
    if (row->rank == OTHER_RANKS)
        start_process(stream, after_job,
                      name_format(&run->arena, "sum of %" PRId64 " other ranks", row->folded),
                      after_job);
    else
        start_rank(stream, row->rank);
    if (row->host && row->rank != OTHER_RANKS)
        chrome_describe(stream, "process_labels", "labels", name_copy(&run->arena, row->host));
    if (index < analysis->timeline.rank_count)
        chrome_write_counters(stream, analysis->timeline.ranks[index].bins);
}

static void write_ranks(struct chrome_stream *stream)
{
    const struct exported_run *run = stream->run;
    const struct job_summary *job = &run->analysis->job;
    for (size_t index = 0; index < job->rank_count; index++)
        if (run_has_rank(run, job->ranks[index].row->rank))
            write_rank(stream, index);
    /* A folded rank still has its events. */
    for (size_t index = 0; run->trace && index < run->trace->rank_count; index++) {
        struct rank_row key = {.rank = run->trace->ranks[index].rank};
        if (run_has_rank(run, key.rank) && !profile_find(run->analysis->profile, ROWS_RANKS, &key))
            start_rank(stream, key.rank);
    }
}

bool chrome_write(struct exported_run *run, FILE *file)
{
    struct chrome_stream stream = {file, .run = run};
    fputs("{\"traceEvents\":[", file);
    write_job(&stream);
    write_ranks(&stream);
    if (run->trace && !chrome_write_slices(&stream))
        return false;
    fputs("\n]", file);
    chrome_text(&stream, "displayTimeUnit", "ns");
    chrome_begin_object(&stream, "otherData");
    chrome_text(&stream, "creator", PACKAGE_STRING);
    chrome_text(&stream, "command", name_copy(&run->arena, run->analysis->job.command));
    chrome_real(&stream, "zero_us", (double)-run->origin_ns / 1e3);
    chrome_end(&stream, 2);
    fputc('\n', file);
    if (run->arena.out_of_memory)
        errno = ENOMEM;
    return !run->arena.out_of_memory && fflush(file) == 0 && !ferror(file);
}
