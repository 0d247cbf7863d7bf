#include "common/core/process.h"
#include "common/core/source.h"
#include "common/core/thread.h"
#include "tests/unit/core/isolated.h"

#include <pthread.h>

static enum thread_role role;
static enum thread_state first_state, state_before_exit;
static pthread_barrier_t together;

static void note_exit(struct thread *thread)
{
    state_before_exit = thread->record->ledger.state;
}

static const struct source exit_watcher = {.thread_exit = note_exit};

static void *attach(void *unused)
{
    (void)unused;
    struct thread *thread = thread_attach(role);
    if (thread) {
        first_state = thread->record->ledger.state;
        source_register(&exit_watcher);
    }
    return thread;
}

static struct thread *run_thread(enum thread_role as)
{
    pthread_t id;
    void *thread = NULL;
    role = as;
    if (pthread_create(&id, NULL, attach, NULL) == 0)
        pthread_join(id, &thread);
    return thread;
}

ISOLATED_TEST(a_new_thread_takes_over_from_one_of_its_role)
{
    REQUIRE(process_start());
    CU_ASSERT_EQUAL(thread_attach(ROLE_OPENMP)->record->role, ROLE_MAIN);
    struct thread *helper = run_thread(ROLE_APPLICATION);
    CU_ASSERT_EQUAL(first_state, THREAD_USEFUL);
    struct thread *worker = run_thread(ROLE_OPENMP);
    REQUIRE(helper && worker);
    CU_ASSERT(first_state == THREAD_IDLE && state_before_exit == THREAD_IDLE);
    CU_ASSERT(helper->record->number == 1 && worker->record->number == 2);
    CU_ASSERT_EQUAL(helper->record->ledger.state, THREAD_ABSENT);
    for (int round = 0; round < 20; round++)
        CU_ASSERT(run_thread(ROLE_APPLICATION) == helper && run_thread(ROLE_OPENMP) == worker);
}

static void *attach_and_meet(void *unused)
{
    (void)unused;
    thread_attach(ROLE_APPLICATION);
    pthread_barrier_wait(&together);
    return NULL;
}

ISOLATED_TEST(threads_alive_at_once_have_records_of_their_own)
{
    enum { THREADS = 12 };
    pthread_t ids[THREADS];
    REQUIRE(process_start());
    pthread_barrier_init(&together, NULL, THREADS);
    for (int n = 0; n < THREADS; n++)
        REQUIRE(pthread_create(&ids[n], NULL, attach_and_meet, NULL) == 0);
    for (int n = 0; n < THREADS; n++)
        pthread_join(ids[n], NULL);
    unsigned numbers = 0;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        numbers += 1U << thread->record->number;
    CU_ASSERT_EQUAL(numbers, (2U << THREADS) - 1);
}

ISOLATED_TEST(no_thread_attaches_before_or_after_the_run)
{
    CU_ASSERT_PTR_NULL(run_thread(ROLE_APPLICATION));
    REQUIRE(process_start());
    process_end_run();
    CU_ASSERT_PTR_NULL(run_thread(ROLE_APPLICATION));
}
