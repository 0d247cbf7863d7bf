#include "libmpiprof/backend/rules/file_io.h"
#include "tests/unit/mpi/fake_mpi.h"

static MPI_File file = HANDLE(MPI_File, 5);

static bool file_has(const char *path, enum direction direction, uint64_t bytes)
{
    const struct traffic *traffic = traffic_of(this_thread, traffic_key_of_file(path, direction));
    return traffic && traffic->calls == 1 && traffic->bytes[direction] == bytes;
}

ISOLATED_TEST(a_short_read_counts_what_it_got_on_the_file_that_has_the_handle_now)
{
    fake_start();
    /* MPI-IO leaves the mark of cancellation as it found it. */
    MPI_Status status = fake_status(24, true);
    rule_opened(fresh_call(), fake_comm((struct fake_comm){.size = 1}), "first", &file);
    rule_access(fresh_call(), RECEIVED, file, 10, TYPE(8), &status);
    CU_ASSERT(moved(0, 24));
    rule_closing(fresh_call(), &file);
    rule_opened(fresh_call(), fake_comm((struct fake_comm){.size = 1}), "second", &file);
    rule_access(fresh_call(), RECEIVED, file, 3, TYPE(8), &status);
    CU_ASSERT(file_has("first", RECEIVED, 24) && file_has("second", RECEIVED, 24));
}

ISOLATED_TEST(a_split_write_counts_where_it_began)
{
    fake_start();
    MPI_Status status = fake_status(80, false);
    rule_opened(fresh_call(), fake_comm((struct fake_comm){.size = 1}), "data", &file);
    struct call begin = *fresh_call();
    rule_begin_access(&begin, SENT, file, 10, TYPE(8));
    rule_end_access(fresh_call(), SENT, file, &status);
    CU_ASSERT(moved(0, 0) && begin.site->bytes[SENT] == 80);
    CU_ASSERT(file_has("data", SENT, 80));
}
