#include "report/saved/packed.h"

#include "report/saved/cells.h"

#include <inttypes.h>
#include <string.h>

/* The field of the object that stands for a text which is not UTF-8. */
#define TEXT_FIELD "text"

/* A byte of text takes at most seven in the file, and a block must stay within the reader's limit.
 */
enum { BLOCK_TEXT_BYTES = 256 << 10 };

/* A shorter run is no shorter than its values, and jq counts exactly only up to this. */
enum { LEAST_STEPS = 4 };
#define MOST_STEPPED (INT64_C(1) << 53)

struct block {
    const struct schema *schema;
    const char *rows;
    size_t count;
};

static const void *row_of(const struct block *block, size_t index)
{
    return block->rows + index * block->schema->row_bytes;
}

static size_t new_text_bytes(const struct block *block, size_t index)
{
    size_t bytes = 0;
    FOR_EACH_COLUMN (column, block->schema) {
        if (column->type != COLUMN_TEXT)
            continue;
        const char *text = *column_text(column, row_of(block, index));
        if (text && (index == 0 || text != *column_text(column, row_of(block, index - 1))))
            bytes += strlen(text);
    }
    return bytes;
}

struct run {
    size_t count;
    int64_t step;
};

static bool can_be_stepped(wide_int value)
{
    return value != UNKNOWN && value < MOST_STEPPED;
}

static struct run run_at(const struct block *block, const struct column *column, size_t first)
{
    size_t end = first + 1;
    if (column->type == COLUMN_TEXT) {
        const char *text = *column_text(column, row_of(block, first));
        while (end < block->count && *column_text(column, row_of(block, end)) == text)
            end++;
        return (struct run){end - first, 0};
    }
    wide_int value = column_value(column, row_of(block, first)), step = 0;
    for (; end < block->count; end++) {
        wide_int next = column_value(column, row_of(block, end));
        if (end == first + 1)
            step = next - value;
        if (next - value != step || (step && !(can_be_stepped(value) && can_be_stepped(next))))
            break;
        value = next;
    }
    size_t count = end - first;
    bool is_short = step ? count < LEAST_STEPS : count < LEAST_STEPS && value >= 0 && value < 100;
    return is_short ? (struct run){1, 0} : (struct run){count, (int64_t)step};
}

static bool write_value(const struct column *column, const void *row, FILE *stream)
{
    const char *text = column->type == COLUMN_TEXT ? *column_text(column, row) : NULL;
    if (!text || !saved_text_needs_hex(text))
        return saved_cell_write(column, row, stream);
    fputs("{\"" TEXT_FIELD "\": ", stream);
    bool written = saved_text_write(TEXT_FIELD, text, stream);
    fputc('}', stream);
    return written;
}

static bool write_column(const struct block *block, const struct column *column, FILE *stream)
{
    fprintf(stream, "\"%s\": ", column->name);
    for (size_t index = 0; index < block->count;) {
        struct run run = run_at(block, column, index);
        fputc_unlocked(index ? ',' : '[', stream);
        if (run.count > 1)
            fprintf(stream, "[%zu,", run.count);
        if (!write_value(column, row_of(block, index), stream))
            return false;
        if (run.step)
            fprintf(stream, ",%" PRId64, run.step);
        if (run.count > 1)
            fputc_unlocked(']', stream);
        index += run.count;
    }
    fputc(']', stream);
    return true;
}

size_t block_write(const struct row_set *set, const struct schema *schema, size_t first,
                   FILE *stream)
{
    struct block block = {schema, row_set_at(set, schema, first), 0};
    size_t most_rows = min_u64(set->count - first, MOST_BLOCK_ROWS);
    for (size_t bytes = 0; block.count < most_rows && bytes < BLOCK_TEXT_BYTES; block.count++)
        bytes += new_text_bytes(&block, block.count);
    fprintf(stream, "[%zu, {", block.count);
    FOR_EACH_COLUMN (column, schema) {
        fputs(column == schema->columns ? "" : ", ", stream);
        if (!write_column(&block, column, stream))
            return 0;
    }
    fputs("}]", stream);
    return block.count;
}

/* 0 unless it is from 1 to `most`. */
static size_t read_count(const json_t *value, size_t most)
{
    wide_int count;
    return saved_number_read(value, &count) && count <= (wide_int)most ? (size_t)count : 0;
}

static bool read_step(const json_t *value, int64_t *step)
{
    double real = json_number_value(value);
    if (!json_is_number(value) || real <= (double)-MOST_STEPPED || real >= (double)MOST_STEPPED)
        return false;
    *step = (int64_t)real;
    return (double)*step == real;
}

/* Copies the cell of row `first` to the rest of its run. */
static const char *fill_run(const struct block *block, const struct column *column, size_t first,
                            struct run run)
{
    if (run.step && (column->type == COLUMN_TEXT || !column_is_known(column, row_of(block, first))))
        return "stepped, but has no number";
    for (size_t index = first + 1; index < first + run.count; index++) {
        const void *above = row_of(block, index - 1);
        if (column->type == COLUMN_TEXT) {
            *column_text(column, row_of(block, index)) = *column_text(column, above);
            continue;
        }
        wide_int value = column_value(column, above) + run.step;
        if (run.step && (value < 0 || value > column_limit(column)))
            return "not a whole number from 0 up";
        column_set_value(column, (void *)row_of(block, index), value);
    }
    return NULL;
}

static const char *read_run(const struct block *block, const struct column *column, size_t first,
                            const json_t *value, struct run run, struct profile *profile)
{
    void *row = (void *)row_of(block, first);
    const json_t *inner = column->type == COLUMN_TEXT ? json_object_get(value, TEXT_FIELD) : NULL;
    const char *fault = saved_cell_read(column, inner ? value : NULL, TEXT_FIELD,
                                        inner ? inner : value, row, profile);
    if (fault)
        return fault;
    if (column->type == COLUMN_TEXT && column_is_known(column, row)) {
        const char **text = column_text(column, row);
        *text = string_pool_intern(&profile->strings, *text);
        profile->out_of_memory |= !*text;
    }
    return fill_run(block, column, first, run);
}

static const char *read_column(const struct block *block, const struct column *column,
                               const json_t *entries, struct profile *profile)
{
    static const char wrong_length[] = "not a list of one value for each row";
    if (!entries || json_is_null(entries))
        return read_run(block, column, 0, NULL, (struct run){block->count, 0}, profile);
    size_t filled = 0;
    for (size_t index = 0, count = json_array_size(entries); index < count; index++) {
        const json_t *value = json_array_get(entries, index);
        struct run run = {filled < block->count, 0};
        if (json_is_array(value)) {
            size_t parts = json_array_size(value);
            if (parts != 2 && (parts != 3 || !read_step(json_array_get(value, 2), &run.step)))
                return "in a run that is neither [COUNT, VALUE] nor [COUNT, FIRST, STEP]";
            run.count = read_count(json_array_get(value, 0), block->count - filled);
            value = json_array_get(value, 1);
        }
        const char *fault =
            run.count ? read_run(block, column, filled, value, run, profile) : wrong_length;
        if (fault)
            return fault;
        filled += run.count;
    }
    return filled == block->count ? NULL : wrong_length;
}

struct block_fault block_read(const json_t *value, const struct schema *schema, struct row_set *set,
                              struct profile *profile)
{
    const json_t *columns = json_array_get(value, 1);
    size_t count = read_count(json_array_get(value, 0), MOST_BLOCK_ROWS);
    if (count == 0 || !json_is_object(columns))
        return (struct block_fault){NULL, "neither a row nor a block of up to 1,024 rows"};
    if (!row_set_reserve(set, schema, count)) {
        profile->out_of_memory = true;
        return (struct block_fault){NULL, NULL};
    }
    struct block block = {schema, row_set_at(set, schema, set->count), count};
    memset((void *)block.rows, 0, count * schema->row_bytes);
    FOR_EACH_COLUMN (column, schema) {
        const char *fault =
            read_column(&block, column, json_object_get(columns, column->name), profile);
        if (fault)
            return (struct block_fault){column->name, fault};
    }
    set->count += count;
    return (struct block_fault){NULL, NULL};
}
