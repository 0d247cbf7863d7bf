#include "common/core/state_file.h"
#include "common/profile/registry.h"
#include "common/sources/mpi/rows.h"
#include "tests/unit/core/isolated.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/* About 300 blocks, which take several segments. */
enum { MANY = 50000 };

static struct block *open_block;

static struct process_record *add_process(void)
{
    struct process_record *process =
        state_file_add_record(&(struct block *){NULL}, RECORD_PROCESS, sizeof *process, 0);
    memcpy(process->magic, STATE_MAGIC, sizeof STATE_MAGIC);
    return process;
}

static struct process_record *open_state(const char *folder)
{
    state_file_open(folder);
    return add_process();
}

static void add_pairs(void)
{
    for (uint64_t n = 0; n < MANY; n++) {
        struct mpi_pair_record *pair =
            state_file_add_record(&open_block, RECORD_MPI_PAIR, sizeof *pair, 0);
        REQUIRE(pair && pair->messages == 0);
        *pair = (struct mpi_pair_record){n, 1, 3 * n};
    }
}

static void expect_all_pairs(void)
{
    struct profile profile;
    profile_init(&profile);
    CU_ASSERT(state_file_read(&profile));
    int64_t n = 0;
    FOR_EACH_ROW (mpi_pair_row, pair, &profile, ROWS_MPI_PAIRS)
        n += pair->to == n && pair->bytes == (wide_int)3 * n;
    CU_ASSERT_EQUAL(n, MANY);
    profile_release(&profile);
}

static void expect_all_pairs_in_file(void)
{
    expect_all_pairs();
    FILE *file = fopen(state_file_path(), "r");
    REQUIRE(file);
    uint32_t pairs = 0;
    for (struct block block; fread(&block, sizeof block, 1, file) == 1;)
        pairs += block.kind == RECORD_MPI_PAIR ? block.record_count : 0;
    fclose(file);
    CU_ASSERT_EQUAL(pairs, MANY);
}

ISOLATED_TEST(the_file_holds_every_record_as_it_grows)
{
    open_state("state");
    /* The program may change its folder. */
    REQUIRE(chdir("state") == 0);
    add_pairs();
    expect_all_pairs_in_file();
}

static struct process_record *open_hidden_state(void)
{
    state_file_open("state");
    state_file_hide();
    return add_process();
}

static void expect_shared_with_file(struct process_record *process)
{
    struct block first;
    process->rank = 7;
    FILE *file = fopen(state_file_path(), "r");
    REQUIRE(file && fread(&first, sizeof first, 1, file) == 1);
    fclose(file);
    CU_ASSERT_EQUAL(((struct process_record *)first.records)->rank, 7);
}

ISOLATED_TEST(a_hidden_file_gets_its_name_with_all_its_records)
{
    struct process_record *process = open_hidden_state();
    add_pairs();
    CU_ASSERT_EQUAL(count_entries("state"), 0);
    state_file_reveal();
    expect_all_pairs_in_file();
    expect_shared_with_file(process);
}

ISOLATED_TEST(a_hidden_file_survives_a_program_that_replaces_its_descriptor)
{
    struct process_record *process = open_hidden_state();
    write_file("own", "");
    int own = open("own", O_RDWR), replaced = 0;
    for (int number = own + 1; number < 1024; number++)
        replaced += fcntl(number, F_GETFD) >= 0 && dup2(own, number) == number;
    REQUIRE(replaced > 0);
    add_pairs();
    state_file_reveal();
    expect_all_pairs_in_file();
    expect_shared_with_file(process);
    CU_ASSERT_EQUAL(lseek(own, 0, SEEK_END), 0);
}

ISOLATED_TEST(records_outlive_the_files_removal)
{
    open_state("state");
    CU_ASSERT_EQUAL(count_entries("state"), 1);
    state_file_remove();
    add_pairs();
    expect_all_pairs();
    CU_ASSERT_EQUAL(count_entries("state"), 0);
}

ISOLATED_TEST(an_unwritable_folder_costs_one_warning_and_no_record)
{
    /* Permissions would not stop root. */
    write_file("plain", "");
    capture_messages();
    open_state("plain/state");
    add_pairs();
    expect_all_pairs();
    CU_ASSERT_STRING_EQUAL(state_file_path(), "");
    CU_ASSERT_EQUAL(count_lines(captured_messages()), 1);
    CU_ASSERT(strstr(captured_messages(), "plain/state (Not a directory)") != NULL);
}

ISOLATED_TEST(a_file_that_cannot_grow_costs_one_warning_and_no_record)
{
    capture_messages();
    open_state("state");
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, 200000}) == 0);
    errno = EDOM;
    add_pairs();
    CU_ASSERT_EQUAL(errno, EDOM);
    expect_all_pairs();
    CU_ASSERT_EQUAL(count_lines(captured_messages()), 1);
}

ISOLATED_TEST(a_detached_child_leaves_the_parents_state_alone)
{
    struct process_record *process = open_state("state");
    process->rank = 7;
    pid_t child = fork();
    if (child == 0) {
        state_file_detach();
        bool copied = process->rank++ == 7;
        void *added = state_file_add_record(&open_block, RECORD_MPI_PAIR, 8, 0);
        state_file_remove();
        _exit(!copied || added);
    }
    CU_ASSERT(child_succeeds(child));
    CU_ASSERT_EQUAL(process->rank, 7);
    CU_ASSERT_EQUAL(count_entries("state"), 1);
}
