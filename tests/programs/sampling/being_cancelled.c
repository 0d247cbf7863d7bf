/* A thread is sampled after its cancellation was asked for and before glibc's handler has acted, as
 * when both signals arrive together. The samples fall in a module that none has seen before. */
#include "tests/programs/sampling/burn.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool is_ready, is_cancelled;

static void mask_cancellation(int how)
{
    enum { CANCEL_SIGNAL = 32 };
    uint64_t signals = UINT64_C(1) << (CANCEL_SIGNAL - 1);
    syscall(SYS_rt_sigprocmask, how, &signals, NULL, sizeof signals);
}

static void *work(void *function)
{
    mask_cancellation(SIG_BLOCK);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    is_ready = 1;
    while (!is_cancelled)
        continue;
    for (double end = cpu_seconds() + 0.1; cpu_seconds() < end;)
        for (int step = 0; step < 10000; step++)
            ((double (*)(double))function)(step);
    mask_cancellation(SIG_UNBLOCK);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    void *result, *function = dlsym(dlopen("libm.so.6", RTLD_NOW), "sin");
    if (!function || pthread_create(&thread, NULL, work, function) != 0)
        return 1;
    while (!is_ready)
        usleep(100);
    pthread_cancel(thread);
    is_cancelled = 1;
    return pthread_join(thread, &result) != 0 || result != PTHREAD_CANCELED;
}
