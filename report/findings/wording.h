/* How a rule writes the parts of a finding. */
#ifndef MPIPROF_REPORT_FINDINGS_WORDING_H
#define MPIPROF_REPORT_FINDINGS_WORDING_H

#include "common/base/text.h"
#include "report/findings/finding.h"

/* Goes on with the open part. */
#define SAY(finding, ...)                                                                          \
    text_append((finding)->parts[(finding)->open_part], PART_BYTES, __VA_ARGS__)

/* These open a part, and start a sentence there. With no title, a finding has that of its kind. */
#define SAY_TITLE(finding, ...) SAY_IN(finding, PART_TITLE, __VA_ARGS__)
#define SAY_WHERE(finding, ...) SAY_IN(finding, PART_WHERE, __VA_ARGS__)
#define SAY_COST(finding, ...) SAY_IN(finding, PART_COST, __VA_ARGS__)
#define SAY_TRY(finding, ...) SAY_IN(finding, PART_ADVICE, __VA_ARGS__)
#define SAY_NOTE(finding, ...) SAY_IN(finding, PART_NOTE, __VA_ARGS__)
#define SAY_IN(finding, part, ...) text_append(finding_open(finding, part), PART_BYTES, __VA_ARGS__)

/* Returns the part's text, with a space after any that it has. */
char *finding_open(struct finding *finding, enum finding_part part);

/* For a flaw that no charge stands for. Nothing is known of it yet. */
struct finding finding_without_gain(const char *kind, const char *severity);

/* Writes the lead and the whole text. `when` is ", from 1.2 s to 3.4 s", or empty. */
void finding_finish(struct finding *finding, const char *when);

#endif
