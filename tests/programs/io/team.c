/* Reads its input, and then each thread writes a file of its own. With an argument it is killed
 * in the middle of a last call. */
#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static void nap_and_die(int number)
{
    (void)number;
    usleep(100000);
    raise(SIGKILL);
}

static void die_in_call(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 30, 1 << 30});
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = nap_and_die}, NULL);
    _exit((int)pwrite(creat("last", 0600), "", 1, 1 << 30)); /* @last */
}

int main(int count, char **words)
{
    char data[100] = "";
    int input = open(words[0], O_RDONLY);
    if (read(input, data, sizeof data) != sizeof data) /* @input */
        return 1;
#pragma omp parallel num_threads(2) /* @team */
    {
        static const char *const names[] = {"thread-0", "thread-1"};
        int file = creat(names[omp_get_thread_num()], 0600);
        for (int round = 0; round < 10; round++)
            if (write(file, "0123456789", 10) != 10) /* @write */
                _exit(1);
        close(file);
    }
    printf("%d threads\n", 2); /* @print */
    if (count > 1)
        die_in_call();
    return 0;
}
