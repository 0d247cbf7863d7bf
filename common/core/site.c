#include "common/core/site.h"

#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/module.h"
#include "common/core/source.h"

struct addition {
    struct thread *thread;
    enum record_kind kind;
    uint64_t key;
    const char *name;
    size_t record_bytes;
    struct site_label *record;
};

static void add_site(void *argument)
{
    struct addition *site = argument;
    if (site->thread->records[site->kind].count >= MOST_SITES) {
        site->key = site_key(site_key_id(site->key), NULL);
        site->record = site_find(site->thread, site->kind, site->key);
        if (site->record)
            return;
        source_note("sites", SOURCE_TRUNCATED, TOO_MANY_SITES);
    }
    site->record = thread_add_record(site->thread, site->kind, site->key, site->record_bytes);
    if (!site->record)
        return;
    if (site_key_address(site->key))
        site->record->place = module_place_of(site_key_address(site->key) - 1);
    text_copy(site->record->name, sizeof site->record->name, site->name);
}

void *site_add(struct thread *thread, enum record_kind kind, uint64_t key, const char *name,
               size_t record_bytes)
{
    struct addition site = {thread, kind, key, name, record_bytes, NULL};
    alternate_stack_run(add_site, &site);
    return site.record;
}
