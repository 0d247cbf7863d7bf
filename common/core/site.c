#include "common/core/site.h"

#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/module.h"
#include "common/core/source.h"

static void *add(struct thread *thread, enum record_kind kind, uint64_t key, const char *name,
                 size_t record_bytes)
{
    if (thread->records[kind].count >= MOST_SITES) {
        key = site_key(site_key_id(key), NULL);
        void *shared = site_find(thread, kind, key);
        if (shared)
            return shared;
        source_note("sites", SOURCE_TRUNCATED,
                    "a thread had more than 4,096 sites; the later ones are counted with no place");
    }
    struct site_label *label = thread_add_record(thread, kind, key, record_bytes);
    if (!label)
        return NULL;
    if (site_key_address(key))
        label->place = module_place_of(site_key_address(key) - 1);
    text_copy(label->name, sizeof label->name, name);
    return label;
}

struct addition {
    struct thread *thread;
    enum record_kind kind;
    uint64_t key;
    const char *name;
    size_t record_bytes;
    void *record;
};

static void add_site(void *argument)
{
    struct addition *site = argument;
    site->record = add(site->thread, site->kind, site->key, site->name, site->record_bytes);
}

void *site_add(struct thread *thread, enum record_kind kind, uint64_t key, const char *name,
               size_t record_bytes)
{
    struct addition site = {thread, kind, key, name, record_bytes, NULL};
    alternate_stack_run(add_site, &site);
    return site.record;
}
