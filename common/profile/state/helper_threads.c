#include "common/profile/state/helper_threads.h"

#include "common/profile/rows/job_rows.h"

#include <stdlib.h>
#include <string.h>

/* Of its time, apart from waits for a core. */
enum { LEAST_BLOCKED_PERCENT = 90 };

struct thread_time {
    wide_int blocked_ns, measured_ns;
    bool has_regions;
    bool is_helper;
};

/* A thread that the program has put in a named region is one that it wants to see. The main thread
 * is a helper only if the others have worked, or been ready to, for at least half as long as it
 * slept. */
static bool only_sleeps(const struct thread_row *thread, const struct thread_time *time,
                        wide_int all_active_ns)
{
    if (time->has_regions || time->blocked_ns <= time->measured_ns / 100 * LEAST_BLOCKED_PERCENT)
        return false;
    return strcmp(thread->role, "application") == 0 ||
           (strcmp(thread->role, "main") == 0 && all_active_ns >= time->blocked_ns / 2);
}

/* A damaged state may have rows of a thread that it lacks. Those get the spare entry at the end. */
static struct thread_time *time_of(const struct profile *profile, struct thread_time *times,
                                   const struct thread_state_row *row)
{
    const struct row_set *threads = &profile->sets[ROWS_THREADS];
    const struct thread_row *thread = profile_find(
        profile, ROWS_THREADS, &(struct thread_row){.rank = row->rank, .thread = row->thread});
    return times +
           (thread ? (size_t)(thread - (struct thread_row *)threads->rows) : threads->count);
}

static void find_helpers(struct state_reader *reader, struct thread_time *times, const char *other)
{
    struct profile *profile = reader->profile;
    wide_int all_active_ns = 0;
    FOR_EACH_ROW (thread_state_row, row, profile, ROWS_THREAD_STATES) {
        struct thread_time *time = time_of(profile, times, row);
        int state = state_named(row->state);
        time->measured_ns += state == THREAD_CPU_WAIT ? 0 : row->time_ns;
        time->blocked_ns += state == THREAD_BLOCKED ? row->time_ns : 0;
        all_active_ns += state == THREAD_USEFUL || state == THREAD_CPU_WAIT ? row->time_ns : 0;
    }
    const struct thread_state_row *parts = reader->region_states.rows;
    for (size_t index = 0; index < reader->region_states.count; index++)
        time_of(profile, times, &parts[index])->has_regions = true;
    struct thread_row *threads = profile->sets[ROWS_THREADS].rows;
    for (size_t index = 0; index < profile->sets[ROWS_THREADS].count; index++) {
        if (only_sleeps(&threads[index], &times[index], all_active_ns))
            threads[index].role = other;
        times[index].is_helper = threads[index].role == other;
    }
}

static void drop_blocked_time(struct profile *profile, struct thread_time *times)
{
    struct row_set *states = &profile->sets[ROWS_THREAD_STATES];
    struct thread_state_row *rows = states->rows;
    size_t kept = 0;
    for (size_t index = 0; index < states->count; index++)
        if (state_named(rows[index].state) != THREAD_BLOCKED ||
            !time_of(profile, times, &rows[index])->is_helper)
            rows[kept++] = rows[index];
    states->count = kept;
}

void helper_threads_set_apart(struct state_reader *reader)
{
    struct profile *profile = reader->profile;
    row_set_normalize(&profile->sets[ROWS_THREADS], profile->schemas[ROWS_THREADS]);
    struct thread_time *times = calloc(profile->sets[ROWS_THREADS].count + 1, sizeof *times);
    const char *other = string_pool_intern(&profile->strings, "other");
    if (times && other) {
        find_helpers(reader, times, other);
        drop_blocked_time(profile, times);
    } else {
        profile->out_of_memory = true;
    }
    free(times);
}
