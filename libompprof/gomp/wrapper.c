#include "libompprof/gomp/wrapper.h"

#include "common/core/module.h"
#include "libompprof/code/branch.h"
#include "libompprof/code/tail_call.h"

struct gomp_functions libgomp;
struct code_range wrappers_code;

COLD void gomp_move_to_body(struct construct_record *record, const void *return_address)
{
    if (record->label.place.module)
        record->label.place = module_place_of((uintptr_t)branch_when_true(return_address));
    record->before_body = true;
}

const void *gomp_tail_call_address(struct recorder *self)
{
    const struct frame *frame = self->top;
    while (frame->kind != FRAME_REGION && frame->kind != FRAME_TASK && frame->kind != FRAME_ROOT)
        frame--;
    struct table_entry *entry =
        frame->address ? table_claim(&self->tail_calls, (word)frame->address) : NULL;
    if (entry && !entry->value)
        entry->value = (void *)tail_call_in(body_at(frame->address));
    return entry ? entry->value : NULL;
}
