/* Each bin starts as a segment of its own, and the most similar neighbours are joined until all
 * differ clearly. Two segments differ by the share of their time that is spent otherwise. */
#include "report/analysis/time/changes.h"

#include <math.h>
#include <string.h>

#define CLEAR_DIFFERENCE 0.25
#define LEAST_WORK_NS 20e6

/* A group of ranks has two parts: its main threads' work, and the others'. */
enum { RANK_GROUPS = 16, PART_IO = 2 * RANK_GROUPS, PART_ASLEEP, MOST_PARTS };

/* Other jobs change how long ranks wait for each other. They do not change who does the work: by
 * time on a CPU if the ranks keep step, or with the time ready for one if they do not. */
enum division { BY_WORK_ON_CPU, BY_WORK_WHEN_READY, BY_STATE, DIVISION_COUNT };

struct mix {
    double ns[DIVISION_COUNT][MOST_PARTS];
};
_Static_assert((int)TIME_STATE_COUNT <= (int)MOST_PARTS, "each state is a part");

struct segments {
    const struct mix *sums; /* of all bins before each edge */
    double bin_ns, starved_ns;
    size_t least_bins;
    size_t count;
    size_t edges[MOST_BINS + 1];
};

static void add_work(double *parts, size_t group, const struct timeline_bin *bin,
                     state_set computing)
{
    double main_ns = (double)states_sum_ns(bin->main_ns, computing);
    parts[2 * group] += main_ns;
    parts[2 * group + 1] += (double)states_sum_ns(bin->state_ns, computing) - main_ns;
    parts[PART_IO] += (double)bin->state_ns[THREAD_IO];
    parts[PART_ASLEEP] +=
        (double)states_sum_ns(bin->main_ns, STATE_BIT(THREAD_BLOCKED) | STATE_BIT(THREAD_OFFLOAD));
}

static void add_bin(struct mix *mix, size_t group, const struct timeline_bin *bin)
{
    state_set ready = STATE_BIT(THREAD_CPU_WAIT) | STATE_BIT(THREAD_UNKNOWN);
    add_work(mix->ns[BY_WORK_ON_CPU], group, bin, STATE_BIT(THREAD_USEFUL));
    add_work(mix->ns[BY_WORK_WHEN_READY], group, bin, STATE_BIT(THREAD_USEFUL) | ready);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        mix->ns[BY_STATE][state_is_in(state, ready) ? THREAD_USEFUL : state] +=
            (double)bin->state_ns[state];
}

static const struct mix *sum_bins(const struct timeline *timeline, struct arena *arena)
{
    struct mix *sums = arena_array(arena, timeline->bin_count + 1, sizeof *sums);
    for (size_t bin = 0; sums && bin < timeline->bin_count; bin++) {
        sums[bin + 1] = sums[bin];
        for (size_t rank = 0; rank < timeline->rank_count; rank++)
            add_bin(&sums[bin + 1], rank * RANK_GROUPS / timeline->rank_count,
                    &timeline->ranks[rank].bins[bin]);
    }
    return sums;
}

struct segment {
    size_t first, end;
};

static double bins_in(struct segment segment)
{
    return (double)(segment.end - segment.first);
}

static double part_ns(const struct segments *all, struct segment segment, enum division division,
                      size_t part)
{
    return all->sums[segment.end].ns[division][part] - all->sums[segment.first].ns[division][part];
}

/* It falls to 0 where either has too little time to tell. */
static double difference_by(const struct segments *all, struct segment a, struct segment b,
                            enum division division)
{
    double a_ns = 0, b_ns = 0, difference = 0;
    for (size_t part = 0; part < MOST_PARTS; part++) {
        a_ns += part_ns(all, a, division, part);
        b_ns += part_ns(all, b, division, part);
    }
    if (fmin(a_ns, b_ns) < 1)
        return 0;
    for (size_t part = 0; part < MOST_PARTS; part++)
        difference +=
            fabs(part_ns(all, a, division, part) / a_ns - part_ns(all, b, division, part) / b_ns);
    return difference / 2 * fmin(fmin(a_ns, b_ns) / LEAST_WORK_NS, 1);
}

static double difference_of(const struct segments *all, struct segment a, struct segment b)
{
    double in_work = fmin(difference_by(all, a, b, BY_WORK_ON_CPU),
                          difference_by(all, a, b, BY_WORK_WHEN_READY));
    double in_states = difference_by(all, a, b, BY_STATE);
    double shorter_ns = fmax(fmin(bins_in(a), bins_in(b)), (double)all->least_bins) * all->bin_ns;
    return in_states * shorter_ns > 2 * all->starved_ns ? fmax(in_work, in_states) : in_work;
}

/* What is lost by joining two neighbours, as in Ward's method. */
static double contrast_of(const struct segments *all, struct segment a, struct segment b)
{
    return bins_in(a) * bins_in(b) / (bins_in(a) + bins_in(b)) * pow(difference_of(all, a, b), 2);
}

static struct segment segment_at(const struct segments *all, size_t index)
{
    return (struct segment){all->edges[index], all->edges[index + 1]};
}

/* Of the edge at which segment `index` starts. Infinite if it is to stay. */
static double cost_to_remove(const struct segments *all, size_t index)
{
    struct segment a = segment_at(all, index - 1), b = segment_at(all, index);
    bool stays = fmin(bins_in(a), bins_in(b)) >= (double)all->least_bins &&
                 difference_of(all, a, b) >= CLEAR_DIFFERENCE;
    return stays ? INFINITY : contrast_of(all, a, b);
}

static void join_similar(struct segments *all)
{
    double costs[MOST_BINS + 1];
    for (size_t index = 1; index < all->count; index++)
        costs[index] = cost_to_remove(all, index);
    while (all->count > 1) {
        size_t least = 1;
        for (size_t index = 2; index < all->count; index++)
            least = costs[index] < costs[least] ? index : least;
        if (isinf(costs[least]))
            return;
        memmove(&all->edges[least], &all->edges[least + 1], (all->count - least) * sizeof(size_t));
        memmove(&costs[least], &costs[least + 1], (all->count - least - 1) * sizeof *costs);
        all->count--;
        for (size_t index = max_u64(least - 1, 1); index <= least && index < all->count; index++)
            costs[index] = cost_to_remove(all, index);
    }
}

/* Whatever comes three times makes one segment, from its first time to its last. */
static void join_cycles(struct segments *all)
{
    struct segments found = *all;
    size_t joined_up_to = 0;
    all->count = 0;
    for (size_t index = 0; index < found.count; index++) {
        if (index >= joined_up_to)
            all->edges[all->count++] = found.edges[index];
        size_t repeats = 0;
        for (size_t later = index + 2; later < found.count; later++)
            if (difference_of(all, segment_at(&found, index), segment_at(&found, later)) <
                    CLEAR_DIFFERENCE &&
                ++repeats >= 2)
                joined_up_to = max_u64(joined_up_to, later + 1);
    }
    all->edges[all->count] = found.edges[found.count];
}

static double work_in(const struct segments *all, struct segment segment)
{
    double ns = 0;
    for (size_t part = 0; part < MOST_PARTS; part++)
        ns += part_ns(all, segment, BY_WORK_ON_CPU, part);
    return ns;
}

/* A bin counts for its work, so one in which other jobs held the ranks up counts for little. */
static double contrast_of_work(const struct segments *all, struct segment a, struct segment b)
{
    double a_ns = work_in(all, a), b_ns = work_in(all, b);
    return a_ns * b_ns / fmax(a_ns + b_ns, 1) * pow(difference_by(all, a, b, BY_WORK_ON_CPU), 2);
}

/* Noise decides the first joins, so each edge is then moved to where it divides best. */
static void sharpen(struct segments *all)
{
    for (size_t index = 1; index < all->count; index++) {
        struct segment a = segment_at(all, index - 1), b = segment_at(all, index);
        bool shows_in_work = difference_by(all, a, b, BY_WORK_ON_CPU) >= CLEAR_DIFFERENCE;
        double best = 0;
        for (a.end = b.first = a.first + 1; b.first < b.end; a.end = ++b.first) {
            double contrast = shows_in_work ? contrast_of_work(all, a, b) : contrast_of(all, a, b);
            best = fmax(best, contrast);
            /* Bins with next to no work belong to what came before. */
            if (contrast > 0.999 * best)
                all->edges[index] = b.first;
        }
    }
}

void changes_mark(bool is_change[MOST_BINS + 1], const struct timeline *timeline,
                  const struct job_summary *job, size_t least_bins, struct arena *arena)
{
    struct segments all = {sum_bins(timeline, arena), (double)timeline->bin_ns,
                           most_starved_ns(job), least_bins, .count = timeline->bin_count};
    if (!all.sums)
        return;
    for (size_t edge = 0; edge <= all.count; edge++)
        all.edges[edge] = edge;
    join_similar(&all);
    join_cycles(&all);
    sharpen(&all);
    join_similar(&all);
    for (size_t index = 1; index < all.count; index++)
        is_change[all.edges[index]] = true;
}
