#include "report/findings/wording.h"

#include "report/base/phrases.h"

struct finding finding_without_gain(const char *kind, const char *severity)
{
    struct finding finding = {kind, UNKNOWN, UNKNOWN, severity, .open_part = PART_WHERE};
    finding.cost_ns = finding.gain_ns = finding.whole_ns = UNKNOWN;
    finding.cause_rank = finding.cause_thread = UNKNOWN;
    finding.place = finding.caller = finding.cause_place = finding.cause_caller = UNKNOWN_PLACE;
    return finding;
}

char *finding_open(struct finding *finding, enum finding_part part)
{
    finding->open_part = part;
    if (finding->parts[part][0])
        SAY(finding, " ");
    return finding->parts[part];
}

void finding_finish(struct finding *finding, const char *when)
{
    char title[PART_BYTES];
    text_copy(title, sizeof title, finding->parts[PART_TITLE]);
    SAY_IN(finding, PART_LEAD, "%s%s.", title, when);
    if (finding->gain_ns != UNKNOWN)
        SAY(finding, " Fixing this %s %s of %s%s%s.",
            finding->gain_is_limit ? "could save up to" : "would save about",
            phrase_time(finding->gain_ns).text, finding->is_so_far ? "the " : "",
            phrase_time(finding->whole_ns).text, finding->is_so_far ? " that ran" : "");
    for (int part = PART_LEAD; part < PART_COUNT; part++)
        if (finding->parts[part][0])
            text_append(finding->text, sizeof finding->text, "%s%s", part > PART_LEAD ? " " : "",
                        finding->parts[part]);
}
