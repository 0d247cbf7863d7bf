/* The slots of a process's file, within its share of the job's limit. The file is written and never
 * mapped, so a full disk, a quota or a server that has lost it costs only events.
 *
 * Where the report goes is settled only at the end. Until then the file has a name of its own, in
 * a folder beside the prefix. One thread at a time, inside surroundings_hold(). */
#ifndef MPIPROF_SOURCES_TRACE_SLOTS_H
#define MPIPROF_SOURCES_TRACE_SLOTS_H

#include "common/sources/trace/rows.h"

enum { TRACE_BATCH_BLOCKS = 16 };

void trace_slots_open(struct trace_record *record);
void trace_slots_share_limit(int ranks);
void trace_slots_reset(void);

/* Returns the error of any write that failed late, as on NFS, or 0. Async-signal-safe. */
int trace_slots_close(void);

void trace_slots_lose_all(int error_number);

/* These two are for after the close. The first counts the slots as lost if the file has been
 * removed or cut. The second makes it if there is none, and sets errno on a failure. */
void trace_slots_check_file(void);
bool trace_slots_make_file(void);

/* How many blocks the share has room for after the slots. */
uint64_t trace_slots_tail_blocks(void);

/* Writes or drops each block, and frees it. Async-signal-safe. */
void trace_slots_write(struct trace_block *const *blocks, size_t count);

#endif
