/* Each thread's ledger, and what the kernel says of it. */
#include "report/text/sections.h"

enum { THREAD_TABLE_ROWS = 32 };

static void fill_thread(const void *row, const void *context, struct phrase *cell)
{
    const struct thread_summary *summary = row;
    const struct thread_row *thread = summary->row;
    const struct time_split *job_time = context;
    struct time_split time = summary->time;
    *cell++ = phrase_rank(thread->rank);
    *cell++ = phrase_number(thread->thread);
    *cell++ = phrase_text(thread->role);
    *cell++ = phrase_time(time.measured_ns);
    /* As with the bars, a state that no thread was seen in is left out. */
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        *cell++ = phrase_time(job_time->state_ns[state] ? time.state_ns[state] : UNKNOWN);
    *cell++ = phrase_time(thread->cpu_ns);
    *cell++ = phrase_count(thread->minor_faults);
    *cell++ = phrase_count(thread->major_faults);
    *cell++ = phrase_count(thread->voluntary_switches);
    *cell++ = phrase_count(thread->involuntary_switches);
    *cell++ = phrase_text(thread->cores);
    *cell = phrase_text(thread->numa_nodes);
}

static wide_int thread_time_ns(const void *row)
{
    return ((const struct thread_summary *)row)->time.measured_ns;
}

void text_threads(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        {"Rank", GRID_FIGURE, false},          {"Thread", GRID_FIGURE, false},
        {"Role", GRID_LABEL, false},           {"Measured", GRID_FIGURE, false},
        {"Useful", GRID_FIGURE, false},        {"MPI", GRID_FIGURE, false},
        {"OMP wait", GRID_FIGURE, false},      {"OMP overhead", GRID_FIGURE, false},
        {"Idle", GRID_FIGURE, false},          {"CPU time", GRID_FIGURE, true},
        {"Minor faults", GRID_FIGURE, false},  {"Major faults", GRID_FIGURE, false},
        {"Vol. switches", GRID_FIGURE, false}, {"Involuntary", GRID_FIGURE, false},
        {"Cores", GRID_NAME, false},           {"NUMA", GRID_NAME, false},
    };
    grid_write(page, &(struct grid){"Threads", GRID_COLUMNS(columns), .key_columns = 2,
                                    GRID_ROWS(analysis->job.by_thread, analysis->job.thread_count),
                                    .row_limit = THREAD_TABLE_ROWS, .fill = fill_thread,
                                    .context = &analysis->job.time, .amount = thread_time_ns,
                                    .spell_amount = phrase_time});
}
