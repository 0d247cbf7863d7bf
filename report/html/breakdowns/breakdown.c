#include "report/html/breakdowns/breakdown.h"

#include "report/analysis/time/stretch.h"
#include "report/analysis/time/stretch_places.h"
#include "report/base/figures.h"
#include "report/html/parts.h"
#include "report/html/series.h"
#include "report/render/values.h"

/* An item's names take as much room as so many numbers. */
enum { ITEM_SIZE = 16 };

struct entry {
    struct breakdown_item *item;
    int64_t rank, thread;
    int64_t region; /* its position among the named regions; unknown for all time */
    int64_t bin;    /* or step */
    wide_int figures[MOST_FIGURES];
};

/* The padding before the figures is no part of the key. */
static struct catalogue entries_open(struct arena *arena)
{
    return catalogue_open(offsetof(struct entry, bin) + sizeof(int64_t), sizeof(struct entry),
                          arena);
}

struct listed_region {
    const struct named_summary *region;
    int64_t position;
};

struct breakdown_item *breakdown_item(struct breakdown *breakdown, struct breakdown_item keys)
{
    keys.position = breakdown->items.count;
    struct breakdown_item *item = catalogue_item(&breakdown->items, &keys);
    if (item)
        item->estimated |= keys.estimated;
    return item;
}

struct breakdown_item *breakdown_rest(struct breakdown *breakdown)
{
    return breakdown_item(breakdown, (struct breakdown_item){REST_NAME, .place = UNKNOWN_PLACE});
}

static void add_entry(struct catalogue *entries, struct entry keys, const wide_int *figures)
{
    memset(keys.figures, 0, sizeof keys.figures);
    struct entry *entry = keys.item ? catalogue_item(entries, &keys) : NULL;
    if (!entry)
        return;
    for (size_t figure = 0; figure < MOST_FIGURES; figure++) {
        keys.item->size += entry->figures[figure] == 0 && figures[figure] > 0;
        figure_add(&entry->figures[figure], figures[figure]);
    }
    keys.item->largest = figure_max(keys.item->largest, entry->figures[0]);
}

static int rank_against_summary(const void *rank, const void *summary)
{
    return figure_order(*(const int64_t *)rank, ((const struct rank_summary *)summary)->row->rank);
}

/* Bins have no number for a rank's other threads, and a stretch gives them one. */
static int64_t thread_in_stretch(const struct job_summary *job, struct origin origin)
{
    if (origin.thread != UNKNOWN)
        return origin.thread;
    size_t at = first_not_before(&origin.rank, job->ranks, job->rank_count, sizeof *job->ranks,
                                 rank_against_summary);
    return at < job->rank_count ? stretch_last_thread(&job->ranks[at]) : UNKNOWN;
}

static int64_t bin_at(const struct breakdown *breakdown, int64_t start_ns)
{
    const struct timeline *timeline = &breakdown->run->timeline;
    if (breakdown->form->axis == AXIS_BIN)
        return start_ns / coarse_bin_ns(timeline);
    const struct edges *edges = &breakdown->scope->edges;
    size_t passed = 0;
    while (passed < edges->count && timeline_edge_ns(timeline, edges->bins[passed]) <= start_ns)
        passed++;
    return passed > 0 && passed < edges->count ? (int64_t)passed - 1 : UNKNOWN;
}

void breakdown_add_under(struct breakdown *breakdown, struct breakdown_item *item,
                         struct origin origin, const struct named_summary *region,
                         const wide_int figures[MOST_FIGURES])
{
    enum breakdown_axis axis = breakdown->form->axis;
    struct entry keys = {item, UNKNOWN, UNKNOWN, UNKNOWN, .bin = UNKNOWN};
    if (axis == AXIS_BIN || axis == AXIS_STEP) {
        origin.thread = thread_in_stretch(&breakdown->run->job, origin);
        keys.bin = bin_at(breakdown, origin.start_ns);
        if (keys.bin < 0)
            return;
    }
    struct selection wanted = html_selection(breakdown->page);
    if (axis != AXIS_PAGE) {
        if ((wanted.rank != UNKNOWN && wanted.rank != origin.rank) ||
            (wanted.thread != UNKNOWN && wanted.thread != origin.thread))
            return;
        keys.rank = origin.rank;
        keys.thread = origin.thread;
    }
    const struct listed_region *listed =
        region ? catalogue_item(&breakdown->regions, &(struct listed_region){region, UNKNOWN})
               : NULL;
    keys.region = listed ? listed->position : UNKNOWN;
    add_entry(&breakdown->entries, keys, figures);
}

void breakdown_add(struct breakdown *breakdown, struct breakdown_item *item, struct origin origin,
                   const wide_int figures[MOST_FIGURES])
{
    breakdown_add_under(breakdown, item, origin, NULL, figures);
    if (origin.region == UNKNOWN)
        return;
    FOR_EACH_NAME_AROUND (node, &breakdown->run->named_regions.tree, origin.region)
        breakdown_add_under(breakdown, item, origin, node->summary, figures);
}

void breakdown_gather(struct breakdown *breakdown)
{
    const struct named_regions *regions = &breakdown->run->named_regions;
    breakdown->profile = regions->tree.profile;
    breakdown->items = CATALOGUE_OF(struct breakdown_item, estimated, breakdown->arena);
    breakdown->entries = entries_open(breakdown->arena);
    breakdown->regions = CATALOGUE_OF(struct listed_region, position, breakdown->arena);
    for (size_t index = 0; index < regions->count; index++)
        catalogue_item(&breakdown->regions,
                       &(struct listed_region){regions->items[index], (int64_t)index});
    breakdown->form->gather(breakdown);
    catalogue_close(&breakdown->regions, NULL);
    catalogue_close(&breakdown->entries, NULL);
}

static size_t item_size(const struct breakdown_item *item)
{
    return ITEM_SIZE + item->size;
}

size_t breakdown_size(const struct breakdown *breakdown)
{
    size_t size = 0;
    for (size_t index = 0; index < breakdown->items.count; index++)
        size += item_size(breakdown->items.items[index]);
    return size;
}

/* By a single entry, so that what is costly on one rank or in one bin is kept. A parent comes
 * before its children. */
static int largest_first(const void *left, const void *right)
{
    const struct breakdown_item *a = left, *b = right;
    int order = figure_order(b->largest, a->largest);
    return order ? order : figure_order(a->position, b->position);
}

/* Leaves only those in the list, and returns how many others there were. */
static size_t keep_largest(struct breakdown *breakdown, struct breakdown_item *rest, size_t room)
{
    struct catalogue *items = &breakdown->items;
    for (size_t index = 0; index < breakdown->entries.count; index++)
        ((struct entry *)breakdown->entries.items[index])->item->is_kept = true;
    for (size_t index = items->count; index-- > 0;) {
        struct breakdown_item *item = items->items[index];
        if (item->parent) {
            item->parent->largest = figure_max(item->parent->largest, item->largest);
            item->parent->is_kept |= item->is_kept;
        }
    }
    catalogue_close(items, largest_first);
    size_t count = 0, left_out = 0, size = 0;
    for (size_t index = 0; index < items->count; index++) {
        struct breakdown_item *item = items->items[index];
        if (!item->is_kept || item == rest)
            continue;
        size += item_size(item);
        item->is_kept = size <= room || breakdown->form->is_whole;
        left_out += !item->is_kept;
        item->position = count;
        if (item->is_kept)
            items->items[count++] = item;
    }
    rest->position = count;
    if (left_out > 0 || rest->is_kept)
        items->items[count++] = rest;
    items->count = count;
    return left_out;
}

static void sum_what_is_left_out(struct breakdown *breakdown, struct breakdown_item *rest)
{
    struct catalogue fewer = entries_open(breakdown->arena);
    for (size_t index = 0; index < breakdown->entries.count; index++) {
        const struct entry *entry = breakdown->entries.items[index];
        struct entry keys = *entry;
        while (!keys.item->is_kept && keys.item->parent)
            keys.item = keys.item->parent;
        keys.item = keys.item->is_kept ? keys.item : rest;
        keys.item->estimated |= entry->item->estimated;
        add_entry(&fewer, keys, entry->figures);
    }
    breakdown->entries = fewer;
}

/* Neighbours in this order are most alike, and so pack best. */
static int entry_order(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = figure_order(a->item->position, b->item->position);
    order = order ? order : figure_order(a->region, b->region);
    order = order ? order : figure_order(a->thread, b->thread);
    order = order ? order : figure_order(a->rank, b->rank);
    return order ? order : figure_order(a->bin, b->bin);
}

/* The costs in bins are most of a large page, which shows three digits of their sums. */
static wide_int figure_to_keep(const struct breakdown *breakdown, const struct entry *entry,
                               size_t figure)
{
    enum { LEAST_OF_SIX_DIGITS = 100000, BASE = 10 };
    wide_int exact = entry->figures[figure], step = 1;
    while (figure == 0 && breakdown->form->axis == AXIS_BIN && exact / step >= LEAST_OF_SIX_DIGITS)
        step *= BASE;
    return (exact + step / 2) / step * step;
}

/* A series for each key, and then for each figure. */
static json_t *entries_value(const struct breakdown *breakdown)
{
    enum { KEY_COUNT = 5 };
    json_t *columns = json_array();
    for (size_t column = 0; column < KEY_COUNT + breakdown->form->figure_count; column++) {
        struct series series = series_open();
        for (size_t index = 0; index < breakdown->entries.count; index++) {
            const struct entry *entry = breakdown->entries.items[index];
            const int64_t keys[KEY_COUNT] = {(int64_t)entry->item->position, entry->rank,
                                             entry->thread, entry->region, entry->bin};
            series_add(&series, column < KEY_COUNT
                                    ? keys[column]
                                    : figure_to_keep(breakdown, entry, column - KEY_COUNT));
        }
        columns = value_append(columns, series_close(&series));
    }
    return columns;
}

static json_t *items_value(const struct breakdown *breakdown)
{
    const struct breakdown_form *form = breakdown->form;
    struct report_table table = {
        form->path, .title = form->title, .analysis = breakdown->run,
        .rows =
            form->rows((struct breakdown_item **)breakdown->items.items, breakdown->items.count)};
    json_t *tables = html_tables(&(struct report_tables){&table, .count = 1}, SIZE_MAX);
    json_t *packed = json_incref(json_array_get(tables, 0));
    json_decref(tables);
    return packed;
}

json_t *breakdown_pack(struct breakdown *breakdown, size_t room)
{
    static const char *const axes[] = {
        [AXIS_PAGE] = "page", [AXIS_RUN] = "run", [AXIS_BIN] = "bin", [AXIS_STEP] = "step"};
    const struct breakdown_form *form = breakdown->form;
    struct breakdown_item *rest = breakdown_rest(breakdown);
    if (!rest) {
        catalogue_close(&breakdown->items, NULL);
        return NULL;
    }
    size_t left_out = keep_largest(breakdown, rest, room);
    if (left_out > 0)
        sum_what_is_left_out(breakdown, rest);
    catalogue_close(&breakdown->entries, entry_order);
    return OBJECT({"path", value_text(form->path)}, {"axis", value_text(axes[form->axis])},
                  {"has_threads", json_boolean(!form->lacks_threads)},
                  {"has_regions", json_boolean(form->has_regions)},
                  {"is_sampled", json_boolean(form->is_sampled)},
                  {"left_out", value_number(left_out)},
                  {"deflated", deflated_value(OBJECT({"items", items_value(breakdown)},
                                                     {"entries", entries_value(breakdown)}))});
}
