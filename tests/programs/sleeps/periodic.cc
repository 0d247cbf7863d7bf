/* On one core: work, a short sleep and a longer one, in step with the clock. */
#include "tests/programs/sleeps/timed.h"

#include <chrono>
#include <sched.h>
#include <thread>

using namespace std::chrono_literals;

int main()
{
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    sched_setaffinity(0, sizeof core, &core);
    std::thread([] {}).join();
    auto next = std::chrono::steady_clock::now();
    for (int step = 0; step < 500; step++) {
        for (double end = cpu_seconds() + 0.0008; cpu_seconds() < end;)
            continue;
        TIMED(std::this_thread::sleep_for(500us));         // @short
        TIMED(std::this_thread::sleep_until(next += 4ms)); // @long
    }
    print_blocked();
}
