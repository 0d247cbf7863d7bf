/* One read of the cycle counter: the unit in which the costs of calls and constructs are stated. */
#ifndef MPIPROF_BENCH_READ_CLOCK_H
#define MPIPROF_BENCH_READ_CLOCK_H

#if defined(__x86_64__)
#define READ_CLOCK() (void)__builtin_ia32_rdtsc()
#else
#define READ_CLOCK() __asm__ volatile("mrs xzr, cntvct_el0")
#endif

#endif
