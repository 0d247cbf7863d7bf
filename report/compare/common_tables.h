/* What the tables of `diff` and of `scaling` have in common. */
#ifndef MPIPROF_REPORT_COMPARE_COMMON_TABLES_H
#define MPIPROF_REPORT_COMPARE_COMMON_TABLES_H

#include "report/compare/costs.h"
#include "report/render/page.h"

/* For scripts. */
void put_run(struct table_row *row, const struct run *run);

/* Its label for people, and its kind, name and place for scripts. */
void put_cost_key(struct table_row *row, const struct cost *cost);

/* `cost` is NULL in a run that lacks it; `like` is the same row's in another. */
void put_cost_amount(struct table_row *row, const char *field, const char *heading,
                     const struct cost *cost, const struct cost *like);

/* Rows that are each about a cost: the main sets' first, and then each other set's together. */
struct cost_rows {
    struct row_list rows;
    const struct cost *(*cost_of)(const void *item);
    bool (*is_dull)(const void *item); /* optional; such rows end a set, and people see none */
    const char *main_path, *other_path;
    const char *main_title, *order; /* "largest first" */
    size_t main_limit;
    const char *main_note; /* optional */
    const void *context;
    bool omits_startup; /* people get its states and functions only with all rows */
};

/* Adds the two lists for scripts, and for people one table of the main sets and one of each other.
 */
void tables_add_costs(struct report_tables *tables, const struct cost_rows *costs, bool all_rows);

/* Notes on what makes each run's figures differ in kind from the others'. */
void runs_write_remarks(struct page *page, const struct run *const *runs, size_t count);

/* These release the tables. False if the stream or memory failed, and errno says which. */
bool comparison_finish_text(struct page *page, struct report_tables *tables);
bool comparison_write_json(const char *format, struct report_tables *tables, FILE *stream);

#endif
