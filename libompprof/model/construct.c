#include "libompprof/model/construct.h"

#include "common/base/text.h"
#include "common/core/module.h"
#include "common/core/source.h"
#include "libompprof/code/tail_call.h"

static const struct {
    const char *name;
    enum construct_family family;
} kinds[CONSTRUCT_KIND_END] = {
    [CONSTRUCT_PARALLEL] = {"parallel", FAMILY_REGION},
    [CONSTRUCT_TEAMS] = {"teams", FAMILY_REGION},
    [CONSTRUCT_LOOP] = {"loop", FAMILY_LOOP},
    [CONSTRUCT_SECTIONS] = {"sections", FAMILY_PLAIN},
    [CONSTRUCT_SINGLE] = {"single", FAMILY_PLAIN},
    [CONSTRUCT_WORKSHARE] = {"workshare", FAMILY_PLAIN},
    [CONSTRUCT_DISTRIBUTE] = {"distribute", FAMILY_PLAIN},
    [CONSTRUCT_SCOPE] = {"scope", FAMILY_PLAIN},
    [CONSTRUCT_MASTER] = {"master", FAMILY_PLAIN},
    [CONSTRUCT_REDUCTION] = {"reduction", FAMILY_PLAIN},
    [CONSTRUCT_BARRIER] = {"barrier", FAMILY_PLAIN},
    [CONSTRUCT_CRITICAL] = {"critical", FAMILY_PLAIN},
    [CONSTRUCT_ORDERED] = {"ordered", FAMILY_PLAIN},
    [CONSTRUCT_ATOMIC] = {"atomic", FAMILY_PLAIN},
    [CONSTRUCT_LOCK] = {"lock", FAMILY_PLAIN},
    [CONSTRUCT_TASK] = {"task", FAMILY_TASK},
    [CONSTRUCT_TASKWAIT] = {"taskwait", FAMILY_PLAIN},
    [CONSTRUCT_TASKGROUP] = {"taskgroup", FAMILY_PLAIN},
    [CONSTRUCT_TASKLOOP] = {"taskloop", FAMILY_PLAIN},
};

struct place place_of_call(const void *return_address)
{
    if (!return_address)
        return (struct place){0};
    return module_place_of((uintptr_t)tail_call_behind(return_address) - 1);
}

static struct construct_record *add_record(struct recorder *self, enum construct_kind kind,
                                           uint64_t key, const void *address, const void *region)
{
    struct construct_record *record =
        thread_add_record(self->thread, RECORD_CONSTRUCT, key, sizeof *record);
    if (!record)
        return &self->overflow;
    record->label.place = place_of_call(address);
    record->region = place_of_call(region);
    record->in_region = self->scope.in_region;
    record->named_region = self->named_region;
    record->family = kinds[kind].family;
    text_copy(record->label.name, sizeof record->label.name, kinds[kind].name);
    return record;
}

void sites_note_too_many(void)
{
    source_note("sites", SOURCE_TRUNCATED,
                "a thread had more than 4,096 sites; the later ones are counted with no place");
}

COLD struct construct_record *construct_add(struct recorder *self, enum construct_kind kind,
                                            const void *address)
{
    if (self->thread->records[RECORD_CONSTRUCT].count < MOST_SITES)
        return add_record(self, kind, construct_key(self, kind, address), address,
                          self->scope.address);

    uint64_t key = site_key(kind, NULL) + self->scope.in_region;
    struct construct_record *shared = site_find(self->thread, RECORD_CONSTRUCT, key);
    if (shared)
        return shared;
    sites_note_too_many();
    return add_record(self, kind, key, NULL, NULL);
}

static void retire_table(struct table *table)
{
    for (size_t index = 0; index <= table->mask; index++) {
        struct construct_record *record = table->entries[index].value;
        if (record)
            record->before_init = true;
    }
    table_release(table);
}

void constructs_retire(struct recorder *self)
{
    const struct table *others = &self->other_constructs;
    for (size_t index = 0; index <= others->mask; index++)
        if (others->entries[index].value)
            retire_table(others->entries[index].value);
    retire_table(&self->thread->records[RECORD_CONSTRUCT]);
    self->repeated.key = 0;
}
