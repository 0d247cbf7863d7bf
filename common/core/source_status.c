#include "common/core/source_status.h"

#include "common/base/text.h"
#include "common/core/state_file.h"

#include <pthread.h>
#include <string.h>

enum { MOST_STATUSES = 32 };

static const char *const statuses[] = {[SOURCE_MEASURED] = "measured",
                                       [SOURCE_OFF] = "off",
                                       [SOURCE_TRUNCATED] = "truncated",
                                       [SOURCE_UNAVAILABLE] = "unavailable"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *open_block;
static struct source_record *sources[MOST_STATUSES];

static struct source_record *find_or_add(const char *name)
{
    for (int index = 0; index < MOST_STATUSES; index++) {
        if (!sources[index])
            sources[index] =
                state_file_add_record(&open_block, RECORD_SOURCE, sizeof *sources[index], 0);
        if (!sources[index] || !sources[index]->name[0] || strcmp(sources[index]->name, name) == 0)
            return sources[index];
    }
    return NULL;
}

static void describe(struct source_record *source, enum source_status status, const char *reason)
{
    text_copy(source->status, sizeof source->status, statuses[status]);
    text_copy(source->reason, sizeof source->reason, reason ? reason : "");
}

void source_note(const char *name, enum source_status status, const char *reason)
{
    pthread_mutex_lock(&lock);
    struct source_record *source = find_or_add(name);
    if (source) {
        text_copy(source->name, sizeof source->name, name);
        describe(source, status, reason);
    }
    pthread_mutex_unlock(&lock);
}

void source_truncate(const char *name, const char *reason)
{
    pthread_mutex_lock(&lock);
    for (int index = 0; index < MOST_STATUSES && sources[index]; index++)
        if (strcmp(sources[index]->name, name) == 0 &&
            strcmp(sources[index]->status, statuses[SOURCE_MEASURED]) == 0)
            describe(sources[index], SOURCE_TRUNCATED, reason);
    pthread_mutex_unlock(&lock);
}

void source_note_lack_of_memory(void)
{
    source_note("counters", SOURCE_TRUNCATED, "memory ran out, so some events were not counted");
}

void source_statuses_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    open_block = NULL;
    memset(sources, 0, sizeof sources);
}
