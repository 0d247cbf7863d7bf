/* The folder of a job's snapshots, beside its coming report. Only the job's user can enter it. It
 * holds a snapshot for each host, and a file of requests to the hosts, one byte each. A batch job's
 * folder also has a link in the user's cache folder, by which its number finds it. */
#ifndef MPIPROF_CLI_SNAPSHOTS_FOLDER_H
#define MPIPROF_CLI_SNAPSHOTS_FOLDER_H

#include "common/core/output/destination.h"
#include "common/profile/state/selective.h"

#include <glob.h>

#define SNAPSHOT_FOLDER_ENDING ".snapshots"

/* The job's folder if it has one. Otherwise false, and where it would best be. */
bool snapshot_folder_find(const struct destination *destination, char folder[PATH_MAX]);

/* Makes it if need be; `is_new` says so. */
bool snapshot_folder_make(const struct destination *destination, char folder[PATH_MAX],
                          bool *is_new);

/* Whether it is a folder of this user's, which no one else can change. */
bool snapshot_folder_is_own(const char *folder);

/* False if the job has a link already, or none can be made. */
bool snapshot_folder_link(const char *folder);

/* Removes its requests and, if that leaves it empty, the folder and its link. */
void snapshot_folder_remove_if_empty(const char *folder);

/* With all that it holds. Returns how many snapshots that was. */
size_t snapshot_folder_remove(const char *folder);

/* Each list needs globfree(). */
glob_t snapshot_folder_files(const char *folder);
glob_t snapshot_folders_in(const char *parent);
/* The links, less those that lead nowhere, which are removed. */
glob_t snapshot_folders_of_batch_jobs(void);

/* Asks the hosts to pass a request on to their ranks, unless it is REQUEST_NONE, and then to write.
 * Returns how many requests there have been, or 0 with errno set. */
uint64_t snapshot_folder_post(const char *folder, enum control_request request);

/* Reads the requests after the first `*read_count`, and advances that. Returns how many it got. */
size_t snapshot_folder_read_requests(const char *folder, uint64_t *read_count, uint8_t *requests,
                                     size_t most);

#endif
