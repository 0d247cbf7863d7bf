#include "report/analysis/memory.h"

#include "common/base/system_library.h"
#include "common/base/text.h"
#include "common/profile/registry.h"
#include "common/sources/heap/rows.h"
#include "report/base/catalogue.h"
#include "report/base/figures.h"

#include <stdlib.h>

/* Bounds the search for peaks that coincide, which is quadratic. */
enum { MOST_MOMENTS_TRIED = 256 };

struct placed_site {
    struct heap_line *line;
    const struct heap_site_row *row;
};

static bool is_users(const char *function, const char *file)
{
    return !is_library_header(file) && !is_allocator_name(function);
}

/* The user's code may have been inlined into a container's, or the reverse. If there is none, gives
 * the frame's own place. */
static bool find_users_place(const struct profile *profile, const struct heap_frame_row *frame,
                             struct source_place *place)
{
    *place = place_of(profile, frame->module, frame->offset);
    size_t count;
    const struct frame_row *inlined = frames_find(profile, frame->module, frame->offset, &count);
    for (size_t depth = 0; depth < count; depth++) {
        const struct frame_row *at = &inlined[depth];
        if (!is_users(at->function, at->file ? at->file : at->function_file))
            continue;
        if (at->file && at->line > 0)
            *place = (struct source_place){at->function, at->file, at->line, .offset = UNKNOWN};
        return true;
    }
    return count == 0 && is_users(place->function, place->file);
}

static struct source_place place_of_site(const struct profile *profile, int64_t site)
{
    struct source_place place = UNKNOWN_PLACE;
    for (int64_t depth = 0; depth < MOST_HEAP_FRAMES; depth++) {
        const struct heap_frame_row *frame = profile_find(
            profile, ROWS_HEAP_FRAMES, &(struct heap_frame_row){.site = site, .depth = depth});
        if (!frame || find_users_place(profile, frame, &place))
            break;
    }
    return place;
}

static int by_line_and_rank(const void *left, const void *right)
{
    const struct placed_site *a = left, *b = right;
    int order = place_order(&a->line->place, &b->line->place);
    if (!order)
        order = figure_order(a->row->rank, b->row->rank);
    return order ? order : figure_order(b->row->peak_bytes, a->row->peak_bytes);
}

static int by_peak(const void *left, const void *right)
{
    const struct heap_line *a = left, *b = right;
    int order = figure_order(b->sum.peak_bytes, a->sum.peak_bytes);
    return order ? order : place_order(&a->place, &b->place);
}

static int by_rank_and_size(const void *left, const void *right)
{
    const struct heap_share *a = left, *b = right;
    int order = figure_order(a->sum.rank, b->sum.rank);
    if (!order)
        order = figure_order(b->sum.at_peak_bytes, a->sum.at_peak_bytes);
    return order ? order : place_order(&a->line->place, &b->line->place);
}

static wide_int peaks_held_at(const struct placed_site *sites, size_t count, int64_t step)
{
    wide_int bytes = 0;
    for (size_t index = 0; index < count; index++)
        if (sites[index].row->peak_from_step <= step && step <= sites[index].row->peak_until_step)
            figure_add(&bytes, sites[index].row->peak_bytes);
    return bytes;
}

/* Of one line on one rank, the highest peak first. Their peaks may not be added: a function that
 * was inlined ten times may never have held two blocks at once. */
static struct heap_site_row unite_sites(const struct placed_site *sites, size_t count)
{
    struct heap_site_row sum = {0};
    wide_int seen_bytes = sites[0].row->peak_bytes;
    for (size_t index = 0; index < count; index++) {
        const struct heap_site_row *row = sites[index].row;
        row_accumulate(schema_of(ROWS_HEAP_SITES), &sum, row);
        if (index < MOST_MOMENTS_TRIED)
            seen_bytes = figure_max(seen_bytes, peaks_held_at(sites, count, row->peak_from_step));
    }
    seen_bytes = figure_max(seen_bytes, figure_max(sum.at_peak_bytes, sum.live_bytes));
    sites->line->peak_is_lower_bound |= seen_bytes < sum.peak_bytes;
    sum.peak_bytes = seen_bytes;
    return sum;
}

static size_t place_sites(struct catalogue *lines, const struct profile *profile,
                          struct placed_site *sites)
{
    struct heap_line *line = NULL;
    size_t count = 0;
    FOR_EACH_ROW (heap_site_row, row, profile, ROWS_HEAP_SITES) {
        if (!line || row->site != row[-1].site)
            line = catalogue_item(lines,
                                  &(struct heap_line){.place = place_of_site(profile, row->site)});
        if (line)
            sites[count++] = (struct placed_site){line, row};
    }
    qsort(sites, count, sizeof *sites, by_line_and_rank);
    return count;
}

/* Returns how many shares there are. */
static size_t sum_lines(const struct profile *profile, const struct placed_site *sites,
                        size_t count, struct heap_share *shares)
{
    size_t share_count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct heap_line *line = sites[first].line;
        int64_t rank = sites[first].row->rank;
        while (end < count && sites[end].line == line && sites[end].row->rank == rank)
            end++;
        struct heap_site_row sum = unite_sites(sites + first, end - first);
        shares[share_count++] = (struct heap_share){line, sum};
        row_accumulate(schema_of(ROWS_HEAP_SITES), &line->sum, &sum);
        spread_add_rank(&line->peaks, profile, rank, sum.peak_bytes);
    }
    qsort(shares, share_count, sizeof *shares, by_rank_and_size);
    return share_count;
}

static void add_ranks(struct memory_analysis *memory, const struct profile *profile,
                      const struct heap_share *shares, size_t count)
{
    memory->shares = shares;
    memory->share_count = count;
    size_t next = 0;
    FOR_EACH_ROW (heap_row, row, profile, ROWS_HEAPS) {
        while (next < count && shares[next].sum.rank < row->rank)
            next++;
        size_t first = next;
        while (next < count && shares[next].sum.rank == row->rank && shares[next].sum.at_peak_bytes)
            next++;
        memory->ranks[memory->rank_count++] = (struct rank_heap){row, shares + first, next - first};
        row_accumulate(schema_of(ROWS_HEAPS), &memory->total, row);
    }
}

static int by_size(const void *left, const void *right)
{
    const struct static_item *a = left, *b = right;
    int order = figure_order(b->bytes, a->bytes);
    if (!order)
        order = name_order(a->name, b->name);
    return order ? order : name_order(a->module_name, b->module_name);
}

static struct static_item static_item_of(const struct profile *profile, const char *name,
                                         const char *module, wide_int bytes)
{
    const struct module_row *listed =
        profile_find(profile, ROWS_MODULES, &(struct module_row){.module = module});
    return (struct static_item){name, text_base_name(listed ? listed->path : module), bytes};
}

static void add_statics(struct memory_analysis *memory, const struct profile *profile)
{
    FOR_EACH_ROW (variable_row, row, profile, ROWS_VARIABLES)
        memory->variables[memory->variable_count++] =
            static_item_of(profile, row->name, row->module, row->bytes);
    FOR_EACH_ROW (static_data_row, row, profile, ROWS_STATIC_DATA)
        memory->modules[memory->module_count++] =
            static_item_of(profile, NULL, row->module, row->bytes);
    qsort(memory->variables, memory->variable_count, sizeof *memory->variables, by_size);
    qsort(memory->modules, memory->module_count, sizeof *memory->modules, by_size);
}

struct memory_analysis memory_analyse(const struct profile *profile, struct arena *arena)
{
    const struct row_set *sets = profile->sets;
    struct memory_analysis memory = {
        .ranks = arena_array(arena, sets[ROWS_HEAPS].count, sizeof *memory.ranks),
        .variables = arena_array(arena, sets[ROWS_VARIABLES].count, sizeof *memory.variables),
        .modules = arena_array(arena, sets[ROWS_STATIC_DATA].count, sizeof *memory.modules),
    };
    struct placed_site *sites = arena_array(arena, sets[ROWS_HEAP_SITES].count, sizeof *sites);
    struct heap_share *shares = arena_array(arena, sets[ROWS_HEAP_SITES].count, sizeof *shares);
    if (!memory.ranks || !memory.variables || !memory.modules || !sites || !shares)
        return memory;
    struct catalogue lines = CATALOGUE_OF(struct heap_line, sum, arena);
    size_t site_count = place_sites(&lines, profile, sites);
    add_ranks(&memory, profile, shares, sum_lines(profile, sites, site_count, shares));
    catalogue_close(&lines, by_peak);
    memory.lines = (struct heap_line **)lines.items;
    memory.line_count = lines.count;
    add_statics(&memory, profile);
    return memory;
}
