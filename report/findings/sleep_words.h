/* What to say of each reason for sleep. */
#ifndef MPIPROF_REPORT_FINDINGS_SLEEP_WORDS_H
#define MPIPROF_REPORT_FINDINGS_SLEEP_WORDS_H

#include "report/analysis/samples/sleeps.h"

struct sleep_words {
    const char *reason, *deed, *advice;
    const char *late_deed; /* to go before "while others wait" */
};

/* The site may be NULL. */
const struct sleep_words *sleep_words_for(const struct blocked_site *site);

#endif
