#include "report/compare/match.h"

#include "common/profile/rows/job_rows.h"
#include "report/base/figures.h"
#include "report/symbols/elf_files.h"

#include <math.h>
#include <stdlib.h>

/* Above this, one function's sites of one name are matched only where their lines are equal. */
enum { MOST_PAIRINGS = 1 << 22 };

/* Costs that cost_site_order() finds equal, by line. */
struct like_costs {
    const struct cost *costs;
    size_t count;
};

static const struct source_file_row *next_checksum(const struct profile *profile, const char *file,
                                                   const struct source_file_row *after)
{
    const struct source_file_row *rows = profile->sets[ROWS_SOURCE_FILES].rows;
    for (size_t index = after ? (size_t)(after - rows) + 1 : 0;
         index < profile->sets[ROWS_SOURCE_FILES].count; index++)
        if (rows[index].file == file)
            return &rows[index];
    return NULL;
}

static bool checksums_agree(const struct source_file_row *a, const struct source_file_row *b)
{
    bool same_build = module_has_build_id(a->module) && strcmp(a->module, b->module) == 0;
    return same_build ||
           (a->checksum != UNKNOWN && a->checksum == b->checksum && !a->newer && !b->newer);
}

/* Whether a line or offset means the same in both runs. */
static bool places_are_stable(const struct run *run, const struct source_place *place,
                              const struct run *other, const struct source_place *other_place)
{
    if (!place->file)
        return place->module && module_has_build_id(place->module) &&
               name_order(place->module, other_place->module) == 0;
    const struct source_file_row *a = NULL, *b = NULL;
    while ((a = next_checksum(run->analysis->profile, place->file, a)))
        while ((b = next_checksum(other->analysis->profile, other_place->file, b)))
            if (checksums_agree(a, b))
                return true;
    return false;
}

static int64_t position_of(const struct cost *cost)
{
    return cost->place.file ? cost->place.line : cost->place.offset;
}

static void match_in_place(struct like_costs own, struct like_costs other,
                           const struct cost **partners)
{
    for (size_t index = 0, next = 0; index < own.count; index++) {
        int64_t position = position_of(&own.costs[index]);
        while (next < other.count && position_of(&other.costs[next]) < position)
            next++;
        if (next < other.count && position_of(&other.costs[next]) == position)
            partners[index] = &other.costs[next++];
    }
}

/* From 0 for equal amounts to nearly 1. */
static double unlikeness(wide_int a, wide_int b)
{
    return fabs((double)a - (double)b) / (fabs((double)a) + fabs((double)b) + 1);
}

/* Time is left out, as that is what is being compared. Functions of one name are told apart by
 * their files or modules. */
static double likeness(const struct cost *a, const struct cost *b)
{
    double moved = fabs((double)position_of(a) - (double)position_of(b));
    bool same_home = a->place.file ? strcmp(a->place.file, b->place.file) == 0
                                   : name_order(a->place.module_name, b->place.module_name) == 0;
    return 4 - unlikeness(a->calls, b->calls) - unlikeness(a->volume, b->volume) -
           0.1 * moved / (moved + 10) - (same_home ? 0 : 0.5);
}

/* An edit moves sites but seldom reorders them. So this keeps their order, and finds the pairs that
 * are most alike in sum. best[i * width + j] is that sum for the costs from i and from j on. */
static bool match_in_order(struct like_costs own, struct like_costs other,
                           const struct cost **partners)
{
    size_t width = other.count + 1;
    double *best = calloc((own.count + 1) * width, sizeof *best);
    if (!best)
        return false;
    for (size_t i = own.count; i-- > 0;)
        for (size_t j = other.count; j-- > 0;) {
            double *cell = &best[i * width + j];
            *cell = fmax(likeness(&own.costs[i], &other.costs[j]) + cell[width + 1],
                         fmax(cell[width], cell[1]));
        }
    for (size_t i = 0, j = 0; i < own.count && j < other.count;) {
        const double *cell = &best[i * width + j];
        if (*cell > cell[width] && *cell > cell[1])
            partners[i++] = &other.costs[j++];
        else if (cell[width] >= cell[1])
            i++;
        else
            j++;
    }
    free(best);
    return true;
}

/* The costs from *next on that are the example's equals. Moves *next past them. */
static struct like_costs span_like(const struct cost_set *set, size_t *next,
                                   const struct cost *example)
{
    while (*next < set->count && cost_site_order(&set->costs[*next], example) < 0)
        ++*next;
    struct like_costs span = {*next < set->count ? &set->costs[*next] : NULL, 0};
    for (; *next < set->count && cost_site_order(&set->costs[*next], example) == 0; ++*next)
        span.count++;
    return span;
}

const struct cost **costs_match(const struct cost_set *set, const struct run *run,
                                const struct run *other, struct arena *arena)
{
    const struct cost_set *other_set = run_find_set(other, set->kind);
    const struct cost **partners = arena_array(arena, set->count, sizeof *partners);
    for (size_t next = 0, other_next = 0; partners && next < set->count;) {
        const struct cost *first = &set->costs[next];
        const struct cost **found = &partners[next];
        struct like_costs own = span_like(set, &next, first);
        struct like_costs others = span_like(other_set, &other_next, first);
        if (others.count == 0)
            continue;
        if (own.count * others.count > MOST_PAIRINGS ||
            (position_of(first) != UNKNOWN &&
             places_are_stable(run, &first->place, other, &others.costs->place)))
            match_in_place(own, others, found);
        else if (!match_in_order(own, others, found))
            arena->out_of_memory = true;
    }
    return arena->out_of_memory ? NULL : partners;
}
