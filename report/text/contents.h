/* The parts of a text report, by the names that --table takes. A table's name is its path in the
 * JSON view, and the start of a path, such as "mpi", stands for all the tables under it. */
#ifndef MPIPROF_REPORT_TEXT_CONTENTS_H
#define MPIPROF_REPORT_TEXT_CONTENTS_H

#include "report/analysis/analysis.h"
#include "report/render/page.h"
#include "report/tables/table.h"

#define ALL_PARTS "all"
#define PART_SUMMARY "summary"
#define PART_FINDINGS "findings"
#define PART_TIMELINE "timeline"

/* A whole job's parts start with the summary and the findings. */
enum { OPENING_PARTS = 2 };

/* It has either a table or a function. */
struct report_part {
    const char *name, *title;
    const struct report_table *table;
    void (*write)(struct page *page, const struct analysis *analysis);
    bool is_chosen;
};

/* The parts that have anything to show, in the report's order. */
struct contents {
    struct report_tables tables;
    struct report_part *parts;
    size_t count;
    bool chooses_all;
};

/* When out of memory, sets errno and returns false, and the contents need not be released. */
bool contents_build(struct contents *contents, const struct analysis *analysis);
void contents_release(struct contents *contents);

/* Whether the part has that name, or lies under it. */
bool part_is_under(const struct report_part *part, const char *name);

/* Marks the parts that `names` has between its commas. If one names nothing, returns false and
 * says why in `problem`, as a clause. */
enum { CONTENTS_PROBLEM_BYTES = 256 };
bool contents_choose(struct contents *contents, const char *names,
                     char problem[CONTENTS_PROBLEM_BYTES]);

/* A line for each part, with its name and title. */
void contents_list(struct page *page, const struct contents *contents);

#endif
