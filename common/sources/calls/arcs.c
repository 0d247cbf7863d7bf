#include "common/sources/calls/arcs.h"

#include "common/base/memory.h"
#include "common/core/module.h"
#include "common/core/state_file.h"

enum { ARCS_MAPPED_AT_ONCE = 1024 };

static struct arc *take_spare(struct arcs *arcs)
{
    if (arcs->spare_count == 0) {
        arcs->spare = memory_map(ARCS_MAPPED_AT_ONCE * sizeof *arcs->spare);
        if (!arcs->spare)
            return NULL;
        arcs->spare_count = ARCS_MAPPED_AT_ONCE;
    }
    arcs->spare_count--;
    return arcs->spare++;
}

static struct arc *first_into_callee(struct arcs *arcs, struct arc *added)
{
    struct arc **bucket = &arcs->by_callee[arc_bucket(0, added->callee)];
    for (struct arc *arc = *bucket; arc; arc = arc->next_by_callee)
        if (arc->callee == added->callee)
            return arc;
    added->record->callee = module_place_of(added->callee);
    added->next_by_callee = *bucket;
    *bucket = added;
    return added;
}

struct arc *arcs_add(struct arcs *arcs, const struct arc *into_caller, uintptr_t callee)
{
    struct arc *arc = take_spare(arcs);
    struct call_arc_record *record =
        arc ? state_file_add_record(&arcs->open_block, RECORD_CALL_ARC, sizeof *record, 0) : NULL;
    if (!record)
        return NULL;
    struct arc **bucket = &arcs->buckets[arc_bucket(into_caller->callee, callee)];
    *arc = (struct arc){callee, into_caller->callee, *bucket, .record = record};
    arc->first_into_callee = first_into_callee(arcs, arc);
    record->callee = arc->first_into_callee->record->callee;
    record->caller = into_caller->record->callee;
    *bucket = arc;
    return arc;
}
