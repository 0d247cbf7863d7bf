/* The figures that the page adds up when the reader selects ranks, a thread, a region or a stretch.
 *
 * A breakdown is a table whose figures are kept apart by where they come from. Its items are the
 * rows, and an entry holds one item's figures for one rank and thread, and perhaps one region or
 * bin. All that needs the analysis is decided here, so script/breakdowns.js only has to sum. */
#ifndef MPIPROF_REPORT_HTML_BREAKDOWNS_BREAKDOWN_H
#define MPIPROF_REPORT_HTML_BREAKDOWNS_BREAKDOWN_H

#include "report/html/scope.h"
#include "report/tables/table.h"

enum { MOST_FIGURES = 6 };

/* How time is divided. */
enum breakdown_axis {
    AXIS_PAGE, /* not at all, and nor by rank or thread: it is all that the page is of */
    AXIS_RUN,  /* by named region */
    AXIS_BIN,  /* into coarse bins */
    AXIS_STEP, /* at the edges that a stretch can have */
};

/* A table's rows use only some of the keys. */
struct breakdown_item {
    const char *name;
    struct source_place place;
    const struct code_function *function;
    const struct code_line *line, *caller;
    struct breakdown_item *parent; /* in a tree; it takes the figures if this one is left out */

    bool estimated, is_lower_bound;
    bool is_kept;
    wide_int largest; /* of the costs of its entries, and of those under it */
    size_t size; /* how many figures above 0 its entries have; the others take hardly any room */
    size_t position;
};

/* What a row of the profile is of. */
struct origin {
    int64_t rank, thread;
    int64_t region;   /* the innermost */
    int64_t start_ns; /* of its bin */
};
#define IN_REGION(row) ((struct origin){(row)->rank, (row)->thread, (row)->named_region, UNKNOWN})
#define IN_BIN(row) ((struct origin){(row)->rank, (row)->thread, UNKNOWN, (row)->start_ns})
#define OF_THREAD(rank, thread) ((struct origin){rank, thread, UNKNOWN, UNKNOWN})

struct breakdown;

struct breakdown_form {
    const char *path, *title; /* of the table that it stands in for */
    enum breakdown_axis axis;
    void (*gather)(struct breakdown *breakdown);
    /* From ITEM_ROWS(). Each cell of a time, a count or bytes is the next of an entry's figures.
     * The first of those is the cost. */
    struct row_list (*rows)(struct breakdown_item *const *items, size_t count);
    size_t figure_count;
    bool lacks_threads;
    bool has_regions;
    bool is_sampled; /* so a stretch has no more of it than of useful work */
    bool is_whole;   /* no item may be left out */
};

/* Defines function_rows(), for a ROW_FUNCTION. */
#define ITEM_ROWS(function)                                                                        \
    static struct row_list function##_rows(struct breakdown_item *const *items, size_t count)      \
    {                                                                                              \
        return POINTERS(items, count, function);                                                   \
    }

struct breakdown {
    const struct breakdown_form *form;
    const struct analysis *page;   /* what the page was asked to show */
    const struct analysis *run;    /* of the whole job and run */
    const struct profile *profile; /* the run's, with its regions and bins */
    const struct scope *scope;     /* NULL if the page has no timeline */
    struct catalogue items, entries, regions;
    struct arena *arena;
};

/* Each list ends with a form that has no path. */
extern const struct breakdown_form state_forms[], code_forms[], site_forms[];

/* The item for what is left out, here or in the profile's bins. NULL when out of memory. */
struct breakdown_item *breakdown_rest(struct breakdown *breakdown);

/* NULL when out of memory. The functions below accept that. */
struct breakdown_item *breakdown_item(struct breakdown *breakdown, struct breakdown_item keys);

/* The figures count in all, and under each name around the origin's region. */
void breakdown_add(struct breakdown *breakdown, struct breakdown_item *item, struct origin origin,
                   const wide_int figures[MOST_FIGURES]);

/* The same under one name alone or, with NULL, only in all. */
void breakdown_add_under(struct breakdown *breakdown, struct breakdown_item *item,
                         struct origin origin, const struct named_summary *region,
                         const wide_int figures[MOST_FIGURES]);

#define FIGURES(...) ((const wide_int[MOST_FIGURES]){__VA_ARGS__})

/* Fills a breakdown that has its form, analyses and arena. It must then be packed. */
void breakdown_gather(struct breakdown *breakdown);

/* About how many numbers it takes. */
size_t breakdown_size(const struct breakdown *breakdown);

/* Sums the least items as "(rest)", to stay near `room` numbers. NULL when out of memory. */
json_t *breakdown_pack(struct breakdown *breakdown, size_t room);

#endif
