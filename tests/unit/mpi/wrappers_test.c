/* The quick and the general wrappers must count alike. A random program runs through each. */
#include "common/base/hash.h"
#include "libmpiprof/backend/membership.h"
#include "libmpiprof/backend/wrappers.h"
#include "tests/unit/mpi/fake_mpi.h"

enum { CALLS = 20000, COMMS = 3, REQUESTS = 4, PEERS = 3, MOST_COUNTS = 8192 };

#define NULL_OP HANDLE(MPI_Op, 0)
#define MPI(name) ((signature_##name *)wrappers[FUNCTION_##name].wrapper)

static struct {
    uint64_t seed;
    int result;        /* of the next call */
    MPI_Status status; /* that it gives */
    MPI_Comm comms[COMMS];
    MPI_Request requests[REQUESTS];
    bool is_persistent[REQUESTS];
    int quick_calls;
    uint64_t partners_hash; /* of whom each blocking call waited for */
} program;

static int pick(int limit)
{
    return (int)seeded_below(&program.seed, (uint32_t)limit);
}

/* Stands for any function that sets nothing which a rule reads. */
static int fake_call(void)
{
    program.quick_calls += !call_context.is_general;
    return program.result;
}

static int fake_blocking_call(void)
{
    const struct wait_record *wait = &this_thread->record->wait;
    for (size_t index = 0; index < wait->partner_count; index++) {
        /* A communicator's number is new in each pass. */
        uint64_t partner = min_u64(wait->partners[index], UINT32_MAX);
        program.partners_hash = hash_add(program.partners_hash, partner);
    }
    return fake_call();
}

static int fake_receive(void *buffer, int count, MPI_Datatype type, int source, int tag,
                        MPI_Comm comm, MPI_Status *status)
{
    (void)buffer, (void)count, (void)type, (void)source, (void)tag, (void)comm;
    *status = program.status;
    return fake_blocking_call();
}

static void complete(MPI_Request *request, MPI_Status *status)
{
    *status = program.status;
    if (!program.is_persistent[request - program.requests])
        *request = MPI_REQUEST_NULL;
}

static int fake_wait_all(int count, MPI_Request *requests, MPI_Status *statuses)
{
    fake_blocking_call();
    for (int index = 0; index < count; index++)
        complete(&requests[index], &statuses[index]);
    return MPI_SUCCESS;
}

static int fake_test(MPI_Request *request, int *flag, MPI_Status *status)
{
    fake_call();
    if ((*flag = pick(2)))
        complete(request, status);
    return MPI_SUCCESS;
}

static void supply_functions(void)
{
    static const enum mpi_function blocking[] = {FUNCTION_Send,      FUNCTION_Sendrecv,
                                                 FUNCTION_Barrier,   FUNCTION_Bcast,
                                                 FUNCTION_Allreduce, FUNCTION_Reduce};
    /* The module that holds MPI_Finalize is taken for the MPI, whose own calls do not count. */
    for (int function = 0; function < FUNCTION_COUNT; function++)
        if (!mpi_library.next[function] && function != FUNCTION_Finalize)
            fake_supply(function, (void *)fake_call);
    for (size_t index = 0; index < COUNT_OF(blocking); index++)
        fake_supply(blocking[index], (void *)fake_blocking_call);
    fake_supply(FUNCTION_Recv, (void *)fake_receive);
    fake_supply(FUNCTION_Waitall, (void *)fake_wait_all);
    fake_supply(FUNCTION_Test, (void *)fake_test);
}

/* The new communicator gets the old one's handle. */
static void replace_comm(MPI_Comm *comm)
{
    static const int world_ranks[PEERS] = {6, 4, MPI_UNDEFINED};
    static const char *const names[] = {NULL, "rows", "columns"};
    if (*comm)
        fake_comm_free(*comm);
    struct fake_comm description = {.rank = pick(PEERS), .size = PEERS};
    description.world_ranks = pick(2) ? world_ranks : NULL;
    description.name = names[pick(COUNT_OF(names))];
    *comm = fake_comm(description);
    membership_begin(communicator_add(*comm, 0));
}

static void use_request(int slot, int count, MPI_Datatype type, int peer, MPI_Comm comm)
{
    MPI_Request *request = &program.requests[slot];
    if (*request != MPI_REQUEST_NULL) {
        if (program.is_persistent[slot] && pick(2))
            MPI(Start)(request);
        else if (pick(2))
            MPI(Test)(request, &(int){0}, MPI_STATUS_IGNORE);
        else
            MPI(Waitall)(REQUESTS - slot, request, MPI_STATUSES_IGNORE);
        return;
    }
    *request = HANDLE(MPI_Request, slot + 1);
    int kind = program.is_persistent[slot] ? 3 + slot : pick(3);
    int result = kind == 0   ? MPI(Isend)(NULL, count, type, peer, 0, comm, request)
                 : kind == 1 ? MPI(Irecv)(NULL, count, type, peer, 0, comm, request)
                 : kind == 2 ? MPI(Iallreduce)(NULL, NULL, count, type, NULL_OP, comm, request)
                 : kind == 3 ? MPI(Send_init)(NULL, count, type, peer, 0, comm, request)
                             : MPI(Recv_init)(NULL, count, type, peer, 0, comm, request);
    if (result != MPI_SUCCESS)
        *request = MPI_REQUEST_NULL;
}

static void make_call(void)
{
    const MPI_Datatype types[] = {PREDEFINED_TYPE(4), PREDEFINED_TYPE(8), TYPE(24), REUSED};
    MPI_Datatype type = types[pick(COUNT_OF(types))];
    MPI_Comm comm = program.comms[pick(COMMS)];
    int count = pick(50) ? pick(100) : LARGE_TRANSFER_BYTES;
    int root = pick(PEERS), peer = pick(10) ? root : MPI_PROC_NULL;
    fake_reused_type_bytes = pick(40);
    program.result = pick(20) ? MPI_SUCCESS : MPI_ERR_OTHER;
    MPI_Status status = fake_status((uint64_t)pick(200), pick(20) == 0);
    status.MPI_SOURCE = peer;
    program.status = status;
    switch (pick(16)) {
    case 0:
        MPI(Send)(NULL, count, type, peer, 0, comm);
        break;
    case 1:
        MPI(Recv)(NULL, count, type, pick(2) ? peer : MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
        break;
    case 2:
        MPI(Sendrecv)(NULL, count, type, root, 0, NULL, count, type, peer, 0, comm, &status);
        break;
    case 3:
        MPI(Iprobe)(peer, 0, comm, &(int){pick(2)}, &status);
        break;
    case 4:
        MPI(Barrier)(comm);
        break;
    case 5:
        MPI(Bcast)(NULL, count, type, root, comm);
        break;
    case 6:
        MPI(Reduce)(NULL, NULL, count, type, NULL_OP, root, comm);
        break;
    case 7:
        MPI(Allreduce)(NULL, NULL, count, type, NULL_OP, comm);
        break;
    case 8:
        MPI(Gather)(NULL, count, type, NULL, count, type, root, comm);
        break;
    case 9:
        MPI(Put)(NULL, count, type, peer, 0, 0, 0, 0);
        break;
    default:
        use_request(pick(REQUESTS), count, type, peer, comm);
    }
}

/* Whatever the calls' times were, so that the test does not depend on them. */
static void skip_timing(void)
{
    const struct table *sites = &this_thread->records[RECORD_MPI_SITE];
    for (size_t index = 0; index <= sites->mask; index++) {
        struct mpi_site_record *site = sites->entries[index].value;
        if (site)
            site->timing.calls_to_skip = 1;
    }
}

__attribute__((noinline)) static void run_program(uint64_t seed, bool is_quick)
{
    program.seed = seed;
    program.quick_calls = 0;
    program.partners_hash = 0;
    for (int slot = 0; slot < REQUESTS; slot++) {
        program.requests[slot] = MPI_REQUEST_NULL;
        program.is_persistent[slot] = slot < 2;
    }
    for (int call = -COMMS; call < CALLS; call++) {
        calls_may_be_quick = is_quick;
        if (is_quick)
            skip_timing();
        if (call < 0 || pick(100) == 0)
            replace_comm(&program.comms[call < 0 ? call + COMMS : pick(COMMS)]);
        else
            make_call();
    }
}

struct counts {
    size_t length;
    uint64_t values[MOST_COUNTS];
};

static void append(struct counts *counts, const uint64_t *values, size_t length)
{
    REQUIRE(counts->length + length <= MOST_COUNTS);
    memcpy(counts->values + counts->length, values, length * sizeof *values);
    counts->length += length;
}

static void append_record(struct counts *counts, enum record_kind kind, const void *record)
{
    if (kind == RECORD_MPI_SITE) {
        const struct mpi_site_record *site = record;
        append(counts, &site->timing.calls, 1);
        append(counts, site->bytes, DIRECTION_COUNT);
        append(counts, site->messages, SIZE_BARS);
    } else if (kind == RECORD_MPI_COMMUNICATOR) {
        const struct mpi_communicator_record *communicator = record;
        append(counts, &communicator->traffic.calls, 1);
        append(counts, communicator->traffic.bytes, DIRECTION_COUNT);
    } else {
        const struct mpi_pair_record *pair = record;
        append(counts, &pair->messages, 1);
        append(counts, &pair->bytes, 1);
    }
}

/* What goes into the rows of calls, sizes, communicators and pairs, but for times. */
static void read_counts(struct counts *counts)
{
    static const enum record_kind kinds[] = {RECORD_MPI_SITE, RECORD_MPI_COMMUNICATOR,
                                             RECORD_MPI_PAIR};
    for (const enum record_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        const struct table *table = &this_thread->records[*kind];
        for (size_t index = 0; index <= table->mask; index++)
            if (table->entries[index].value)
                append_record(counts, *kind, table->entries[index].value);
    }
}

static uint64_t seed_of_case;

static void compare_wrappers(void)
{
    static struct counts general, both;
    fake_start();
    supply_functions();
    run_program(seed_of_case, false);
    read_counts(&general);
    uint64_t partners_hash = program.partners_hash;
    CU_ASSERT(program.quick_calls == 0 && pair_with(4).bytes > 0);

    run_program(seed_of_case, true);
    read_counts(&both);
    CU_ASSERT(program.quick_calls > CALLS * 3 / 4);
    CU_ASSERT_EQUAL(program.partners_hash, partners_hash);
    REQUIRE(both.length == general.length);
    for (size_t index = 0; index < both.length; index++)
        CU_ASSERT_EQUAL(both.values[index], 2 * general.values[index]);
}

TEST(quick_and_general_wrappers_count_a_random_program_alike)
{
    for (seed_of_case = 1; seed_of_case <= 8; seed_of_case++)
        run_isolated(compare_wrappers);
}
