/* The largest losses of thread time, each told in a sentence or two of measured facts. */
#ifndef MPIPROF_REPORT_TEXT_COSTS_H
#define MPIPROF_REPORT_TEXT_COSTS_H

#include "report/text/page.h"

enum { LISTED_COSTS = 3 };

struct cost {
    int64_t time_ns;
    const void *subject;
    /* Writes a paragraph that starts with `lead`. */
    void (*tell)(struct page *page, const char *lead, const void *subject,
                 const struct analysis *analysis);
};

/* The largest that were offered, largest first. */
struct costs {
    struct cost items[LISTED_COSTS];
    size_t count;
};

void costs_offer(struct costs *costs, struct cost cost);

/* "1.20 s (15.0%)" */
struct phrase cost_phrase(int64_t time_ns, bool estimated, const struct analysis *analysis);

void costs_offer_mpi(struct costs *costs, const struct analysis *analysis);
void costs_offer_openmp(struct costs *costs, const struct analysis *analysis);

void costs_write(struct page *page, const struct analysis *analysis);

#endif
