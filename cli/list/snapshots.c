#include "cli/list/snapshots.h"

#include "cli/list/profile_file.h"
#include "cli/snapshots/folder.h"
#include "cli/states/recovered.h"
#include "cli/states/snapshot_states.h"
#include "common/profile/checks/invariants.h"
#include "common/profile/folding/fold.h"

/* For a busy file system, and clocks that differ. */
enum { LATEST_SNAPSHOT_S = 60 };

static bool expects_another(const char *path)
{
    struct snapshot_header header;
    return !snapshot_read_header(path, &header) && !header.is_last &&
           time(NULL) - (int64_t)header.gap_s - LATEST_SNAPSHOT_S <= header.written_unix_s;
}

/* A few bytes can stand for a gigabyte of zeros. A real state is some 25 times its packed size. */
static bool unpacks_too_far(const struct state_scan *scan)
{
    enum { MOST_GROWTH = 128 };
    uint64_t excess_bytes = 0;
    for (size_t index = 0; index < scan->state_count; index++) {
        const struct packed_state *packed = scan->states[index].packed;
        excess_bytes += excess_u64(packed->state_bytes, MOST_GROWTH * packed->packed_bytes);
    }
    return excess_bytes > MOST_ANALYSED_BYTES;
}

static void add_job(struct listing *listing, struct listed_job listed, const struct found_job *job)
{
    struct recovered recovered;
    char fault[256];
    bool is_read = recovered_read(&recovered, job);
    profile_cap_names(&recovered.profile);
    if (recovered.profile.out_of_memory) {
        listing_refuse(listing, listed.file, FILE_UNREADABLE, "it does not fit in memory");
    } else if (!is_read || !profile_check(&recovered.profile, fault, sizeof fault)) {
        listing_refuse(listing, listed.file, FILE_DAMAGED, "it holds damaged snapshots");
    } else {
        struct prefix prefix;
        struct job_row *row = recovered.profile.sets[ROWS_JOB].rows;
        destination_prefix(&recovered.destination, 0, &prefix);
        row->launch = prefix.launch[0] ? prefix.launch : NULL;
        row->batch_job = prefix.batch_job[0] ? prefix.batch_job : NULL;
        listing_add_profile(listing, listed, &recovered.profile);
    }
    profile_release(&recovered.profile);
}

void snapshots_list(struct listing *listing, struct listed_file folder, int descriptor)
{
    /* Its owner could put a link in the place of its own path. */
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    glob_t files = snapshot_folder_files(path);
    struct state_scan scan = {.is_quiet = true};
    struct listed_job listed = {folder, .version = UNKNOWN};
    for (size_t index = 0; index < files.gl_pathc; index++) {
        scan_add_snapshot(&scan, files.gl_pathv[index], path, 0);
        listed.may_be_running |= expects_another(files.gl_pathv[index]);
    }
    if (unpacks_too_far(&scan))
        scan.refused++;
    else
        jobs_group(&scan);
    for (size_t index = 0; index < scan.job_count; index++)
        add_job(listing, listed, &scan.jobs[index]);
    if (scan.refused > 0)
        listing_refuse(listing, folder, FILE_DAMAGED,
                       "it holds a snapshot that is damaged, or of another version of mpiprof");
    else if (scan.job_count == 0)
        listing_refuse(listing, folder, FILE_DRAFT, "it holds no snapshot of a job yet");
    scan_release(&scan);
    globfree(&files);
}
