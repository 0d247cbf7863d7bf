/* Things that wait to be used again, of which the lowest-numbered comes first, so that the numbers
 * in a report do not depend on the order in which threads ended. It takes no lock. */
#ifndef MPIPROF_CORE_FREE_LIST_H
#define MPIPROF_CORE_FREE_LIST_H

#include <stdint.h>

/* A part of the thing. A list is a pointer to its first, or NULL. */
struct free_link {
    struct free_link *left, *right;
    uint32_t number;
    void *thing;
};

/* Both take logarithmic time on average. */
void free_list_add(struct free_link **list, struct free_link *link, uint32_t number, void *thing);

/* Returns the thing, or NULL if there is none. */
void *free_list_take(struct free_link **list);

#endif
