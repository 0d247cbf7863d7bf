#include "common/core/process/recovery.h"

#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/run_log.h"
#include "common/base/settings.h"
#include "common/base/shell_word.h"
#include "common/base/standard_error.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"
#include "common/core/output/notice.h"
#include "common/core/process/phase.h"
#include "common/core/process/snapshots.h"
#include "common/core/process/this_process.h"
#include "common/core/source.h"
#include "common/core/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    struct launch_record *launch;
    char folder[PATH_MAX];
    struct destination noticed;
    bool has_notice;
    atomic_bool advised;
    char quoted[SHELL_WORD_BYTES]; /* not on the stack, which may be a small one */
} recovery;

static struct path_end_record *add_path_end(void)
{
    return state_file_add_single(RECORD_PATH_END, sizeof(struct path_end_record));
}

void recovery_save_destination(void)
{
    text_copy(this_process.destination.launch, sizeof this_process.destination.launch,
              recovery.launch->job);
    destination_save(&this_process.destination, recovery.launch, add_path_end);
}

bool recovery_open(void)
{
    struct launch_record *launch = state_file_add_single(RECORD_LAUNCH, sizeof *launch);
    if (!launch)
        return false;
    launch->identity = process_identity_own();
    launch->supervisor = strtoll(setting_value(SETTING_SUPERVISOR), NULL, 10);
    launcher_name_job(launch->job, sizeof launch->job);
    recovery.launch = launch;
    recovery_save_destination();
    const char *path = state_file_path();
    text_copy(recovery.folder, max_u64(1, (size_t)(text_base_name(path) - path)), path);
    recovery.has_notice = false;
    snapshots_forget();
    return true;
}

static void withdraw_notice(void)
{
    if (recovery.has_notice)
        notice_withdraw(&recovery.noticed);
    recovery.has_notice = false;
}

void recovery_expect_report(bool knows_job)
{
    const struct destination *destination = &this_process.destination;
    standard_error_keep_if_rank();
    state_file_reveal();
    run_log_note_state(RUN_STARTED, state_file_path());
    recovery.launch->has_report = true;
    recovery.launch->spawned = destination->spawned;
    if (knows_job)
        snapshots_start();
    withdraw_notice();
    if (recovery.folder[0] && this_process.record->rank == 0 && launcher_is_first_process() &&
        !destination_is_log(destination)) {
        recovery.noticed = *destination;
        recovery.has_notice = true;
        notice_post(destination, recovery.folder, snapshots_are_taken());
    }
}

void recovery_skip_exit_handlers(void)
{
    int program_errno = errno;
    if (phase_now() == PHASE_AWAITS_MPI && this_process.record->pid == getpid()) {
        CALL_SOURCES(skip_exit, ());
        syscall(SYS_unlinkat, AT_FDCWD, state_file_path(), 0);
    }
    errno = program_errno;
}

static bool state_was_removed(void)
{
    return state_file_path()[0] && access(state_file_path(), F_OK) != 0 && errno == ENOENT;
}

static void advise_report(int rank, const char *did)
{
    const struct destination *destination = &this_process.destination;
    struct prefix prefix;
    destination_prefix(destination, 0, &prefix);
    if (rank != 0 && destination_varies(destination, SIZE_MAX))
        message_print("rank %d %s, so the job writes no report. To get one, run `mpiprof recover` "
                      "in its output folder.",
                      rank, did);
    else
        message_print("rank %d %s, so the job writes no report. To get one, run `mpiprof report "
                      "%s`.",
                      rank, did, shell_word(prefix.path, recovery.quoted));
}

static void advise_recovery(int rank, const char *did)
{
    if (state_was_removed())
        message_print(
            "rank %d %s, so the job writes no report, and its state file was removed from "
            "%s during the run. Set MPIPROF_STATE_DIR to a local folder that nothing clears.",
            rank, did, recovery.folder);
    else if (state_file_path()[0])
        message_print("rank %d %s, so the job writes no report. To get one, run `mpiprof recover "
                      "%s` on %s.",
                      rank, did, shell_word(recovery.folder, recovery.quoted),
                      this_process.record->host);
}

void recovery_advise(const char *did)
{
    if (!recovery.launch || atomic_exchange(&recovery.advised, true))
        return;
    struct surroundings saved;
    surroundings_hold(&saved);
    bool has_writer = snapshots_tell(NEWS_RANK_QUITS);
    if (!recovery.launch->supervisor)
        (has_writer ? advise_report : advise_recovery)((int)this_process.record->rank, did);
    surroundings_restore(&saved);
}

void recovery_close(bool reported)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    if (reported)
        run_log_note(RUN_ANSWERED);
    else if (recovery.has_notice && !recovery.launch->supervisor && !state_was_removed())
        message_print("the counts are kept: `mpiprof recover %s -o PREFIX` on %s reports them.",
                      shell_word(recovery.folder, recovery.quoted), this_process.record->host);
    withdraw_notice();
    surroundings_restore(&saved);
}
