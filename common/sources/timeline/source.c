/* The hooks of the timeline. */
#include "common/core/source.h"
#include "common/base/settings.h"
#include "common/core/control/control.h"
#include "common/sources/timeline/recorder.h"
#include "common/sources/timeline/rows.h"

static void open_timeline(void)
{
    bool is_on = setting_is(SETTING_TIMELINE, "on");
    source_note(TIMELINE_SOURCE, is_on ? SOURCE_MEASURED : SOURCE_OFF, NULL);
    recorder_open(is_on);
}

/* A dump while the profile is stopped is followed by no start of the clock. */
static void end_dump(void)
{
    if (!profiling_is_stopped)
        recorder_before_resume();
}

const struct source timeline_source = {
    .open = open_timeline,
    .begin_run = recorder_restart,
    .end_run = recorder_close,
    .start = recorder_before_resume,
    .reset = recorder_restart,
    .after_dump = end_dump,
    .thread_attach = recorder_attach_thread,
    .fork_child = recorder_forget,
};
