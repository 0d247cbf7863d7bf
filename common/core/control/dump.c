#include "common/core/control/dump.h"

#include "common/base/message.h"
#include "common/core/kernel/usage.h"
#include "common/core/output/deliver.h"
#include "common/core/process/this_process.h"
#include "common/core/state_file.h"
#include "common/profile/registry.h"
#include "common/profile/state/selective.h"
#include "common/profile/state/state_image.h"

#include <stdlib.h>

/* Other threads go on, so a copy is read, as that of a running job is from outside. */
static const char *take_profile(const struct process_record *process, struct profile *profile)
{
    size_t size;
    void *bytes = state_file_copy(&size);
    if (!bytes)
        return "it does not fit in memory";
    struct state_image image;
    const char *problem = state_image_open(&image, bytes, size, max_u64(size, process->file_bytes));
    free(bytes);
    if (problem)
        return problem;
    image.process->peak_rss_bytes = usage_peak_rss_bytes();
    image.process->outgrew_file = false;
    state_image_add_to(&image, process->last_mark.ticks, END_DUMP, profile);
    state_image_release(&image);
    profile_normalize(profile);
    return NULL;
}

void dump_write(void)
{
    const struct process_record *process = this_process.record;
    struct destination destination = this_process.destination;
    destination.dump = (int)process->dumps;
    destination.dumps_one_rank = process->ranks > 1;
    destination.rank = (int)process->rank;
    struct profile profile;
    profile_init(&profile);
    const char *problem = take_profile(process, &profile);
    if (problem)
        message_print("dump %d is not written, as the profile cannot be copied: %s.",
                      destination.dump, problem);
    else
        deliver_report(&profile, &destination);
    profile_release(&profile);
}
