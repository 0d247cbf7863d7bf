#include "common/profile/registry.h"
#include "common/profile/state/state.h"
#include "common/sources/openmp/rows.h"
#include "tests/unit/unit.h"

#include <string.h>

/* A tick is a nanosecond. */
static void read_record(struct profile *profile, const struct construct_record *record)
{
    static struct block process = {RECORD_PROCESS, 0, sizeof(struct process_record), 1, {0}};
    static struct block constructs = {RECORD_CONSTRUCT, 0, sizeof *record, 1, {0}};
    memcpy(process.records, &(struct process_record){STATE_MAGIC, .last_mark = {1, 1}},
           sizeof(struct process_record));
    memcpy(constructs.records, record, sizeof *record);
    profile_init(profile);
    profile_add_state(profile, (const struct block *[]){&process, &constructs}, 2);
}

TEST(a_regions_classes_sum_to_its_time_even_if_an_estimate_is_too_large)
{
    struct profile profile;
    read_record(&profile,
                &(struct construct_record){
                    .label.name = "parallel",
                    .family = FAMILY_REGION,
                    .time_ticks = 100,
                    .work_ticks = 50,
                    .as_region = {.states.mpi_ticks = 45, .waited_ticks[WAIT_IMBALANCE] = 10}});
    const struct region_row *region = profile.sets[ROWS_OPENMP_REGIONS].rows;
    CU_ASSERT(region && region->work_ns == 50 && region->imbalance_ns == 10 &&
              region->mpi_ns == 40 && region->management_ns == 0);
    profile_release(&profile);
}

TEST(tasks_that_never_ran_have_no_shortest_run)
{
    struct profile profile;
    read_record(&profile, &(struct construct_record){
                              .label.name = "task", .family = FAMILY_TASK, .count = 3});
    const struct task_row *tasks = profile.sets[ROWS_OPENMP_TASKS].rows;
    CU_ASSERT(tasks && tasks->runs == 0 && tasks->least_run_ns == UNKNOWN);
    profile_release(&profile);
}
