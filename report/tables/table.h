/* The table model. A table is described once, and every format is made from that.
 *
 * A table's rows are items of the analysis. A function turns one item into cells, and each cell
 * carries its column's description with its value:
 *
 *     ROW_FUNCTION(describe_pair, const struct mpi_pair_row *pair)
 *     {
 *         PUT(row, "from", "From", RANK(pair->from), .role = CELL_KEY);
 *         PUT(row, "bytes", "Bytes", BYTES(pair->bytes), .role = CELL_COST);
 *     }
 *
 * Scripts (JSON, CSV) get the cells that have a field. People (text, HTML) get those that have a
 * heading, and every row must have the same headings. Cells are made on demand, and not stored. */
#ifndef MPIPROF_REPORT_TABLES_TABLE_H
#define MPIPROF_REPORT_TABLES_TABLE_H

#include "report/base/arena.h"
#include "report/base/phrases.h"

struct analysis;
struct table_row;

/* Made by ITEMS() or POINTERS(). A zeroed structure has no rows. */
struct row_list {
    const void *items;
    size_t count;
    size_t item_bytes;
    bool holds_pointers;
    void (*describe)(struct table_row *row, const void *item);
};

/* Starts the definition of a function whose parameters are `row` and the one given. */
// NOLINTBEGIN(bugprone-macro-parentheses): `parameter` is a declaration
#define ROW_FUNCTION(name, parameter)                                                              \
    static void name(struct table_row *row, parameter);                                            \
    __attribute__((unused)) static void name##_untyped(struct table_row *row, const void *item)    \
    {                                                                                              \
        name(row, item);                                                                           \
    }                                                                                              \
    static void name(struct table_row *row, parameter)
// NOLINTEND(bugprone-macro-parentheses)

/* An array of items, or of pointers to items, and their ROW_FUNCTION. The call is never made: it
 * lets the compiler check the items' type. */
#define ITEMS(items, count, function)                                                              \
    ((struct row_list){items, count, sizeof *(items), false,                                       \
                       (0 ? function(NULL, items) : (void)0, function##_untyped)})
#define POINTERS(items, count, function)                                                           \
    ((struct row_list){items, count, sizeof *(items), true,                                        \
                       (0 ? function(NULL, *(items)) : (void)0, function##_untyped)})

const void *row_list_item(const struct row_list *list, size_t index);

enum cell_type {
    /* In `text`; NULL if unknown. */
    CELL_TEXT,
    CELL_FUNCTION, /* a long name is shown without its template arguments */
    /* In `number`; UNKNOWN if unknown. */
    CELL_NUMBER, /* names something, such as a thread or a line */
    CELL_RANK,   /* may be OTHER_RANKS */
    CELL_COUNT,
    CELL_BYTES,
    CELL_TIME,        /* in nanoseconds; scripts get seconds */
    CELL_NANOSECONDS, /* the same, but scripts get nanoseconds */
    CELL_SHARE,       /* of `whole` */
    CELL_FLAG,
    /* In `real`; negative if unknown. */
    CELL_REAL,
    CELL_FACTOR,   /* from 0 to 1, shown like a share */
    CELL_FRACTION, /* the same, but shown to three digits however small */
    CELL_RATE,     /* per second */
    CELL_BYTE_RATE,
    /* In `place`. Scripts get its parts as cells of their own. */
    CELL_PLACE,
    /* For scripts only. */
    CELL_OBJECT, /* null if `number` is 0; otherwise its members follow */
    CELL_LIST,   /* in `list`: objects, except that a row with no cells is left out */
    CELL_VALUES, /* the same, but each row is the value of its one cell */
};

enum cell_role {
    CELL_FIGURE,
    CELL_KEY,    /* the keys together tell a row from the others, also between two profiles */
    CELL_COST,   /* the row's main figure; at most one */
    CELL_SPREAD, /* part of a figure's spread over ranks */
};

struct cell {
    const char *field;   /* NULL if the cell only restates others; "" in a row of one value */
    const char *heading; /* NULL if people do not see it */
    enum cell_type type;
    enum cell_role role;
    union {
        const char *text;
        struct {
            wide_int number, whole;
        };
        double real;
        struct source_place place;
        struct row_list list;
    };
    bool estimated;
    int sign;          /* of a change, whose size is the value: -1 for a fall, 1 for a rise */
    const char *bound; /* "<=" or ">=" if the true figure may lie beyond */

    const char *object;     /* the field of the CELL_OBJECT that it is a member of */
    const char *csv_column; /* where that is not the field */

    /* These are for people. */
    const char *page_heading; /* of a cell that only the HTML page has room for */
    const char *label;        /* shown in place of the value; printable ASCII */
    unsigned indent;          /* in levels of a tree */
    bool blank_if_zero;
    bool can_be_cut;   /* to the left, and cut where the page is too narrow */
    bool starts_block; /* the text continues below from this column */
};

#define TEXT(value) .type = CELL_TEXT, .text = (value)
#define NAME(value) TEXT(value), .can_be_cut = true
#define FUNCTION(value) .type = CELL_FUNCTION, .text = (value), .can_be_cut = true
#define NUMBER(value) .type = CELL_NUMBER, .number = (value)
#define RANK(value) .type = CELL_RANK, .number = (value)
#define COUNT(value) .type = CELL_COUNT, .number = (value)
#define BYTES(value) .type = CELL_BYTES, .number = (value)
#define TIME(ns) .type = CELL_TIME, .number = (ns)
#define SHARE(part, of) .type = CELL_SHARE, .number = (part), .whole = (of)
#define FLAG(value) .type = CELL_FLAG, .number = (bool)(value)
#define REAL(value) .type = CELL_REAL, .real = (value)
#define FACTOR(value) .type = CELL_FACTOR, .real = (value)
#define BYTE_RATE(value) .type = CELL_BYTE_RATE, .real = (value)
#define NO_OBJECT .type = CELL_OBJECT, .number = 0
#define PLACE(value) .type = CELL_PLACE, .place = (value)
#define LIST(rows) .type = CELL_LIST, .list = (rows)
#define VALUES(rows) .type = CELL_VALUES, .list = (rows)

bool cell_is_known(const struct cell *cell);

enum { MOST_CELLS = 128, MOST_LABELS = 6 };

struct table_row {
    /* For the function that describes the row. */
    const struct analysis *analysis;
    const void *context; /* the table's */
    const void *item;
    const void *outer_item; /* of the row that holds this one in a list */
    size_t index;
    bool wants_labels;
    const char *lacks; /* the table's */

    /* From that function. */
    bool is_minor; /* shown only when all rows are asked for */
    size_t count;
    struct cell cells[MOST_CELLS];

    size_t label_count;
    struct phrase labels[MOST_LABELS];
};

/* The arguments are the field, the heading, a value such as TIME(ns), and any other members. */
#define PUT(row, field_name, ...)                                                                  \
    row_put(row, &(struct cell){.field = (field_name), .heading = __VA_ARGS__})
void row_put(struct table_row *row, const struct cell *cell);

/* A phrase as a cell's label. It is not worked out unless someone will read it. */
#define LABEL(row, phrase) ((row)->wants_labels ? row_keep_label(row, phrase) : NULL)
const char *row_keep_label(struct table_row *row, struct phrase label);

/* The cells between these two are the members of an object. Objects do not nest. */
size_t row_open_object(struct table_row *row, const char *field);
void row_close_object(struct table_row *row, size_t opened);

/* Keeps the cells from `first` on from people. */
void row_hide_from(struct table_row *row, size_t first);

/* The first cell with that role, or NULL. */
const struct cell *row_cell_with_role(const struct table_row *row, enum cell_role role);

/* The cell with that field, outside any object, or NULL. */
const struct cell *row_cell_named(const struct table_row *row, const char *field);

enum table_form {
    TABLE_LIST,       /* an array in JSON */
    TABLE_RECORD,     /* one row, whose fields join the object at the path */
    TABLE_UNMEASURED, /* no rows, and null in JSON */
    TABLE_NESTED,     /* the rows that JSON has in the CELL_LISTs of another table's rows */
    TABLE_VIEW,       /* for people only: the table at the path, seen in another way */
};

enum { TABLE_ROWS = 15, SHORT_TABLE_ROWS = 10, LONG_TABLE_ROWS = 32, MOST_NOTES = 4 };

struct report_table {
    const char *path; /* in the JSON view, as "mpi.sites"; "" for the top */
    const char *kind; /* of its rows in CSV; a view has none */
    /* NULL if people get it in another way: as prose, as a picture, or in another table. */
    const char *title;
    enum table_form form;
    struct row_list rows;
    /* What people see, where that is not `rows`: fewer of them, say, or in another order. */
    struct row_list shown;
    bool is_redundant; /* in this profile it would tell people nothing, so they do not see it */
    bool is_per_run;   /* its costs are peaks or sizes, which a sum of runs does not add up */
    bool is_partial;   /* it lists only the largest things, so one that it lacks is not 0 */
    /* What its costs are, for a comparison of runs, where the title and their heading do not say.
     */
    const char *cost_title;
    const void *context;
    /* Fields and headings, between commas, whose cells are unknown whatever the rows say. */
    const char *lacks;

    size_t row_limit;         /* of the text, unless all rows are asked for; 0 for none */
    size_t key_columns;       /* the first ones, which each block of the text repeats; at least 1 */
    bool sums_cost;           /* the text gives the cost of the rows that it leaves out */
    const char *cost_noun;    /* for that sum: "message" */
    const char *empty_title;  /* shown if there are no rows */
    const char *introduction; /* a paragraph above it */
    struct table_note {
        const char *mark; /* that the note explains, as "~ "; or "" */
        const char *text;
    } notes[MOST_NOTES];
    size_t note_count;

    /* tables_add() sets these. */
    const char *subject; /* "MPI", for a heading above a subject's tables */
    const struct analysis *analysis;
};

static inline bool table_is_shown(const struct report_table *table)
{
    return table->title && !table->is_redundant;
}

static inline const struct row_list *table_shown_rows(const struct report_table *table)
{
    return table->shown.describe ? &table->shown : &table->rows;
}

/* Makes the cells of one of the table's `rows` or `shown`, which is faster without their labels.
 * A cell's label lasts until the row is read again. */
enum label_use { WITHOUT_LABELS, WITH_LABELS };
void table_read(const struct report_table *table, const struct row_list *list, size_t index,
                enum label_use labels, struct table_row *row);

/* The same for a row of a CELL_LIST or CELL_VALUES of `outer`. */
void row_read_inner(const struct table_row *outer, const struct row_list *list, size_t index,
                    struct table_row *row);

/* In the order in which people see them. A zeroed structure is empty. */
struct report_tables {
    struct report_table *items;
    size_t count;
    const char *subject; /* for the tables that are added next */
    const struct analysis *analysis;
    struct arena arena; /* also for rows that the analysis does not hold */
};

/* The arguments are the path, the kind, the title, the rows, and any other members. */
#define ADD_TABLE(tables, at, csv_kind, heading, ...)                                              \
    tables_add(tables, (struct report_table){at, csv_kind, heading, .rows = __VA_ARGS__})
void tables_add(struct report_tables *tables, struct report_table table);

/* Gives JSON a null at the path. */
void tables_add_unmeasured(struct report_tables *tables, const char *path);

/* Adds a note under the latest table. */
void tables_note(struct report_tables *tables, const char *mark, const char *format, ...)
    PRINTF_LIKE(3);

/* Text that lasts as long as the tables. Empty when out of memory, which the arena remembers. */
const char *tables_text(struct report_tables *tables, const char *format, ...) PRINTF_LIKE(2);

/* The table at that path that is not a view, or NULL. */
const struct report_table *tables_find(const struct report_tables *tables, const char *path);

void tables_release(struct report_tables *tables);

#endif
