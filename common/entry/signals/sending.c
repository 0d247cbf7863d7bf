/* The functions of libc that send a signal to one thread, for the reason in sent_signal.h. Both
 * front libraries export them. */
#include "common/base/surroundings.h"
#include "common/entry/next_definition.h"
#include "common/sources/samples/sent_signal.h"

DEFINE_NEXT(raise)
DEFINE_NEXT(pthread_sigqueue)
DEFINE_NEXT(pthread_kill)
DEFINE_LIBC_GETTER(next_old_pthread_kill, pthread_kill,
                   dlvsym(RTLD_NEXT, "pthread_kill", FIRST_GLIBC))

/* glibc tells a thread's id only inside the name of its clock. */
static pid_t id_of(pthread_t thread)
{
    clockid_t clock;
    return pthread_getcpuclockid(thread, &clock) == 0 ? ~clock >> 3 : 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED int raise(int number)
{
    if (number != SAMPLE_SIGNAL)
        return next_raise()(number);
    struct sending sending = sent_signal_begin((pid_t)syscall(SYS_gettid));
    int result = next_raise()(number);
    sent_signal_end(sending, result == 0, SI_TKILL, (union sigval){0});
    return result;
}

EXPORTED int pthread_sigqueue(pthread_t thread, int number, const union sigval value)
{
    struct sending sending = sent_signal_begin(number == SAMPLE_SIGNAL ? id_of(thread) : 0);
    int result = next_pthread_sigqueue()(thread, number, value);
    sent_signal_end(sending, result == 0, SI_QUEUE, value);
    return result;
}

#if __GLIBC_PREREQ(2, 30)
/* Our syscall() sees to it. */
EXPORTED int tgkill(pid_t process, pid_t thread, int number)
{
    return (int)syscall(SYS_tgkill, process, thread, number);
}
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static int kill_thread(__typeof__(pthread_kill) *next, pthread_t thread, int number)
{
    if (number != SAMPLE_SIGNAL)
        return next(thread, number);
    struct sending sending = sent_signal_begin(id_of(thread));
    int result = next(thread, number);
    sent_signal_end(sending, result == 0, SI_TKILL, (union sigval){0});
    return result;
}

/* The two versions differ for a thread that has ended, and a program keeps the one it was built
 * for. .symver would export the plain names too, until binutils 2.35. */
#define EXPORT_AS(versioned_name, function)                                                        \
    int function(pthread_t thread, int number);                                                    \
    __asm__(".globl \"" versioned_name "\"\n.set \"" versioned_name "\", " #function)
EXPORT_AS("pthread_kill@" FIRST_GLIBC, old_pthread_kill);
EXPORT_AS("pthread_kill@GLIBC_2.34", new_pthread_kill);

int old_pthread_kill(pthread_t thread, int number)
{
    return kill_thread(next_old_pthread_kill(), thread, number);
}

int new_pthread_kill(pthread_t thread, int number)
{
    return kill_thread(next_pthread_kill(), thread, number);
}
