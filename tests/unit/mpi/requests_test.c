#include "libmpiprof/backend/requests.h"
#include "tests/unit/mpi/fake_mpi.h"

#include <pthread.h>

enum { KEY = 0x7f00 };

/* The site's key serves as a request's identity. */
static void add(uint64_t key, uint64_t identity, uint64_t bytes)
{
    requests_add(key, &(struct pending){{.bytes = {0, bytes}}, identity, .active = true});
}

/* 0 if there is no such request. */
static uint64_t end(uint64_t key, uint64_t epoch)
{
    struct pending was;
    return requests_end(key, epoch, true, &was) ? was.site_key : 0;
}

ISOLATED_TEST(owners_of_one_handle_each_end_their_own_request_in_any_order)
{
    static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    requests_expect_overlap();
    for (size_t order = 0; order < COUNT_OF(orders); order++) {
        /* Each owner is inside its wait when MPI gives the handle to the next. */
        uint64_t epochs[3];
        for (int owner = 0; owner < 3; owner++) {
            add(KEY, 10 + owner, LARGE_TRANSFER_BYTES);
            epochs[owner] = requests_epoch();
        }
        CU_ASSERT_EQUAL(large_transfers_pending, 3);
        for (int turn = 0; turn < 3; turn++) {
            uint64_t owner = orders[order][turn];
            CU_ASSERT_EQUAL(end(KEY, epochs[owner]), 10 + owner);
        }
        CU_ASSERT_EQUAL(end(KEY, requests_epoch()), 0);
        CU_ASSERT_EQUAL(large_transfers_pending, 0);
    }
}

ISOLATED_TEST(with_one_thread_a_handle_that_comes_again_replaces_its_request)
{
    add(KEY, 1, LARGE_TRANSFER_BYTES);
    add(KEY, 2, LARGE_TRANSFER_BYTES - 1);
    CU_ASSERT_EQUAL(large_transfers_pending, 0);
    CU_ASSERT_EQUAL(end(KEY, requests_epoch()), 2);
    CU_ASSERT_EQUAL(end(KEY, requests_epoch()), 0);
}

ISOLATED_TEST(a_persistent_request_is_a_large_transfer_only_while_active)
{
    struct pending was = {{.bytes = {LARGE_TRANSFER_BYTES}}, .persistent = true};
    requests_add(KEY, &was);
    for (uint64_t site = 1; site <= 3; site++) {
        CU_ASSERT_EQUAL(large_transfers_pending, 0);
        CU_ASSERT(requests_start(KEY, site, &was) && !was.active);
        CU_ASSERT_EQUAL(large_transfers_pending, 1);
        CU_ASSERT(requests_end(KEY, requests_epoch(), false, &was) && was.site_key == site);
    }
    CU_ASSERT(requests_end(KEY, requests_epoch(), true, &was) && !was.active);
    CU_ASSERT_EQUAL(large_transfers_pending, 0);
    CU_ASSERT_FALSE(requests_start(KEY, 4, &was));
}

ISOLATED_TEST(a_hundred_thousand_may_be_pending)
{
    enum { PENDING = 100000, COPRIME = 7919 };
    requests_expect_overlap();
    for (uint64_t n = 1; n <= PENDING; n++)
        add(n * 256, n, n % 2 * LARGE_TRANSFER_BYTES);
    CU_ASSERT_EQUAL(large_transfers_pending, PENDING / 2);
    int found = 0;
    for (uint64_t step = 0; step < PENDING; step++) {
        uint64_t n = 1 + step * COPRIME % PENDING;
        found += end(n * 256, requests_epoch()) == n;
    }
    CU_ASSERT_EQUAL(found, PENDING);
    CU_ASSERT_EQUAL(large_transfers_pending, 0);
}

ISOLATED_TEST(handles_that_never_come_again_do_not_pile_up)
{
    add(KEY, 1, 0);
    for (uint64_t n = 1; n <= 100000; n++) {
        add(KEY + n, 2, 0);
        end(KEY + n, requests_epoch());
    }
    for (int shard = 0; shard < REQUEST_SHARDS; shard++)
        CU_ASSERT(request_table.shards[shard].entries.mask < 256);
    CU_ASSERT_EQUAL(end(KEY, requests_epoch()), 1);
}

/* An MPI with one handle, which is free again before the wait that ended it returns. */
static pthread_mutex_t handle = PTHREAD_MUTEX_INITIALIZER;
static atomic_int mistaken;

static void *post_and_wait(void *identity)
{
    for (int round = 0; round < 20000; round++) {
        pthread_mutex_lock(&handle);
        add(KEY, (uintptr_t)identity, LARGE_TRANSFER_BYTES);
        uint64_t epoch = requests_epoch();
        pthread_mutex_unlock(&handle);
        mistaken += end(KEY, epoch) != (uintptr_t)identity;
    }
    return NULL;
}

static void run_threads(void *(*work)(void *identity))
{
    pthread_t threads[4];
    requests_expect_overlap();
    for (size_t n = 0; n < COUNT_OF(threads); n++)
        REQUIRE(pthread_create(&threads[n], NULL, work, (void *)(n + 1)) == 0);
    for (size_t n = 0; n < COUNT_OF(threads); n++)
        pthread_join(threads[n], NULL);
}

ISOLATED_TEST(threads_that_share_a_handle_never_end_each_others_requests)
{
    run_threads(post_and_wait);
    CU_ASSERT(mistaken == 0 && large_transfers_pending == 0);
}

/* Each handle is used a few times, and then left for others to sweep away. */
static void *post_and_wait_with_new_handles(void *identity)
{
    enum { HANDLES = 5000, USES = 4 };
    for (uint64_t round = 0; round < (uint64_t)40 * HANDLES; round++) {
        uint64_t key = (uintptr_t)identity << 32 | round / USES % HANDLES;
        add(key, key + round, 0);
        mistaken += end(key, requests_epoch()) != key + round;
    }
    return NULL;
}

ISOLATED_TEST(a_sweep_never_takes_an_entry_that_another_thread_is_using_again)
{
    run_threads(post_and_wait_with_new_handles);
    CU_ASSERT_EQUAL(mistaken, 0);
    CU_ASSERT_FALSE(requests_any_active());
}

ISOLATED_TEST(a_sweep_keeps_the_request_of_an_owner_that_has_lost_its_handle)
{
    requests_expect_overlap();
    add(KEY, 1, 0);
    uint64_t epoch = requests_epoch();
    add(KEY, 2, 0);
    CU_ASSERT_EQUAL(end(KEY, requests_epoch()), 2);
    for (uint64_t n = 1; n <= 10000; n++) {
        add(KEY + n, 3, 0);
        end(KEY + n, requests_epoch());
    }
    add(KEY, 4, 0);
    CU_ASSERT_EQUAL(end(KEY, epoch), 1);
    CU_ASSERT_EQUAL(end(KEY, requests_epoch()), 4);
}
