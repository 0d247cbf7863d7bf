// Threads that never leave dlopen, malloc, throw, fork and pthread_create, where unwinders deadlock
// or crash. The arguments are two libraries; the first is given three times the work.
#include "tests/programs/sampling/burn.h"

#include <cstdlib>
#include <dlfcn.h>
#include <functional>
#include <stdexcept>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

static void use_library(const char *path, int steps)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        std::abort();
    reinterpret_cast<void (*)(int)>(dlsym(library, "run_plugin"))(steps);
    dlclose(library);
}

static void allocate()
{
    std::vector<std::vector<char>> blocks;
    for (size_t bytes = 8; bytes < 300000; bytes += bytes / 2)
        blocks.emplace_back(bytes);
}

static void throw_and_catch()
{
    try {
        throw std::runtime_error("expected");
    } catch (const std::runtime_error &) {
    }
}

static void fork_and_wait()
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        std::abort();
}

static std::thread repeat_for(double seconds, const std::function<void()> &action)
{
    return std::thread([=] {
        while (cpu_seconds() < seconds)
            action();
    });
}

int main(int, char **argv)
{
    std::thread threads[] = {
        repeat_for(0.5,
                   [=] {
                       use_library(argv[1], 300000);
                       use_library(argv[2], 100000);
                   }),
        repeat_for(0.3, allocate),
        repeat_for(0.3, throw_and_catch),
        repeat_for(0.03, fork_and_wait),
        repeat_for(0.03, [] { std::thread(throw_and_catch).join(); }),
    };
    for (std::thread &thread : threads)
        thread.join();
    return 0;
}
