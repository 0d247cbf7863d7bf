#include "report/analysis/line_counts.h"

#include "report/base/figures.h"

#include <stdlib.h>

/* A rank with no counts at all could not read its counters, and must not pass for one that ran
 * nothing. */
struct counted_ranks {
    int64_t *ranks; /* in order */
    size_t count;
};

static struct counted_ranks find_counted_ranks(const struct profile *profile, struct arena *arena)
{
    const struct rank_row *all = profile->sets[ROWS_RANKS].rows;
    size_t count = profile->sets[ROWS_RANKS].count;
    bool *has_counts = arena_array(arena, count, sizeof *has_counts);
    struct counted_ranks counted = {arena_array(arena, count, sizeof *counted.ranks), 0};
    if (!has_counts || !counted.ranks)
        return counted;
    FOR_EACH_ROW (line_count_row, row, profile, ROWS_LINE_COUNTS) {
        const struct rank_row *rank =
            profile_find(profile, ROWS_RANKS, &(struct rank_row){.rank = row->rank});
        has_counts[rank - all] = true;
    }
    for (size_t index = 0; index < count; index++)
        if (has_counts[index])
            counted.ranks[counted.count++] = all[index].rank;
    return counted;
}

static void sum_ranks(struct line_count *line, const struct profile *profile,
                      const struct counted_ranks *counted)
{
    size_t next = 0;
    for (size_t index = 0; index < counted->count; index++) {
        int64_t rank = counted->ranks[index];
        bool ran = next < line->rank_count && line->ranks[next].rank == rank;
        spread_add_rank(&line->over_ranks, profile, rank, ran ? line->ranks[next].count : 0);
        if (ran)
            row_accumulate(profile->schemas[ROWS_LINE_COUNTS], &line->sum, &line->ranks[next++]);
    }
}

static int row_against_line(const struct line_count_row *row, const struct counted_line_row *line)
{
    int order = name_order(row->file, line->file);
    return order ? order : figure_order(row->line, line->line);
}

static int by_count(const void *left, const void *right)
{
    const struct line_count *a = left, *b = right;
    int order = (a->sum.count == 0) - (b->sum.count == 0);
    if (!order)
        order = figure_order(b->sum.count, a->sum.count);
    return order ? order : place_order(&a->place, &b->place);
}

struct line_counts line_counts_analyse(const struct profile *profile, struct arena *arena)
{
    struct counted_ranks counted = find_counted_ranks(profile, arena);
    struct line_counts all = {
        .items = arena_array(arena, profile->sets[ROWS_COUNTED_LINES].count, sizeof *all.items)};
    if (!all.items)
        return all;
    const struct line_count_row *rows = profile->sets[ROWS_LINE_COUNTS].rows;
    size_t next = 0, row_count = profile->sets[ROWS_LINE_COUNTS].count;
    FOR_EACH_ROW (counted_line_row, listed, profile, ROWS_COUNTED_LINES) {
        struct line_count *line = &all.items[all.count++];
        line->place =
            (struct source_place){.file = listed->file, .line = listed->line, .offset = UNKNOWN};
        while (next < row_count && row_against_line(&rows[next], listed) < 0)
            next++;
        for (; next < row_count && row_against_line(&rows[next], listed) == 0; next++)
            if (line->rank_count++ == 0)
                line->ranks = &rows[next];
        sum_ranks(line, profile, &counted);
        all.count_run += line->sum.count != 0;
    }
    qsort(all.items, all.count, sizeof *all.items, by_count);
    return all;
}
