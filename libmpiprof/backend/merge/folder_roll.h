/* Finds out through the file system whether all ranks are profiled, where no store can tell.
 *
 * Each rank makes a file in a hidden folder. One of them counts the files, and renames the folder:
 * to a name that says so if it holds every rank's, and out of the way if at the end it does not.
 * Only one rename can succeed, so all ranks come to the same answer, also those that do not share
 * the folder. No message is sent, and no rank is waited for. */
#ifndef MPIPROF_BACKEND_MERGE_FOLDER_ROLL_H
#define MPIPROF_BACKEND_MERGE_FOLDER_ROLL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Call when MPI has started. No rank of this job can have signed more than `lead_ns` earlier, and
 * older files are another job's. UINT64_MAX if that is not known. */
void folder_roll_sign(int rank, int ranks, uint64_t lead_ns);

/* Call next if all ranks sign at about the same time. If they all do within a second, the folder is
 * gone before the program can disturb it, or be killed and leave it behind. */
void folder_roll_close_early(void);

/* Whether every rank has signed. If not, one rank for each folder says so. It leaves no file of
 * this rank's, and takes about a minute at the very most. */
bool folder_roll_is_complete(void);

/* After a yes from that: signs again, and says whether every rank has done so within about a
 * second. All ranks get the same answer, whenever they ask. */
bool folder_roll_all_are_here(void);

/* After a no from that: leaves these bytes in the folder, and waits for nobody. One rank, as a rule
 * the last, finds that all have done so, and gets FOLDER_HAS_ALL. */
enum folder_answer { FOLDER_FAILED, FOLDER_AWAITS_OTHERS, FOLDER_HAS_ALL };
enum folder_answer folder_roll_leave(const void *bytes, size_t count);

/* For that rank. `reader` gets each rank's bytes, as far as they can be read. */
typedef void folder_reader(const char *bytes, size_t count, void *context);
void folder_roll_read_all(folder_reader *reader, void *context);
void folder_roll_remove_all(void);

#endif
