/* Finds the code in which some threads spent more time than others, from the samples. */
#ifndef MPIPROF_REPORT_FINDINGS_LATE_CODE_H
#define MPIPROF_REPORT_FINDINGS_LATE_CODE_H

#include "report/findings/late_ranks.h"

/* How much a sample counts: 1 on the late threads, and negative on those that they are compared
 * with. */
typedef double sample_weight(const struct sample_row *row, const void *context);

struct late_code {
    const struct code_line *line; /* the function's, with the most excess; NULL if there is none */
    const struct code_function *entry; /* that the line calls, if it has most of the excess */
    const struct code_function *inner; /* under that entry, if it has most of that again */
    double function_ns; /* the excess in that function, or in that call of the entry */
    double others_ns;   /* the time in it of those compared with */
    double sampled_ns;  /* the excess in all useful work */
    double gross_ns;    /* the same, without the functions in which they spend less */
    double samples;     /* of the late threads, in that function or call; 0 if unknown */
    const struct code_function *host; /* that the line's function was inlined into, or NULL */
    const struct code_line *second;   /* of another function with much excess, or NULL */
};

/* Time in a library is put with the user's line that called it. Where the others run the same
 * function, a caller that only the late threads come by is named in its place. */
struct late_code late_code_find(const struct diagnosis *diagnosis, sample_weight *weight,
                                const void *context);

/* Of a late rank: beside the waiters, or else all of its work. */
struct late_code late_code_of_culprit(const struct diagnosis *diagnosis,
                                      const struct lateness *lateness, bool beside_waiters);

/* Whether so few samples name it that chance may have. */
bool is_named_by_chance(const struct late_code *code);

/* Says "solve (flux.c:52)" or "KSPSolve, called from main (ksp.c:18)", and makes it the cause.
 * Notes it if few samples show that. */
void say_late_code(const struct late_code *code, struct finding *finding);

/* Ends a sentence on a delay in useful time that the samples do not explain. Sets the activity.
 * `late` may be NULL. */
void say_why_unsampled(const struct diagnosis *diagnosis, const struct thread_summary *late,
                       double delay_ns, struct finding *finding);

/* For code too short to explain a delay: adds a sentence on it unless it is negligible. It is
 * the cause if other jobs took the CPU meanwhile. */
void say_code_on_cpu(const struct late_code *code, double delay_ns, struct finding *finding);

#endif
