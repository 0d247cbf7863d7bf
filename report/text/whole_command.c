/* Accounts for the time that the user waited, of which the rest of the report has only the run. */
#include "common/base/text.h"
#include "report/findings/findings.h"
#include "report/text/sections.h"

#include <string.h>

enum { LEAST_PERCENT = 1, LONG_STARTUP_PERCENT = 10, LONG_STARTUP_NS = NS_PER_S / 2 };

static bool is_first_finding(const struct analysis *analysis)
{
    return analysis->findings->count &&
           strcmp(analysis->findings->items->kind, "slow_startup") == 0;
}

static void write_hottest(struct page *page, const struct whole_command *command)
{
    const struct stage_time *stage = &command->stages[STAGE_BEFORE_INIT];
    const struct startup_function *hot = whole_command_hottest(command, STAGE_BEFORE_INIT);
    if (hot && stage->time_ns >= LONG_STARTUP_NS && hot->own_ns >= stage->time_ns / 10 &&
        stage->time_ns >= command->total_ns / 100 * LONG_STARTUP_PERCENT)
        page_paragraph(page, "", "Before MPI_Init, rank %s spends %s in %s.",
                       phrase_number(stage->rank).text, phrase_time(hot->own_ns).text,
                       phrase_startup_function(hot).text);
}

void text_whole_command(struct page *page, const struct analysis *analysis)
{
    const struct whole_command *command = &analysis->command;
    wide_int least_ns = command->total_ns / 100 * LEAST_PERCENT;
    if (command->total_ns <= 0 || command->total_ns - command->stages[STAGE_RUN].time_ns < least_ns)
        return;
    char list[512] = "";
    size_t listed = 0;
    for (const struct stage_time *stage = command->stages; stage < command->stages + STAGE_COUNT;
         stage++)
        if (stage->time_ns >= least_ns || stage == &command->stages[STAGE_RUN])
            text_append(list, sizeof list, "%s%s %s", listed++ ? ", " : "", stage->label,
                        phrase_time(stage->time_ns).text);
    if (listed == 1)
        return;
    page_paragraph(page, "", "%s %s: %s.", command->has_end ? "Whole command" : "Command so far",
                   phrase_time(command->total_ns).text, list);
    if (!is_first_finding(analysis))
        write_hottest(page, command);
}
