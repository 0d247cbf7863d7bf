// Exceptions that leave instrumented functions, and a template with two copies.
#define APART __attribute__((noinline))

static volatile long sink;

namespace solver
{

APART void fail(int depth)
{
    if (depth > 1)
        fail(depth - 1);
    throw depth; // @throw
}

template <typename Number> APART void add(Number amount)
{
    sink = sink + static_cast<long>(amount); // @add
}

APART void attempt()
{
    try {
        fail(3);
    } catch (int) {
        add(1);
    }
}

} // namespace solver

int main()
{
    for (int turn = 0; turn < 100; turn++)
        solver::attempt();
    solver::add(1.0);
}
