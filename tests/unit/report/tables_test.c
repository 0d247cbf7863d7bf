#include "common/base/text.h"
#include "common/profile/registry.h"
#include "report/render/csv.h"
#include "report/render/json.h"
#include "report/render/text.h"
#include "report/saved/saved.h"
#include "report/tables/build.h"
#include "report/tables/subjects.h"
#include "tests/unit/report/example.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

#ifndef STORED_PROFILES
#define STORED_PROFILES "tests/data"
#endif

static struct profile profile;
static struct analysis analysis;
static struct report_tables tables;

/* What each format makes of the tables. */
static char *text, *csv, *json_text;
static json_t *json;

static void render(void)
{
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    struct page page = page_open(stream, (struct text_options){.all_rows = true});
    for (size_t index = 0; index < tables.count; index++)
        text_table_write(&page, &tables.items[index]);
    CU_ASSERT(page_close(&page) && fclose(stream) == 0);
    stream = open_memstream(&csv, &length);
    CU_ASSERT(csv_tables_write(&tables, stream) && fclose(stream) == 0);
    stream = open_memstream(&json_text, &length);
    CU_ASSERT(json_tables_write("test", &tables, stream) && fclose(stream) == 0);
    json = json_loads(json_text, JSON_REJECT_DUPLICATES, NULL);
    CU_ASSERT_PTR_NOT_NULL(json);
}

static void release(void)
{
    free(text);
    free(csv);
    free(json_text);
    json_decref(json);
    tables_release(&tables);
    analysis_release(&analysis);
    profile_release(&profile);
}

static void render_stored_profile(void)
{
    char problem[SAVED_PROBLEM_BYTES];
    FILE *stream = fopen(STORED_PROFILES "/version1_everything.json", "r");
    profile_init(&profile);
    if (!stream || !saved_read(stream, &profile, problem))
        abort();
    fclose(stream);
    example_analyse(&analysis, &profile);
    CU_ASSERT_FATAL(tables_build(&tables, &analysis));
    render();
}

/* The rows at the path, in all the arrays on the way to it. */
static size_t count_in_json(json_t *value, const char *path)
{
    size_t count = 0, length = strcspn(path, ".");
    for (size_t index = 0; *path && index < json_array_size(value); index++)
        count += count_in_json(json_array_get(value, index), path);
    if (!*path)
        return json_is_object(value) ? 1 : json_array_size(value);
    json_t *member = json_object_get(value, phrase_format("%.*s", (int)length, path).text);
    return member ? count_in_json(member, path + length + (path[length] == '.')) : count;
}

static bool is_one_of(const char *word, const char *words)
{
    return text_has_word(words, word, strlen(word));
}

TEST(every_table_is_in_each_format)
{
    static const char in_prose[] = "job program source sampling cycle efficiency finding "
                                   "findings_withheld stack_group stack_frame";
    static const char in_other_tables[] =
        "region_mpi_site region_construct region_function sampled_library_call sampled_region "
        "mpi_caller openmp_program memory";
    static const char not_in_version_1[] = "selection io blocked command timeline phases stretch";
    render_stored_profile();
    CU_ASSERT(tables.count > 50);
    for (const struct report_table *table = tables.items; table < tables.items + tables.count;
         table++) {
        if (table->form == TABLE_UNMEASURED) {
            CU_ASSERT(is_one_of(table->path, not_in_version_1));
            continue;
        }
        size_t rows = table->rows.count;
        CU_ASSERT(rows > 0 ||
                  is_one_of(table->kind, "cycle stack_group stack_frame openmp_target") ||
                  text_starts_with(table->path, "other."));
        if (table->title) {
            CU_ASSERT_EQUAL(count_of_text(text, phrase_format("\n%s\n", table->title).text),
                            rows > 0 && !table->is_redundant && table_shown_rows(table)->count > 0);
        } else {
            CU_ASSERT(is_one_of(table->kind, in_prose) || is_one_of(table->kind, in_other_tables));
        }
        if (table->form == TABLE_VIEW) {
            CU_ASSERT_PTR_NOT_NULL(tables_find(&tables, table->path));
            continue;
        }
        CU_ASSERT_EQUAL(count_in_json(json, table->path), rows);
        CU_ASSERT_EQUAL(count_of_text(csv, phrase_format("\n%s,", table->kind).text), rows);
    }
    release();
}

static struct phrase headings_of(const struct table_row *row)
{
    struct phrase all = {""};
    for (size_t index = 0; index < row->count; index++)
        if (row->cells[index].heading)
            text_append(all.text, sizeof all.text, "%s|", row->cells[index].heading);
    return all;
}

static size_t count_fields(const struct table_row *row)
{
    size_t count = 0;
    for (size_t index = 0; index < row->count; index++)
        count += row->cells[index].field && !row->cells[index].object;
    return count;
}

TEST(rows_share_their_headings_and_have_no_field_twice)
{
    static struct table_row first, row;
    render_stored_profile();
    for (const struct report_table *table = tables.items; table < tables.items + tables.count;
         table++) {
        const struct row_list *shown = table_shown_rows(table);
        for (size_t index = 0; table->title && index < shown->count; index++) {
            table_read(table, shown, 0, WITHOUT_LABELS, &first);
            table_read(table, shown, index, WITH_LABELS, &row);
            CU_ASSERT(strcmp(headings_of(&row).text, headings_of(&first).text) == 0);
            CU_ASSERT(row.label_count < MOST_LABELS);
        }
        for (size_t index = 0; index < table->rows.count; index++) {
            table_read(table, &table->rows, index, WITHOUT_LABELS, &row);
            json_t *object = json_of_row(&row);
            CU_ASSERT_EQUAL(json_object_size(object), count_fields(&row));
            CU_ASSERT(row.count < MOST_CELLS);
            json_decref(object);
        }
    }
    release();
}

static void render_from_schema(enum row_kind kind)
{
    example_analyse(&analysis, &profile);
    tables = (struct report_tables){.analysis = &analysis};
    tables_add_from_schema(&tables, analysis.profile, kind);
    render();
}

TEST(a_schema_gives_a_table_in_each_format)
{
    example_init(&profile);
    render_from_schema(ROWS_MPI_CALLS);
    CU_ASSERT(says(text, "Mpi calls Name Where Calls Timed calls Time"));
    CU_ASSERT(says(text, "MPI_Recv halo.c:88 3 3 6.00 s 1.00 s 3.00 s"));
    CU_ASSERT(says(text, "MPI_Recv halo.c:88 0 2 2.00 s 5.00 s 1"));
    CU_ASSERT(says(json_text, "\"other\": { \"mpi_calls\": [ { \"name\": \"MPI_Recv\", "
                              "\"file\": \"/src/halo.c\", \"line\": 88,"));
    CU_ASSERT(says(json_text, "\"time_s\": 6.0, \"min_s\": 1.0, \"max_s\": 3.0, \"bytes_sent\""));
    CU_ASSERT(says(csv, "mpi_calls,\"MPI_Recv\",\"/src/halo.c:88\",\"/src/halo.c\",88,"
                        "\"exchange\",,,,3,6.000000000,"));
    CU_ASSERT(says(csv, ",0.000000000,2.000000000,5.000000000,"));
    release();
}

static void add_size(int64_t offset, int64_t least_bytes, int64_t messages)
{
    profile_add(&profile, ROWS_MPI_SIZES,
                &(struct mpi_size_row){.name = "MPI_Recv",
                                       .module = EXAMPLE_MODULE,
                                       .offset = offset,
                                       .least_bytes = least_bytes,
                                       .messages = messages});
}

TEST(a_key_with_no_role_keeps_rows_apart_and_the_costliest_come_first)
{
    example_init(&profile);
    add_size(AT_HALO, 8, 1);
    add_size(AT_HALO, 1024, 20);
    add_size(AT_HALO_AGAIN, 8, 2);
    render_from_schema(ROWS_MPI_SIZES);
    CU_ASSERT(says(text, "MPI_Recv halo.c:88 1.00 KiB 20 exchange MPI_Recv halo.c:88 8 B 3 "));
    CU_ASSERT_EQUAL(count_in_json(json, "other.mpi_sizes"), 2);
    CU_ASSERT(!says(json_text, "over_ranks"));
    release();
}
