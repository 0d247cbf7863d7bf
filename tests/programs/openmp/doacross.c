/* Loops whose iterations wait for earlier ones. */
#include "tests/programs/openmp/planted.h"

#include <stdbool.h>

/* The two threads take turns, and each times its own waits. */
static void slow_chain(void)
{
    long waited_ns = 0;
#pragma omp parallel for ordered(1) schedule(static, 1) num_threads(2) reduction(+ : waited_ns)
    for (int step = 0; step < 8; step++) {
        long start_ns = now_ns();
#pragma omp ordered depend(sink : step - 1) // @slow
        waited_ns += now_ns() - start_ns;
        sleep_ms(20);
#pragma omp ordered depend(source)
    }
    print_ns("waited", waited_ns);
}

/* The second row finds all of the first done, but for its last column. */
static void hot_then_stalled(int columns)
{
    int is_ahead = 0, is_behind = 0;
    long start_ns = 0, stall_ns = 0, row_ns = 0;
#pragma omp parallel for ordered(2) schedule(static, 1) num_threads(2) // @hot_loop
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < columns; column++) {
            bool is_last = column == columns - 1;
            if (row == 1 && column == 0) {
                wait_for(&is_ahead);
                start_ns = now_ns();
            }
            if (row == 1 && is_last) {
                stall_ns = now_ns();
                raise_flag(&is_behind);
            }
#pragma omp ordered depend(sink : row - 1, column) // @hot
            if (row == 1 && is_last) {
                stall_ns = now_ns() - stall_ns;
                row_ns = now_ns() - start_ns;
            } else if (is_last) {
                raise_flag(&is_ahead);
                wait_for(&is_behind);
                sleep_ms(200);
            }
#pragma omp ordered depend(source)
        }
    print_ns("stall", stall_ns);
    print_ns("row", row_ns);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a variable
#define TWICE(index) for (int index = 0; index < 2; index++)

/* A wait that is given wrong numbers ends too early, or never. */
static void deep_nests(void)
{
    static int eight[2][2], nine[2][2][2];
    int total = 0;
#pragma omp parallel num_threads(2) reduction(+ : total)
    {
#pragma omp for ordered(8) schedule(static, 1)
        TWICE(a) TWICE(b) TWICE(c) TWICE(d) TWICE(e) TWICE(f) TWICE(g) TWICE(h)
        {
#pragma omp ordered depend(sink : a - 1, b, c, d, e, f, g, h) // @eight
            if (a == 0 && b && c && d && e && f)
                eight[g][h] = sleep_ms(2) > 0;
            total += a && b && c && d && e && f ? eight[g][h] : 0;
#pragma omp ordered depend(source)
        }
#pragma omp for ordered(9) schedule(static, 1)
        TWICE(a) TWICE(b) TWICE(c) TWICE(d) TWICE(e) TWICE(f) TWICE(g) TWICE(h) TWICE(i)
        {
#pragma omp ordered depend(sink : a - 1, b, c, d, e, f, g, h, i)
            if (a == 0 && b && c && d && e && f)
                nine[g][h][i] = sleep_ms(2) > 0;
            total += a && b && c && d && e && f ? nine[g][h][i] : 0;
#pragma omp ordered depend(source)
        }
    }
    printf("total %d\n", total);
}

int main(void)
{
    slow_chain();
    hot_then_stalled(100000);
    deep_nests();
    return 0;
}
