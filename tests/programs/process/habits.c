/* A rank that changes its surroundings in the way that the argument names, and checks that they are
 * as it left them after MPI_Finalize. */
#include "../mpi/check.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static char **arguments;

static void communicate(void)
{
    int number = 0;
    for (int round = 0; round < 10; round++)
        MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_SUM, WORLD); /* @reduce */
}

static void whole_job(void)
{
    MPI_Init(NULL, NULL);
    communicate();
    MPI_Finalize();
}

static void on_signal(int number)
{
    _exit(number);
}

static void signal_handlers(void)
{
    static const int numbers[] = {SIGINT,  SIGTERM, SIGSEGV, SIGBUS,  SIGABRT, SIGFPE,
                                  SIGPIPE, SIGXFSZ, SIGURG,  SIGPROF, SIGALRM, SIGUSR1};
    enum { COUNT = sizeof numbers / sizeof *numbers };
    sigset_t before, after;
    MPI_Init(NULL, NULL);
    for (int index = 0; index < COUNT; index++)
        signal(numbers[index], on_signal);
    pthread_sigmask(SIG_BLOCK, NULL, &before);
    communicate();
    MPI_Finalize();
    pthread_sigmask(SIG_BLOCK, NULL, &after);
    for (int index = 0; index < COUNT; index++) {
        CHECK(sigismember(&before, numbers[index]) == sigismember(&after, numbers[index]));
        CHECK(signal(numbers[index], SIG_DFL) == on_signal);
    }
}

static void locale(void)
{
    char text[8];
    CHECK(setlocale(LC_NUMERIC, "comma"));
    whole_job();
    snprintf(text, sizeof text, "%.1f", 0.5);
    CHECK(strcmp(text, "0,5") == 0);
}

static void floating_point(void)
{
    enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };
    MPI_Init(NULL, NULL);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(TRAPS);
    fesetround(FE_UPWARD);
    communicate();
    MPI_Finalize();
    CHECK(fegetexcept() == TRAPS && fegetround() == FE_UPWARD);
    volatile double one = 1, tiny = 1e-30;
    CHECK(one + tiny > one);
}

/* MPICH has some open before main(). */
static int may_be_mpi_s(int descriptor)
{
    char path[64], target[64] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return readlink(path, target, sizeof target - 1) > 0 && target[0] != '/' &&
           !strstr(target, "perf_event");
}

/* Whatever the profiler opened before is closed, and its numbers go to the program's own file. */
static void descriptors(void)
{
    enum { FILES = 20 };
    int flag, files[FILES];
    MPI_Initialized(&flag);
    for (int number = STDERR_FILENO + 1; number < 1024; number++)
        if (!may_be_mpi_s(number))
            close(number);
    for (int index = 0; index < FILES; index++)
        files[index] = open("data", O_RDWR | O_CREAT, 0600);
    MPI_Init(NULL, NULL);
    communicate();
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    MPI_Finalize();
    for (int index = 0; index < FILES; index++)
        CHECK(lseek(files[index], 0, SEEK_END) == 0);
}

static void *run_job(void *unused)
{
    whole_job();
    return unused;
}

static void small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, strtoul(arguments[0], NULL, 10)) == 0);
    CHECK(pthread_create(&thread, &attributes, run_job, NULL) == 0);
    pthread_join(thread, NULL);
}

/* Each is unloaded before the next takes its addresses. */
static void libraries(void)
{
    MPI_Init(NULL, NULL);
    communicate();
    for (char **path = arguments; *path; path++) {
        void *library = dlopen(*path, RTLD_NOW);
        CHECK(library);
        ((void (*)(void))dlsym(library, "synchronise"))();
        CHECK(dlclose(library) == 0 && !dlopen(*path, RTLD_NOW | RTLD_NOLOAD));
    }
    MPI_Finalize();
}

/* As in a program that names its rank in an error message. */
static void loader_errors(void)
{
    MPI_Init(NULL, NULL);
    CHECK(!dlopen("/no/such/library", RTLD_NOW));
    communicate();
    const char *message = dlerror();
    CHECK(message && strstr(message, "/no/such/library"));
    MPI_Finalize();
}

static void all_communicators(void)
{
    MPI_Comm copy;
    MPI_Init(NULL, NULL);
    communicate();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    while (MPI_Comm_dup(WORLD, &copy) == MPI_SUCCESS)
        continue;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    CHECK(MPI_Finalize() == MPI_SUCCESS);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } habits[] = {{"signal-handlers", signal_handlers}, {"locale", locale},
                  {"floating-point", floating_point},   {"descriptors", descriptors},
                  {"small-stack", small_stack},         {"libraries", libraries},
                  {"loader-errors", loader_errors},     {"all-communicators", all_communicators}};
    CHECK(argc > 1);
    arguments = argv + 2;
    for (size_t index = 0; index < sizeof habits / sizeof *habits; index++)
        if (strcmp(argv[1], habits[index].name) == 0)
            habits[index].run();
    return 0;
}
