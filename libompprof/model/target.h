/* Offloading, as the host sees it: target constructs, device memory routines, and the kernels,
 * copies and allocations that they make.
 *
 * A thread is muted inside one. A device may run its kernels on the host's threads, whose
 * constructs would then count the same time again. */
#ifndef MPIPROF_OMPPROF_MODEL_TARGET_H
#define MPIPROF_OMPPROF_MODEL_TARGET_H

#include "libompprof/model/frame.h"

enum target_kind {
    TARGET_NONE,
    TARGET_REGION,
    TARGET_ENTER_DATA,
    TARGET_EXIT_DATA,
    TARGET_UPDATE,
    /* Operations outside any construct. */
    TARGET_COPY,
    TARGET_ALLOC,
    TARGET_FREE,
    TARGET_MEMSET,
    TARGET_KIND_END
};

enum target_operation {
    OPERATION_KERNEL,
    OPERATION_COPY_TO_DEVICE,
    OPERATION_COPY_FROM_DEVICE,
    OPERATION_COPY_BETWEEN_DEVICES,
    OPERATION_ALLOC,
    OPERATION_FREE,
    OPERATION_MEMSET,
};

/* For the named region that the thread is in. Never NULL. */
struct target_record *target_at(struct recorder *self, enum target_kind kind, const void *address);

static inline bool target_is_open(const struct recorder *self)
{
    return self->top->kind == FRAME_TARGET;
}

/* A helper's time inside is not the program's wait, so its ledger stays idle. */
void target_begin(struct recorder *self, enum target_kind kind, struct target_record *record,
                  uint64_t now_ticks);
void target_end(struct recorder *self, uint64_t now_ticks);

/* The row that an operation outside any construct gets. */
enum target_kind target_kind_of(enum target_operation operation);

/* Inside a target. One that target_kind_of() chose ends with its operation. */
void target_begin_operation(struct recorder *self, enum target_operation operation, uint64_t bytes,
                            uint64_t now_ticks);
void target_end_operation(struct recorder *self, enum target_operation operation,
                          uint64_t now_ticks);

/* In place of those two, for an operation whose end the runtime does not show. */
void target_note_operation(struct recorder *self, enum target_operation operation, uint64_t bytes,
                           uint64_t now_ticks);

/* Under recorders_pause(). */
void targets_begin_run(struct recorder *other, uint64_t now_ticks);
void targets_reset(struct recorder *other, uint64_t now_ticks);

#endif
