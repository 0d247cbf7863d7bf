/* One cause of lost time. */
#ifndef MPIPROF_REPORT_FINDINGS_FINDING_H
#define MPIPROF_REPORT_FINDINGS_FINDING_H

#include "common/base/text.h"
#include "report/base/place.h"

#include <string.h>

/* The other activities are named as their states are. */
#define ACTIVITY_COMPUTE "compute"

/* What a finding says, in printable ASCII. All but the title are whole sentences, and may be empty.
 */
enum finding_part {
    PART_TITLE,  /* the cause, with no full stop: "Rank 0 writes while the others wait" */
    PART_LEAD,   /* the title, when it holds, and the gain; no rule writes it */
    PART_WHERE,  /* the code or the host that is the cause, and what happens there */
    PART_COST,   /* who loses how much, and whether that is each one's time or a sum */
    PART_ADVICE, /* the one fix that the gain is of, as an order: "Write larger blocks." */
    PART_NOTE,   /* why the evidence is thin */
    PART_COUNT
};

enum { PART_BYTES = 512 };

struct finding {
    const char *kind;
    int64_t from_ns, to_ns;     /* unknown unless the flaw holds for only a part of the run */
    const char *severity;       /* "high", "medium", "low", or "note" if the cost is unknown */
    wide_int cost_ns;           /* thread time lost, which no other finding has */
    wide_int gain_ns;           /* the predicted fall in wall time, from the advised fix alone */
    bool gain_is_limit;         /* "up to", where the fix may remove only a part of the loss */
    wide_int whole_ns;          /* that the gain is a part of: the run, or the whole command */
    bool is_so_far;             /* the job has not finished, and that is of the part that ran */
    bool may_be_cores_speed;    /* equal work on unequal cores would look the same */
    struct source_place place;  /* the user's own line, as the cause's is */
    const char *entry;          /* the library function that it called, or NULL */
    struct source_place caller; /* of the thin wrapper that lost the time; otherwise unknown */
    int64_t cause_rank;
    int64_t cause_thread;
    struct source_place cause_place;
    const char *cause_entry;
    struct source_place cause_caller;
    const char *cause_host;     /* the function that the cause was inlined into, or NULL */
    const char *cause_activity; /* what was late; NULL where nothing was */
    char parts[PART_COUNT][PART_BYTES];
    enum finding_part open_part;        /* that is being written */
    char text[PART_COUNT * PART_BYTES]; /* the parts from the lead on, as one paragraph */
};

/* The costliest first. */
struct findings {
    struct finding *items;
    size_t count;
    const char *withheld;    /* why some or all were not looked for, as a sentence; or NULL */
    const char *unexplained; /* a sentence on much lost time that none of them has; or NULL */
};

/* A finding costs at least this much of all thread time, and of any run. */
enum { LEAST_FINDING_PERCENT = 3, LEAST_FINDING_NS = 5 * 1000 * 1000 };

#define DELAY_KINDS "late_sender late_receiver collective_imbalance rank_imbalance"
#define LACK_OF_CORES_KINDS "shared_cores oversubscription busy_host"

/* Single spaces divide the kinds. */
static inline bool finding_is(const struct finding *finding, const char *kinds)
{
    return text_has_word(kinds, finding->kind, strlen(finding->kind));
}

#endif
