/* What changed from one run to another and why, in a few sentences. */
#ifndef MPIPROF_REPORT_COMPARE_DIFF_SUMMARY_H
#define MPIPROF_REPORT_COMPARE_DIFF_SUMMARY_H

#include "report/compare/diff.h"

/* Each is a paragraph, and any but the first may be empty. */
struct diff_summary {
    char time[512];
    char why[1024];
    char efficiency[512];
};

struct diff_summary diff_summarize(const struct diff *diff);

/* The factors that people see, the parallel efficiency first. */
enum { SHOWN_FACTORS = 5 };
extern const struct shown_factor {
    enum efficiency_factor factor;
    const char *label, *in_sentence;
} shown_factors[SHOWN_FACTORS];

#endif
