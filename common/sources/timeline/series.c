#include "common/sources/timeline/series.h"

#include <string.h>

/* `progress` counts the doublings that were begun, times this, plus the bins that the last of them
 * has yet to write. */
enum { STEPS_PER_DOUBLING = 256 };
_Static_assert((int)MOST_BINS < STEPS_PER_DOUBLING, "the bins must fit in the progress");

static void store(uint64_t *field, uint64_t value)
{
    __atomic_store_n(field, value, __ATOMIC_RELEASE);
}

uint64_t series_doublings(const struct series *series)
{
    return series->progress / STEPS_PER_DOUBLING;
}

void series_start(struct series *series, uint64_t subject, uint64_t doublings)
{
    memset(series->values, 0, series_length(subject) * sizeof *series->values);
    series->subject = subject;
    series->progress = doublings * STEPS_PER_DOUBLING;
}

static uint64_t value_of_pair(const struct series *series, size_t pair)
{
    if (2 * pair >= series_length(series->subject))
        return 0;
    uint64_t left = series->values[2 * pair], right = series->values[2 * pair + 1];
    return series->subject == SERIES_RSS ? max_u64(left, right) : left + right;
}

/* Each step may be repeated, since it reads only bins that later steps write. That is not so of the
 * first, whose value is therefore put aside beforehand. */
static void finish_doubling(struct series *series)
{
    size_t length = series_length(series->subject);
    for (size_t left; (left = series->progress % STEPS_PER_DOUBLING) > 0;) {
        size_t bin = excess_u64(length, left);
        store(&series->values[bin], bin ? value_of_pair(series, bin) : series->first_value);
        store(&series->progress, series->progress - 1);
    }
}

void series_widen(struct series *series, uint64_t doublings)
{
    finish_doubling(series);
    while (series_doublings(series) < doublings) {
        store(&series->first_value, value_of_pair(series, 0));
        store(&series->progress,
              series->progress + STEPS_PER_DOUBLING + series_length(series->subject));
        finish_doubling(series);
    }
}
