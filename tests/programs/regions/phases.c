/* Runs lines and holds blocks in known numbers, under the steps in its argument. */
#include <dlfcn.h>
#include <mpiprof.h>
#include <stdlib.h>
#ifdef WITH_GCOV
#include <gcov.h>
#endif

enum { MB = 1000000, SMALL_BLOCKS = 10000 };

static void *volatile held, *volatile scratch;
static volatile long sink;

void loop(void);

void loop(void)
{
    for (int turn = 0; turn < 100; turn++) {
        sink += turn; // @always
        if (turn % 4 == 0)
            sink--; // @quarter
    }
}

static void use_scratch(size_t bytes)
{
    scratch = malloc(bytes); // @scratch
    free(scratch);
}

static void release_held(void)
{
    free(held);
    held = NULL;
}

/* The library is this file again. */
static void load_and_loop(const char *path)
{
    static void *library;
    if (library)
        dlclose(library);
    library = dlopen(path, RTLD_NOW);
    ((void (*)(void))dlsym(library, "loop"))();
}

int main(int count, char **arguments)
{
    for (const char *step = arguments[1]; *step; step++) {
        if (*step == '-')
            mpiprof_stop();
        else if (*step == '+')
            mpiprof_start();
        else if (*step == '0')
            mpiprof_reset();
        else if (*step == 'l')
            loop();
#ifdef WITH_GCOV
        else if (*step == 'g')
            __gcov_reset();
#endif
        else if (*step == 'L')
            load_and_loop(arguments[count - 1]);
        else if (*step == 'h')
            held = malloc(10UL * MB); // @held
        else if (*step == 'f')
            release_held();
        else if (*step == 's')
            for (int block = 0; block < SMALL_BLOCKS; block++)
                scratch = malloc(1000); // @small
        else
            use_scratch((size_t)(*step - '0') * MB);
    }
    return 0;
}
