/* The visits that are open on a thread, outermost first. They may end in any order: those within
 * the one that ends go on, under what is then around them. So each name gets its own time, however
 * the visits overlap. All of this is for the owner thread, and keeps errno. */
#ifndef MPIPROF_SOURCES_REGIONS_NESTING_H
#define MPIPROF_SOURCES_REGIONS_NESTING_H

#include "common/sources/regions/region.h"

/* With no name, the visit only waits for its end. False if there is no room for it. */
bool nesting_begin(struct thread *thread, const struct tidy_name *name, uint64_t key);

/* The innermost visit of a label's key, or NULL. */
struct named_visit *nesting_find(const struct thread *thread, uint64_t key);

/* Ends this visit, and any within it that are marked as ended. Visits may move. */
void nesting_end(struct thread *thread, struct named_visit *visit);

/* Ends the visits that other threads have ended, as of when they did. */
void nesting_take_foreign_ends(struct thread *thread);

#endif
