#include "report/findings/memory_growth.h"

#include "report/findings/diagnosis.h"

/* Growth is judged in so many equal parts, each of at least so many bins. */
enum { PARTS = 4, LEAST_PART_BINS = 4, LEAST_BYTES = 32 << 20, MANY_BLOCKS = 8 };

struct growth {
    const struct rank_timeline *rank; /* NULL for none */
    size_t first, last;               /* bins */
    double from_bytes, to_bytes;
};

static double bytes_per_bin(const struct growth *growth)
{
    return (growth->to_bytes - growth->from_bytes) / (double)(growth->last - growth->first);
}

/* Of so many bins up to `last`, the one with least, so that what each step frees again does not
 * count. */
static size_t least_bin(const struct timeline_bin *bins, size_t last, size_t count)
{
    size_t least = last;
    for (size_t bin = last + 1 - count; bin < last; bin++)
        if (figure_min(bins[least].rss_bytes, bins[bin].rss_bytes) != bins[least].rss_bytes)
            least = bin;
    return least;
}

/* Memory that warms up levels off, and one large allocation is in a single part. */
static struct growth growth_over(const struct rank_timeline *rank, size_t last, size_t part_bins,
                                 double least_share)
{
    struct growth none = {0};
    if (part_bins < LEAST_PART_BINS)
        return none;
    size_t first = last - PARTS * part_bins, least[PARTS + 1];
    double levels[PARTS + 1];
    for (size_t edge = 0; edge <= PARTS; edge++) {
        least[edge] = least_bin(rank->bins, first + edge * part_bins, part_bins * 3 / 4);
        if (rank->bins[least[edge]].rss_bytes == UNKNOWN)
            return none;
        levels[edge] = (double)rank->bins[least[edge]].rss_bytes;
    }
    double grown = levels[PARTS] - levels[0];
    if (grown < fmax(LEAST_BYTES, least_share * levels[PARTS]))
        return none;
    for (size_t part = 1; part <= PARTS; part++)
        if (levels[part] - levels[part - 1] < grown / PARTS / (part == PARTS ? 2 : 4))
            return none;
    return (struct growth){rank, least[0], least[PARTS], levels[0], levels[PARTS]};
}

/* In the last half of the rank's run or, if it is steep, in the last quarter. */
static struct growth growth_of(const struct timeline *timeline, const struct rank_timeline *rank)
{
    size_t end = timeline->bin_count;
    while (end > 0 && rank->bins[end - 1].rss_bytes == UNKNOWN)
        end--;
    if (end == 0)
        return (struct growth){0};
    struct growth growth = growth_over(rank, end - 1, end / 2 / PARTS, 0.1);
    return growth.rank ? growth : growth_over(rank, end - 1, end / 4 / PARTS, 0.25);
}

/* A program may also end in good order when an allocation fails, as Python's do. It then frees its
 * memory, so this looks up to the peak. Growth that did no known harm must be steep to be told. */
static struct growth growth_of_finished(const struct timeline *timeline,
                                        const struct rank_timeline *rank)
{
    enum { LEAST_STEEP_BYTES = 256 << 20 };
    size_t peak = 0;
    for (size_t bin = 1; bin < timeline->bin_count; bin++)
        peak = rank->bins[bin].rss_bytes >= rank->bins[peak].rss_bytes ? bin : peak;
    struct growth growth = growth_over(rank, peak, peak / 2 / PARTS, 0.4);
    if (growth.to_bytes - growth.from_bytes < LEAST_STEEP_BYTES)
        growth = growth_over(rank, peak, peak / (PARTS + 1), 0.4);
    bool is_steep = growth.to_bytes - growth.from_bytes >= LEAST_STEEP_BYTES;
    return is_steep && peak >= timeline->bin_count * 4 / 5 ? growth : (struct growth){0};
}

/* A line that allocates again and again, and keeps enough to explain the growth. */
static const struct heap_share *growing_line(const struct memory_analysis *memory,
                                             const struct growth *growth)
{
    const struct heap_share *most = NULL;
    for (const struct rank_heap *heap = memory->ranks; heap < memory->ranks + memory->rank_count;
         heap++)
        for (size_t index = 0;
             heap->row->rank == growth->rank->summary->row->rank && index < heap->share_count;
             index++) {
            const struct heap_share *share = &heap->shares[index];
            if (share->sum.blocks >= MANY_BLOCKS && !place_is_unknown(&share->line->place) &&
                (!most || share->sum.peak_until_step > most->sum.peak_until_step) &&
                (double)share->sum.live_bytes >= (growth->to_bytes - growth->from_bytes) / 2)
                most = share;
        }
    return most;
}

static void explain(const struct analysis *run, const struct growth *growth, wide_int ranks,
                    struct finding *finding)
{
    const struct timeline *timeline = &run->timeline;
    int64_t rank = growth->rank->summary->row->rank;
    *finding = finding_without_gain("memory_growth", "note");
    finding->cause_rank = rank == OTHER_RANKS ? UNKNOWN : rank;
    SAY_TITLE(finding, "Memory");
    if (run->job.row->ranks > 1)
        SAY(finding, " on %s%s", rank == OTHER_RANKS ? "an unlisted rank" : "rank ",
            rank == OTHER_RANKS ? "" : phrase_number(rank).text);
    SAY(finding, " was still growing at the end, by %s a second",
        phrase_bytes(figure_of(bytes_per_bin(growth) * NS_PER_S / (double)timeline->bin_ns)).text);
    SAY_COST(finding, "Its resident memory rose from %s at %s s to %s at %s s.",
             phrase_bytes(figure_of(growth->from_bytes)).text,
             phrase_moment(timeline, timeline_edge_ns(timeline, growth->first + 1)).text,
             phrase_bytes(figure_of(growth->to_bytes)).text,
             phrase_moment(timeline, timeline_edge_ns(timeline, growth->last + 1)).text);
    if (ranks > 1)
        SAY_COST(finding, "It also grew on %s.", phrase_count_of(ranks - 1, "other rank").text);
    const struct heap_share *share = growing_line(&run->memory, growth);
    if (share) {
        finding->place = finding->cause_place = share->line->place;
        SAY_WHERE(finding, "%s still held %s on that rank.", phrase_place(&finding->place).text,
                  phrase_bytes(share->sum.live_bytes).text);
        SAY_TRY(finding, "Free what that line allocates once it is used, or reuse it.");
    } else if (run->memory.rank_count) {
        SAY_TRY(finding,
                "Look for arrays that fill up, mapped files or MPI requests that are never "
                "completed, as no line's allocations explain it.");
    } else {
        SAY_TRY(finding, "Run the job with --memory, to see the line that allocates it.");
    }
}

bool find_memory_growth(const struct analysis *run, int64_t dead_rank, struct finding *finding)
{
    const struct timeline *timeline = &run->timeline;
    struct growth chosen = {0};
    wide_int ranks = 0;
    for (size_t index = 0; timeline->bin_count && index < timeline->rank_count; index++) {
        struct growth growth = (job_has_ended(&run->job) ? growth_of_finished : growth_of)(
            timeline, &timeline->ranks[index]);
        if (!growth.rank)
            continue;
        ranks++;
        if (!chosen.rank || growth.rank->summary->row->rank == dead_rank ||
            (chosen.rank->summary->row->rank != dead_rank &&
             bytes_per_bin(&growth) > bytes_per_bin(&chosen)))
            chosen = growth;
    }
    if (chosen.rank)
        explain(run, &chosen, ranks, finding);
    return chosen.rank != NULL;
}
