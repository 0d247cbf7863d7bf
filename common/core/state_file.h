/* The memory that holds this process's records: a mapped file, which outlives a crash. Where the
 * file cannot be made or grown, plain memory takes its place, with one warning. */
#ifndef MPIPROF_CORE_STATE_FILE_H
#define MPIPROF_CORE_STATE_FILE_H

#include "common/profile/profile.h"
#include "common/profile/records.h"

/* Creates the file in a folder; "" names the user's default one. */
void state_file_open(const char *folder) CORE_SYMBOL(state_file_open);

/* Call at once after that, in a process that may never have a report. The file then has no name,
 * and so goes with the process, until state_file_reveal(). Not every file system allows it. */
void state_file_hide(void) CORE_SYMBOL(state_file_hide);

/* Call inside surroundings_hold(). */
void state_file_reveal(void) CORE_SYMBOL(state_file_reveal);

/* Adds a zeroed record to *block, or to a new block that it puts there. The caller guards *block.
 * Records never move. NULL when out of memory. Keeps errno. */
void *state_file_add_record(struct block **block, enum record_kind kind, size_t record_bytes,
                            uint32_t thread) CORE_SYMBOL(state_file_add_record);

/* The same for a record of the whole process, in a block of its own. */
static inline void *state_file_add_single(enum record_kind kind, size_t record_bytes)
{
    return state_file_add_record(&(struct block *){NULL}, kind, record_bytes, 0);
}

/* Adds the rows of the records so far. */
bool state_file_read(struct profile *profile) CORE_SYMBOL(state_file_read);

/* Calls a function for each record of a kind so far. It allocates nothing. */
void state_file_visit(enum record_kind kind, void (*visit)(void *record))
    CORE_SYMBOL(state_file_visit);

/* The same for each block. It takes no lock either, and is async-signal-safe. */
void state_file_visit_blocks(void (*visit)(struct block *block, void *argument), void *argument);

/* The blocks so far as a file would hold them, to be freed. NULL when out of memory. */
void *state_file_copy(size_t *bytes);

/* The file's path; "" if there is none. */
const char *state_file_path(void) CORE_SYMBOL(state_file_path);

/* Deletes the file. The records stay usable. */
void state_file_remove(void) CORE_SYMBOL(state_file_remove);

/* In the child of a fork: turns the records into a private copy, and stops adding blocks. */
void state_file_detach(void) CORE_SYMBOL(state_file_detach);

/* After that, makes ready to be opened again, with no records. The old ones stay mapped. */
void state_file_forget(void);

#endif
