/* The tables of OpenMP constructs: flat, by region, by thread, and who held the contended ones. */
#include "report/text/sections.h"

enum { LONG_TABLE_ROWS = 32 };

// clang-format off
#define KEY_COLUMNS {"Kind", GRID_LABEL, false}, {"Where", GRID_LABEL, false}
#define FIGURE_COLUMNS                                                                             \
    {"Count", GRID_FIGURE, false}, {"Time", GRID_FIGURE, false}, {"Work", GRID_FIGURE, false},     \
    {"Wait", GRID_FIGURE, false}
// clang-format on

static struct phrase *key_cells(struct phrase *cell, const struct group_key *key)
{
    *cell++ = phrase_text(key->name);
    *cell++ = phrase_site(&key->place);
    return cell;
}

static struct phrase *figure_cells(struct phrase *cell, const struct construct_figures *figures)
{
    *cell++ = phrase_count(figures->sum.count);
    *cell++ = phrase_estimate(phrase_time(figures->sum.time_ns), figures->estimated);
    *cell++ = phrase_estimate(phrase_time(figures->sum.work_ns), figures->estimated);
    *cell++ = phrase_time(figures->sum.wait_ns);
    return cell;
}

static struct phrase *part_cells(struct phrase *cell, const struct construct_figures *figures)
{
    *cell++ = phrase_estimate(phrase_time(construct_body_ns(figures)), figures->estimated);
    *cell++ = phrase_time(construct_entry_wait_ns(figures));
    *cell++ = phrase_time(figures->sum.closing_wait_ns);
    *cell++ = phrase_time_if_any(figures->sum.startup_ns);
    *cell++ = phrase_time_if_any(figures->sum.shutdown_ns);
    *cell++ = phrase_time_if_any(figures->before_init_ns);
    return cell;
}

static void fill_construct(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct construct_summary *construct = row;
    cell = figure_cells(key_cells(cell, construct->key), &construct->total);
    *cell++ = phrase_function(&construct->key->place);
    cell = part_cells(cell, &construct->total);
    spread_cells(cell, &construct->time, phrase_time, construct->total.estimated);
}

static wide_int construct_time_ns(const void *row)
{
    return ((const struct construct_summary *)row)->total.sum.time_ns;
}

static void write_constructs(struct page *page, const struct construct_summaries *constructs)
{
    static const struct grid_column columns[] = {KEY_COLUMNS,
                                                 FIGURE_COLUMNS,
                                                 {"Function", GRID_NAME, false},
                                                 {"Body", GRID_FIGURE, true},
                                                 {"Entry wait", GRID_FIGURE, false},
                                                 {"End wait", GRID_FIGURE, false},
                                                 {"Start-up", GRID_FIGURE, false},
                                                 {"Shut-down", GRID_FIGURE, false},
                                                 {"Before init", GRID_FIGURE, false},
                                                 SPREAD_COLUMNS(true)};
    grid_write(page, &(struct grid){"OpenMP constructs", GRID_COLUMNS(columns), .key_columns = 2,
                                    GRID_ROWS(constructs->items, constructs->count),
                                    .row_limit = TABLE_ROWS, .fill = fill_construct,
                                    .amount = construct_time_ns, .spell_amount = phrase_time});
}

struct thread_share {
    const struct group_key *construct;
    const struct construct_thread *thread;
};

static void fill_share(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct thread_share *share = row;
    cell = key_cells(cell, share->construct);
    *cell++ = phrase_rank(share->thread->rank);
    *cell++ = phrase_number(share->thread->thread);
    figure_cells(cell, &share->thread->figures);
}

static wide_int share_time_ns(const void *row)
{
    return ((const struct thread_share *)row)->thread->figures.sum.time_ns;
}

static void write_shares(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        KEY_COLUMNS, {"Rank", GRID_FIGURE, false}, {"Thread", GRID_FIGURE, false}, FIGURE_COLUMNS};
    struct thread_share *shares =
        arena_array(&page->arena, analysis->profile->sets[ROWS_CONSTRUCTS].count, sizeof *shares);
    size_t count = 0;
    for (size_t index = 0; shares && index < analysis->constructs.count; index++) {
        const struct construct_summary *construct = &analysis->constructs.items[index];
        for (size_t thread = 0; thread < construct->thread_count; thread++)
            shares[count++] = (struct thread_share){construct->key, &construct->threads[thread]};
    }
    grid_write(page, &(struct grid){"OpenMP constructs by thread", GRID_COLUMNS(columns),
                                    .key_columns = 4, GRID_ROWS(shares, count),
                                    .row_limit = LONG_TABLE_ROWS, .fill = fill_share,
                                    .amount = share_time_ns, .spell_amount = phrase_time});
}

static void fill_nested(const void *row, const void *context, struct phrase *cell)
{
    enum { DEEPEST_INDENT = 8 };
    (void)context;
    const struct nested_construct *nested = row;
    int indent = 2 * (int)min_u64(nested->depth, DEEPEST_INDENT);
    *cell++ = phrase_format("%*s%s", indent, "", phrase_text(nested->key->name).text);
    *cell++ = phrase_where(&nested->key->place);
    cell = figure_cells(cell, &nested->figures);
    *cell = phrase_text(nested->repeated ? "as above" : "");
}

static void write_nesting(struct page *page, const struct nesting *nesting)
{
    static const struct grid_column columns[] = {
        KEY_COLUMNS, FIGURE_COLUMNS, {"Contents", GRID_LABEL, false}};
    bool any_nested = false;
    for (size_t index = 0; index < nesting->count; index++)
        any_nested |= nesting->items[index].depth > 0;
    if (any_nested)
        grid_write(page, &(struct grid){"OpenMP constructs by region", GRID_COLUMNS(columns),
                                        .key_columns = 2, GRID_ROWS(nesting->items, nesting->count),
                                        .row_limit = LONG_TABLE_ROWS, .fill = fill_nested});
}

static void fill_holder(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct holder_summary *holder = row;
    cell = key_cells(cell, holder->key);
    *cell++ = phrase_estimate(phrase_time(holder->wait_ns), true);
    *cell++ = phrase_where(&holder->held_at);
    *cell = phrase_function(&holder->held_at);
}

static void write_holders(struct page *page, const struct holder_summaries *holders)
{
    static const struct grid_column columns[] = {KEY_COLUMNS,
                                                 {"Wait", GRID_FIGURE, false},
                                                 {"Held from", GRID_LABEL, false},
                                                 {"In function", GRID_NAME, false}};
    grid_write(page, &(struct grid){"OpenMP contention", GRID_COLUMNS(columns), .key_columns = 2,
                                    GRID_ROWS(holders->items, holders->count),
                                    .row_limit = SHORT_TABLE_ROWS, .fill = fill_holder});
}

void text_openmp(struct page *page, const struct analysis *analysis)
{
    write_constructs(page, &analysis->constructs);
    write_nesting(page, &analysis->nesting);
    write_shares(page, analysis);
    write_holders(page, &analysis->holders);
}
