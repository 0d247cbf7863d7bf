/* Edits to a stored profile's rows. Most pass the reader, where edits to its bytes would not, and
 * so reach the analysis and the formats. */
#include "common/profile/registry.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/profiles.h"

#include <string.h>

enum action { SET_CELL, SET_COLUMN, SET_IN_COPY, COPY_CELL, DROP_ROW, DROP_TABLE, ACTION_COUNT };

struct edit {
    uint8_t action, kind, row, column, value;
};

static void set_cell(const struct column *column, void *row, uint8_t value)
{
    static const char *const texts[] = {NULL,       "",     "\x1b[2J%n\xff", "incomplete", "useful",
                                        "parallel", "task", "MPI_Recv",      "MPI_Init",   "/"};
    static const wide_int numbers[] = {
        UNKNOWN,           0,       1, 2, 3, 1000, INT32_MAX, 1L << 40, 1L << 62, INT64_MAX,
        (wide_int)1 << 80, WIDE_MAX};
    if (column->type == COLUMN_TEXT)
        *column_text(column, row) = texts[value % COUNT_OF(texts)];
    else
        column_set_value(column, row, numbers[value % COUNT_OF(numbers)]);
}

static void apply(struct profile *profile, struct edit edit)
{
    enum row_kind kind = edit.kind % ROW_KIND_COUNT;
    const struct schema *schema = schema_of(kind);
    const struct column *column = &schema->columns[edit.column % schema->column_count];
    struct row_set *set = &profile->sets[kind];
    if (set->count == 0) {
        union any_row blank;
        for (size_t index = 0; index < schema->column_count; index++)
            set_cell(&schema->columns[index], &blank, schema->columns[index].required);
        profile_add(profile, kind, &blank);
    }
    char *row = (char *)profile_row(profile, kind, edit.row % max_u64(1, set->count));
    switch (edit.action % ACTION_COUNT) {
    case SET_IN_COPY:
        profile_add(profile, kind, row);
        set_cell(column, (void *)profile_row(profile, kind, set->count - 1), edit.value);
        break;
    case SET_CELL:
        set_cell(column, row, edit.value);
        break;
    case SET_COLUMN:
        for (size_t index = 0; index < set->count; index++)
            set_cell(column, (void *)profile_row(profile, kind, index), edit.value);
        break;
    case COPY_CELL:
        memmove(row + column->offset,
                (const char *)profile_row(profile, kind, edit.value % set->count) + column->offset,
                column->type == COLUMN_WIDE ? sizeof(wide_int) : sizeof(int64_t));
        break;
    case DROP_ROW:
        memmove(row, profile_row(profile, kind, --set->count), schema->row_bytes);
        break;
    default:
        set->count = 0;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    struct profile edited, profile;
    profile_init(&edited);
    profile_merge(&edited, stored_profile(data[0]));
    const struct edit *edits = (const void *)(data + 1);
    for (size_t index = 0; index < (size - 1) / sizeof *edits; index++)
        apply(&edited, edits[index]);
    /* The copy gives equal texts equal pointers again. */
    profile_init(&profile);
    profile_merge(&profile, &edited);
    report_if_sound(&profile);
    profile_release(&profile);
    profile_release(&edited);
    return 0;
}
