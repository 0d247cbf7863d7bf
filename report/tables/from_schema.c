/* A table for any kind of row, made from its columns' units and roles. */
#include "report/tables/subjects.h"

#include "common/base/text.h"
#include "common/profile/registry.h"
#include "report/tables/cells.h"

#include <ctype.h>
#include <string.h>

struct layout {
    const struct profile *profile;
    const struct schema *schema;
    const struct column *cost; /* NULL if nothing is summed */
    const struct column *own_place;
    struct column_names {
        const char *field, *heading;
    } * names; /* for each column */
};

static bool is_shown(const struct column *column)
{
    switch (column->role) {
    case ROLE_RANK:
    case ROLE_THREAD:
    case ROLE_REGION:
    case ROLE_TIME_BIN:
    case ROLE_BIN_WIDTH:
    case ROLE_IDENTITY:
    case ROLE_FOLDED:
    case ROLE_OFFSET: /* it is part of its module's place */
        return false;
    default:
        return true;
    }
}

static bool is_key(const struct column *column)
{
    return column->rule == MERGE_KEY && is_shown(column);
}

static struct source_place place_in(const struct layout *layout, const struct column *module,
                                    const void *row)
{
    return place_of(layout->profile, *column_text(module, row), *column_number(module + 1, row));
}

static enum cell_type type_of(const struct column *column)
{
    static const enum cell_type of_unit[] = {[UNIT_NONE] = CELL_NUMBER,
                                             [UNIT_NS] = CELL_TIME,
                                             [UNIT_BYTES] = CELL_BYTES,
                                             [UNIT_COUNT] = CELL_COUNT,
                                             [UNIT_FLAG] = CELL_FLAG};
    return column->role == ROLE_PEER ? CELL_RANK : of_unit[column->unit];
}

/* The fields of the row's own place join the others, unless one of those has the same name. */
static void put_place_column(struct table_row *row, const struct column *module, const void *sum)
{
    const struct layout *layout = row->context;
    const struct schema *schema = layout->schema;
    struct column_names names = layout->names[module - schema->columns];
    struct source_place place = place_in(layout, module, sum);
    bool is_own = module == layout->own_place;
    bool clashes = false;
    FOR_EACH_COLUMN (column, schema)
        clashes |= text_has_word("file line function", column->name, strlen(column->name));
    if (is_own && !clashes) {
        put_place(row, "Where", &place);
        return;
    }
    size_t object = row_open_object(row, is_own ? "place" : names.field);
    put_place(row, is_own ? "Where" : names.heading, &place);
    row_close_object(row, object);
}

static void put_column(struct table_row *row, const struct column *column, const void *sum)
{
    const struct layout *layout = row->context;
    struct column_names names = layout->names[column - layout->schema->columns];
    if (column->role == ROLE_PLACE) {
        put_place_column(row, column, sum);
        return;
    }
    struct cell cell = {names.field, names.heading,
                        .role = is_key(column) ? CELL_KEY : CELL_FIGURE};
    if (column->type == COLUMN_TEXT) {
        cell.type = CELL_TEXT;
        cell.text = *column_text(column, sum);
        cell.can_be_cut = true;
    } else {
        cell.type = type_of(column);
        cell.number = column_value(column, sum);
    }
    if (column == layout->cost)
        cell.role = CELL_COST;
    /* CSV's own column "kind" says which table a row is of. */
    if (column->role == ROLE_NAME)
        cell.csv_column = "name";
    else if (strcmp(cell.field, "kind") == 0)
        cell.csv_column = "row_kind";
    row_put(row, &cell);
}

ROW_FUNCTION(describe_summary, const struct group *summary)
{
    const struct layout *layout = row->context;
    FOR_EACH_COLUMN (column, layout->schema)
        if (is_key(column))
            put_column(row, column, summary->sum);
    FOR_EACH_COLUMN (column, layout->schema)
        if (is_shown(column) && !is_key(column))
            put_column(row, column, summary->sum);
    if (layout->own_place)
        PUT(row, NULL, "Function",
            FUNCTION(place_in(layout, layout->own_place, summary->sum).function));
    if (!layout->cost || !column_with_role(layout->schema, ROLE_RANK))
        return;
    struct spread spread = {0};
    if (column_is_known(layout->cost, summary->sum))
        spread = spread_of_group(summary, COLUMN_AT(layout->cost->offset));
    put_spread(row, &spread,
               (struct cell){"over_ranks", .type = type_of(layout->cost), .starts_block = true});
}

static size_t length_without(const char *name, const char *ending)
{
    size_t length = strlen(name), rest = length - strlen(ending);
    return length > strlen(ending) && strcmp(name + rest, ending) == 0 ? rest : length;
}

/* "Bytes read", from the start of "bytes_read". */
static const char *heading_of(struct report_tables *tables, const char *name, size_t length)
{
    struct phrase words = phrase_format("%.*s", (int)length, name);
    for (char *letter = words.text; (letter = strchr(letter, '_'));)
        *letter = ' ';
    words.text[0] = (char)toupper((unsigned char)words.text[0]);
    return tables_text(tables, "%s", words.text);
}

static struct column_names names_of(struct report_tables *tables, const struct column *column)
{
    const char *ending = column->role == ROLE_PLACE ? "_module" : "_ns";
    size_t length = length_without(column->name, ending);
    return (struct column_names){tables_text(tables, "%.*s%s", (int)length, column->name,
                                             column->unit == UNIT_NS ? "_s" : ""),
                                 heading_of(tables, column->name, length)};
}

static const struct column *cost_of(const struct schema *schema)
{
    const struct column *first_sum = NULL;
    FOR_EACH_COLUMN (column, schema) {
        if (column->rule != MERGE_SUM || !is_shown(column))
            continue;
        if (column->unit == UNIT_NS)
            return column;
        first_sum = first_sum ? first_sum : column;
    }
    return first_sum;
}

void tables_add_from_schema(struct report_tables *tables, const struct profile *profile,
                            enum row_kind kind)
{
    struct arena *arena = &tables->arena;
    const struct schema *schema = schema_of(kind);
    struct layout *layout = arena_array(arena, 1, sizeof *layout);
    struct column_names *names = arena_array(arena, schema->column_count, sizeof *names);
    if (!layout || !names)
        return;
    *layout = (struct layout){profile, schema, cost_of(schema),
                              column_with_role(schema, ROLE_PLACE), names};
    size_t key_count = 0;
    column_set keys = 0;
    FOR_EACH_COLUMN (column, schema) {
        names[column - schema->columns] = names_of(tables, column);
        key_count += is_key(column);
        keys |= is_key(column) && column != layout->own_place ? COLUMN_AT(column->offset) : 0;
    }
    bool by_place = layout->own_place && is_key(layout->own_place);
    struct groups all = groups_divide(groups_gather(profile, kind, by_place, arena), keys, arena);
    all = groups_sorted(all, layout->cost ? COLUMN_AT(layout->cost->offset) : 0, arena);
    ADD_TABLE(tables, tables_text(tables, "other.%s", schema->name), schema->name,
              heading_of(tables, schema->name, strlen(schema->name)),
              ITEMS(all.items, all.count, describe_summary), .context = layout,
              .is_per_run = !layout->cost, .key_columns = min_u64(key_count, 2),
              .row_limit = TABLE_ROWS, .sums_cost = true);
}
