// Ends in abort(), by the way that the argument names.
#include <cassert>
#include <stdexcept>
#include <string>
#include <sys/resource.h>

__attribute__((noinline)) void check_input(const std::string &way)
{
    assert(way != "assert"); // @assert
}

__attribute__((noinline)) void read_input(const std::string &way)
{
    if (way == "throw")
        throw std::runtime_error("no input"); // @throw
}

int main(int, char **argv) // NOLINT(bugprone-exception-escape): it is meant to
{
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    check_input(argv[1]);
    read_input(argv[1]);
    return 0;
}
