/* Function templates whose names are long when mangled, or only when demangled. */
#include <cstdlib>
#include <ctime>
#include <mpi.h>
#include <utility>

template <int> struct Field {
};
template <class...> struct List {
};
template <int... Numbers> List<Field<Numbers>...> fields(std::integer_sequence<int, Numbers...>);
using Wide = decltype(fields(std::make_integer_sequence<int, 120>()));

template <class, class> struct Pair {
};
template <int Depth> struct Tree {
    using Type = Pair<typename Tree<Depth - 1>::Type, typename Tree<Depth - 1>::Type>;
};
template <> struct Tree<0> {
    using Type = int;
};

/* More than the stack that demangling these names takes, of which glibc would make it a part. */
thread_local char scratch[8 << 20];
void *volatile block;

#define WORK                                                                                       \
    block = std::malloc(1 << 20);                                                                  \
    MPI_Barrier(MPI_COMM_WORLD);                                                                   \
    for (std::clock_t end = std::clock() + CLOCKS_PER_SEC / 10; std::clock() < end;)               \
        for (volatile int step = 0; step < 200000;)                                                \
            step = step + 1;

template <class Type> __attribute__((noinline)) void wide()
{
    WORK;
#pragma omp parallel num_threads(2)
    scratch[0]++;
}

template <class Type> __attribute__((noinline)) void nested()
{
    WORK;
#pragma omp parallel num_threads(2)
    scratch[1]++;
}

template <class Type> char table[1 << 20];

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    wide<Wide>();
    nested<Tree<9>::Type>();
    block = table<Wide>;
    return MPI_Finalize();
}
