/* Lines whose counts are known on paper. Built with --coverage. */
#include <stdlib.h>

static volatile long sink;

int main(int argc, char **argv)
{
    for (int turn = 0; turn < 1000; turn++) {
        sink += turn; /* @always */
        if (turn % 4 == 0)
            sink--; /* @quarter */
        if (sink < -1)
            abort(); /* @never */
    }
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
    (void)sink;
#endif
#ifdef DUMPS
    void __gcov_dump(void);
    __gcov_dump();
#endif
#ifdef LIBRARY
    int library_main(int, char **);
    library_main(argc, argv);
#endif
    (void)argc, (void)argv;
    exit(0); /* @exit */
}
