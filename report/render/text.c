#include "report/render/text.h"

#include "report/base/figures.h"
#include "report/render/grid.h"

enum { HEADING_COLUMNS = 40 };

static struct phrase spell_rate(double per_s)
{
    const char *prefix = " kMGTPE";
    for (; per_s >= 999.5 && prefix[1]; prefix++)
        per_s /= 1000;
    return phrase_format(*prefix == ' ' ? "%.3g" : "%.3g %c", per_s, *prefix);
}

static struct phrase spell_value(const struct cell *cell)
{
    switch (cell->type) {
    case CELL_TEXT:
        return phrase_text(cell->text);
    case CELL_FUNCTION:
        return phrase_function(&(struct source_place){.function = cell->text});
    case CELL_PLACE:
        return phrase_where(&cell->place);
    case CELL_RANK:
        return phrase_rank((int64_t)cell->number);
    case CELL_COUNT:
        return phrase_count(cell->number);
    case CELL_BYTES:
        return phrase_bytes(cell->number);
    case CELL_TIME:
    case CELL_NANOSECONDS:
        return phrase_time(cell->number);
    case CELL_SHARE:
        return phrase_share(cell->number, cell->whole);
    case CELL_FLAG:
        return phrase_text(cell->number ? "yes" : "no");
    case CELL_REAL:
        return phrase_format("%.3g", cell->real);
    case CELL_FACTOR:
        return phrase_efficiency(cell->real);
    case CELL_FRACTION:
        return phrase_format("%.3g%%", 100 * cell->real);
    case CELL_RATE:
        return spell_rate(cell->real);
    case CELL_BYTE_RATE:
        return cell->real >= 0x1p63
                   ? phrase_text(NULL)
                   : phrase_format("%s/s", phrase_bytes(figure_of(cell->real)).text);
    default:
        return phrase_number(cell->number);
    }
}

struct phrase text_of_cell(const struct cell *cell)
{
    int indent = 2 * (int)cell->indent;
    if (cell->label)
        return phrase_format("%*s%s", indent, "", cell->label);
    if (cell->blank_if_zero && cell->number == 0)
        return (struct phrase){""};
    if (!cell_is_known(cell))
        return (struct phrase){PHRASE_UNKNOWN};
    const char *lead = cell->sign ? (cell->sign < 0 ? "-" : "+") : cell->bound;
    if (!indent && !lead && !cell->estimated)
        return spell_value(cell);
    return phrase_format("%*s%s%s%s", indent, "", lead ? lead : "",
                         cell->estimated ? ESTIMATE_MARK : "", spell_value(cell).text);
}

static enum grid_content content_of(const struct cell *cell)
{
    if (cell->gives_way)
        return GRID_NAME;
    bool is_words = cell->type == CELL_TEXT || cell->type == CELL_PLACE || cell->type == CELL_FLAG;
    return is_words ? GRID_LABEL : GRID_FIGURE;
}

/* Which of a table's rows the text has room for. */
struct choice {
    const struct report_table *table;
    size_t *indices;
    size_t count;
    struct cell left_out; /* the cost of the others */
};

static void add_cost(struct cell *sum, const struct cell *cost)
{
    if (!cost || cost->number == UNKNOWN)
        return;
    sum->type = cost->type;
    sum->number = numbers_sum(figure_max(sum->number, 0), cost->number);
}

static struct choice choose_rows(struct page *page, const struct report_table *table)
{
    const struct row_list *rows = table_shown_rows(table);
    bool takes_all = page->options.all_rows;
    size_t limit = rows->count;
    if (table->row_limit && !takes_all)
        limit = min_u64(limit, table->row_limit);
    struct choice choice = {table, arena_array(&page->arena, limit, sizeof(size_t)), 0,
                            .left_out = {COUNT(UNKNOWN)}};
    for (size_t index = 0; choice.indices && index < rows->count; index++) {
        struct table_row row;
        if (choice.count == limit && !table->sums_cost)
            break;
        if (!takes_all)
            table_read(table, rows, index, &row);
        if (takes_all || (choice.count < limit && !row.is_minor))
            choice.indices[choice.count++] = index;
        else if (table->sums_cost)
            add_cost(&choice.left_out, row_cell_with_role(&row, CELL_COST));
    }
    return choice;
}

static void fill(size_t index, const void *context, struct phrase *cells)
{
    const struct choice *choice = context;
    struct table_row row;
    table_read_labelled(choice->table, table_shown_rows(choice->table), choice->indices[index],
                        &row);
    for (size_t cell = 0, column = 0; cell < row.count && column < GRID_COLUMN_LIMIT; cell++)
        if (row.cells[cell].heading)
            cells[column++] = text_of_cell(&row.cells[cell]);
}

static void write_rows(struct page *page, const struct choice *choice)
{
    const struct report_table *table = choice->table;
    struct phrase *headings = arena_array(&page->arena, GRID_COLUMN_LIMIT, sizeof *headings);
    struct grid_column columns[GRID_COLUMN_LIMIT];
    struct table_row *first = arena_array(&page->arena, 1, sizeof *first);
    if (!headings || !first)
        return;
    table_read(table, table_shown_rows(table), choice->indices[0], first);
    size_t count = 0;
    for (const struct cell *cell = first->cells; cell < first->cells + first->count; cell++) {
        if (!cell->heading || count == GRID_COLUMN_LIMIT)
            continue;
        headings[count] = phrase_keep_end(phrase_text(cell->heading), HEADING_COLUMNS);
        columns[count] =
            (struct grid_column){headings[count].text, content_of(cell), cell->starts_block};
        count++;
    }
    page_heading(page, table->title);
    grid_write(page, &(struct grid){columns, count, max_u64(table->key_columns, 1), choice->count,
                                    fill, choice});
}

static void write_left_out(struct page *page, const struct choice *choice, size_t count)
{
    const char *noun = choice->table->cost_noun;
    const struct cell *cost = &choice->left_out;
    fprintf(page->stream, "Left out: %s", phrase_count_of((int64_t)count, "more row").text);
    if (cell_is_known(cost))
        fprintf(page->stream, ", with %s in all",
                (noun ? phrase_count_of(cost->number, noun) : spell_value(cost)).text);
    fputs(". To see every row:\n", page->stream);
    page_command_for_all(page);
}

void text_table_write(struct page *page, const struct report_table *table)
{
    if (!table_is_shown(table))
        return;
    if (table->introduction) {
        fputc('\n', page->stream);
        page_paragraph(page, "", "%s", table->introduction);
    }
    struct choice choice = choose_rows(page, table);
    size_t left_out = table_shown_rows(table)->count - choice.count;
    if (choice.count > 0)
        write_rows(page, &choice);
    else if (table->empty_title)
        page_heading(page, table->empty_title);
    if (choice.count > 0 && left_out > 0)
        write_left_out(page, &choice, left_out);
    for (size_t index = 0; index < table->note_count; index++)
        page_paragraph(page, table->notes[index].mark, "%s", table->notes[index].text);
}
