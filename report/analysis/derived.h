/* The figures that follow from counters: ratios of two, and rates. */
#ifndef MPIPROF_REPORT_ANALYSIS_DERIVED_H
#define MPIPROF_REPORT_ANALYSIS_DERIVED_H

#include "report/analysis/counters.h"

enum derived_unit { DERIVED_RATIO, DERIVED_SHARE, DERIVED_RATE };

enum { DERIVATION_COUNT = 9, MOST_FORMULAS = 4 };

struct derivation {
    const char *field;
    const char *heading;
    enum derived_unit unit;
    /* A counter over another or, with none, over the elapsed seconds. The first that fits serves.
     */
    const char *formulas[MOST_FORMULAS][2];
};

extern const struct derivation derivations[DERIVATION_COUNT];

struct derived {
    bool is_known;
    bool is_scaled;
    double value;
};

struct derived derive(const struct derivation *derivation, const struct counter_analysis *counters,
                      const struct counted_scope *scope);

#endif
