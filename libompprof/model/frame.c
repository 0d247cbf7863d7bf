#include "libompprof/model/frame.h"

#include <errno.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

bool frames_init(struct recorder *self)
{
    self->root = calloc(FIRST_CAPACITY, sizeof *self->root);
    if (!self->root)
        return false;
    self->root->kind = FRAME_ROOT;
    self->top = self->root;
    self->last_frame = self->root + FIRST_CAPACITY - 1;
    return true;
}

COLD void frames_grow(struct recorder *self)
{
    size_t count = (size_t)(self->last_frame - self->root) + 1;
    int program_errno = errno;
    struct frame *frames = reallocarray(self->root, 2 * count, sizeof *frames);
    errno = program_errno;
    if (!frames) {
        self->top--;
        recorder_run_out_of_memory(self);
        return;
    }
    self->root = frames;
    self->top = frames + count - 1;
    self->last_frame = frames + 2 * count - 1;
}
