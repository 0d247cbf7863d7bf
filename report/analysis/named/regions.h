/* Named regions, summed by name. Each includes the regions within it, and counts a recursion once.
 */
#ifndef MPIPROF_REPORT_ANALYSIS_NAMED_REGIONS_H
#define MPIPROF_REPORT_ANALYSIS_NAMED_REGIONS_H

#include "common/sources/mpi/rows.h"
#include "common/sources/openmp/rows.h"
#include "report/analysis/efficiency.h"
#include "report/analysis/named/tree.h"
#include "report/analysis/samples/code.h"

enum region_part_kind { PART_MPI_SITE, PART_CONSTRUCT, PART_FUNCTION, PART_KIND_COUNT };

/* What a region spent at one MPI site, at one construct or in one sampled function. */
struct region_part {
    struct named_summary *region;
    const char *name;          /* of the MPI function, or of the construct's kind */
    struct source_place place; /* of those */
    const struct code_function *function;

    enum region_part_kind kind;
    wide_int time_ns;
    union {
        struct mpi_call_row call;
        struct construct_row construct;
        struct sample_row samples;
    } sum;
};

/* The longest first. */
struct region_parts {
    struct region_part **items;
    size_t count;
};

struct named_summary {
    const char *name;
    struct region_times times;
    struct spread over_ranks; /* of time_ns, among the ranks that began it */
    /* The threads that took part, and the workers that its serial code left idle. */
    struct thread_summary *threads;
    size_t thread_count;
    struct time_split split;
    struct efficiency efficiency;
    bool efficiency_estimated; /* the slowest rank may be among the folded ones */
    struct region_parts parts[PART_KIND_COUNT];
};

struct named_regions {
    struct region_tree tree;
    struct named_summary **items; /* the longest first */
    size_t count;
};

struct named_regions named_regions_analyse(const struct profile *profile, const struct code *code,
                                           struct arena *arena);

#endif
