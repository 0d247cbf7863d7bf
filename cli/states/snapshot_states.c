#include "cli/states/snapshot_states.h"

#include "cli/snapshots/asking.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool scan_add_snapshot(struct state_scan *scan, const char *path, const char *folder,
                       uint64_t request_count)
{
    struct host_snapshot *snapshot;
    const char *problem = snapshot_read(path, &snapshot);
    /* Its host may have just removed it, at the end of the job. */
    if (problem && errno == ENOENT)
        return false;
    if (problem || !scan_keep(scan, snapshot)) {
        scan_refuse(scan, path, problem ? problem : strerror(ENOMEM));
        return true;
    }
    const struct snapshot_header *header = &snapshot->header;
    enum process_status if_it_ran = !request_count ? PROCESS_STATUS_UNKNOWN
                                    : header->requests_read >= request_count && !header->is_last
                                        ? PROCESS_STATUS_RUNNING
                                        : PROCESS_STATUS_ENDED;
    const struct packed_state *packed = (const void *)snapshot->words;
    for (size_t index = 0; index < header->state_count;
         index++, packed = packed_state_after(packed)) {
        struct state_image image;
        if ((problem = packed_state_open(packed, STATE_HEADER_BYTES, &image)) != NULL) {
            scan_refuse(scan, path, problem);
            continue;
        }
        struct found_state state = state_describe(path, &image);
        state_image_release(&image);
        state.packed = packed;
        state.snapshot_folder = folder;
        state.status = packed->was_running ? if_it_ran : PROCESS_STATUS_ENDED;
        state.snapshot_gap_s = packed->was_running ? (int64_t)max_u64(header->gap_s, 1) : 0;
        scan_add_state(scan, &state);
    }
    return header->state_count > 0;
}

void scan_add_snapshots(struct state_scan *scan, const char *folder, int64_t ranks)
{
    for (size_t index = 0; index < scan->folder_count; index++)
        if (strcmp(scan->snapshot_folders[index], folder) == 0)
            return;
    if (!snapshot_folder_is_own(folder)) {
        scan_refuse(scan, folder, "it is not a folder that only you can write to");
        return;
    }
    char *kept = strdup(folder);
    char **folders = scan_keep(scan, kept)
                         ? reallocarray(scan->snapshot_folders, scan->folder_count + 1, sizeof kept)
                         : NULL;
    if (!folders) {
        scan_refuse(scan, folder, strerror(ENOMEM));
        return;
    }
    scan->snapshot_folders = folders;
    folders[scan->folder_count++] = kept;

    uint64_t request_count = hosts_ask(folder, ranks, REQUEST_NONE).request_count;
    glob_t files = snapshot_folder_files(folder);
    bool holds_any = false;
    for (size_t index = 0; index < files.gl_pathc; index++)
        holds_any |= scan_add_snapshot(scan, files.gl_pathv[index], kept, request_count);
    globfree(&files);
    if (!holds_any && request_count && snapshot_folder_remove(folder))
        scan_refuse(scan, folder,
                    "its job was killed before its hosts wrote their first snapshots");
}
