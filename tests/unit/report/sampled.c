#include "tests/unit/report/sampled.h"

enum { SAMPLES_PER_S = 100 };

void sampled_add_stack(struct profile *profile, int64_t stack, int64_t caller, const char *function,
                       const char *file, int64_t line)
{
    profile_add(profile, ROWS_STACKS, &(struct stack_row){stack, caller, EXAMPLE_MODULE, stack});
    profile_add(profile, ROWS_FRAMES,
                &(struct frame_row){EXAMPLE_MODULE, stack, 0, function, file, file, line});
}

static void add_libc_stack(struct profile *profile, int64_t stack, int64_t caller, const char *name)
{
    profile_add(profile, ROWS_STACKS, &(struct stack_row){stack, caller, LIBC_MODULE, stack});
    profile_add(profile, ROWS_LOCATIONS,
                &(struct location_row){LIBC_MODULE, stack, name, NULL, .line = UNKNOWN});
}

struct sample_row sampled_row(int64_t stack, int64_t rank, int64_t seconds)
{
    return (struct sample_row){.stack = stack,
                               .state = "useful",
                               .region_offset = UNKNOWN,
                               .rank = rank,
                               .samples = (wide_int)seconds * SAMPLES_PER_S,
                               .time_ns = seconds * SECOND};
}

void sampled_add(struct profile *profile, struct sample_row row)
{
    profile_add(profile, ROWS_SAMPLES, &row);
}

static void add_stacks(struct profile *profile)
{
    profile_add(profile, ROWS_MODULES, &(struct module_row){LIBC_MODULE, .path = "/lib/libc.so.6"});
    add_libc_stack(profile, STACK_START, UNKNOWN, "__libc_start_main");
    add_libc_stack(profile, STACK_MEMCPY, STACK_PACK, "memcpy");
    sampled_add_stack(profile, STACK_MAIN, STACK_START, "main", "/src/main.c", 9);
    sampled_add_stack(profile, STACK_REGION, STACK_MAIN, "flux", "/src/flux.c", 52);
    sampled_add_stack(profile, STACK_NORM, STACK_REGION, "norm", "/src/norm.h", 4);
    profile_add(profile, ROWS_FRAMES,
                &(struct frame_row){EXAMPLE_MODULE, STACK_NORM, 1, "flux", "/src/flux.c",
                                    "/src/flux.c", 55});
    sampled_add_stack(profile, STACK_FLUX, STACK_REGION, "flux", "/src/flux.c", 60);
    sampled_add_stack(profile, STACK_PACK, STACK_MAIN, "exchange", "/src/halo.c", 70);
    sampled_add_stack(profile, STACK_RECV, STACK_MAIN, "exchange", "/src/halo.c", 88);
}

void sampled_init(struct profile *profile, bool whole_stacks)
{
    static const struct {
        int64_t rank, thread, stack;
        const char *state;
        int64_t seconds;
    } samples[] = {
        {0, 0, STACK_NORM, "useful", 3},   {0, 0, STACK_FLUX, "useful", 1},
        {0, 0, STACK_MEMCPY, "useful", 2}, {0, 0, STACK_RECV, "mpi", 1},
        {1, 0, STACK_NORM, "useful", 1},   {1, 1, STACK_NORM, "useful", 2},
        {1, 1, STACK_FLUX, "useful", 1},   {1, 1, UNKNOWN, "idle", 4},
        {2, 0, STACK_FLUX, "useful", 7},
    };
    example_init(profile);
    profile_add(profile, ROWS_SAMPLING,
                &(struct sampling_row){SECOND / SAMPLES_PER_S, "cpu", whole_stacks, NULL, UNKNOWN,
                                       whole_stacks, UNKNOWN});
    add_stacks(profile);
    for (size_t index = 0; index < COUNT_OF(samples); index++) {
        struct sample_row row =
            sampled_row(samples[index].stack, samples[index].rank, samples[index].seconds);
        row.thread = samples[index].thread;
        row.state = samples[index].state;
        if (row.rank == 1 && row.stack != UNKNOWN) {
            row.region_module = EXAMPLE_MODULE;
            row.region_offset = AT_FLUX;
        }
        sampled_add(profile, row);
    }
    if (whole_stacks)
        profile_add(profile, ROWS_MPI_CALLERS,
                    &(struct caller_row){"MPI_Recv", EXAMPLE_MODULE, AT_HALO, STACK_RECV, 0, 1, 1,
                                         SECOND, 0});
}
