/* Counts SIGURG from the moment that it is loaded, and passes it on to the handler before. */
#include <signal.h>
#include <stddef.h>

int library_arrivals;
void replace(void), restore(void);

static struct sigaction replaced;

static void pass_on(int number, siginfo_t *signal, void *context)
{
    replaced.sa_sigaction(number, signal, context);
    library_arrivals++;
}

__attribute__((constructor)) void replace(void)
{
    sigaction(SIGURG, &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO},
              &replaced);
}

void restore(void)
{
    sigaction(SIGURG, &replaced, NULL);
}
