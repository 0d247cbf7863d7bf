/* The functions of libgomp that the profiler stands in for: X(name, shape, words). The shape says
 * what a wrapper does, and `words` how many arguments it passes on. All of those are integers or
 * pointers, and the first six travel in registers, so an entry may be listed with more than it has.
 *
 * Assembly files include this too. */
#ifndef MPIPROF_OMPPROF_GOMP_ENTRIES_H
#define MPIPROF_OMPPROF_GOMP_ENTRIES_H

#define GOMP_REGION_ENTRIES(X)                                                                     \
    X(GOMP_parallel, REGION, 6)                                                                    \
    X(GOMP_parallel_reductions, REGION_REDUCTIONS, 6)                                              \
    X(GOMP_parallel_sections, REGION_SECTIONS, 6)                                                  \
    X(GOMP_parallel_loop_static, REGION_LOOP, 8)                                                   \
    X(GOMP_parallel_loop_dynamic, REGION_LOOP, 8)                                                  \
    X(GOMP_parallel_loop_guided, REGION_LOOP, 8)                                                   \
    X(GOMP_parallel_loop_nonmonotonic_dynamic, REGION_LOOP, 8)                                     \
    X(GOMP_parallel_loop_nonmonotonic_guided, REGION_LOOP, 8)                                      \
    X(GOMP_parallel_loop_runtime, REGION_LOOP, 7)                                                  \
    X(GOMP_parallel_loop_nonmonotonic_runtime, REGION_LOOP, 7)                                     \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime, REGION_LOOP, 7)                               \
    X(GOMP_parallel_start, START, 6)                                                               \
    X(GOMP_parallel_sections_start, START_SECTIONS, 6)                                             \
    X(GOMP_parallel_loop_static_start, START_LOOP, 7)                                              \
    X(GOMP_parallel_loop_dynamic_start, START_LOOP, 7)                                             \
    X(GOMP_parallel_loop_guided_start, START_LOOP, 7)                                              \
    X(GOMP_parallel_loop_runtime_start, START_LOOP, 6)                                             \
    X(GOMP_parallel_end, REGION_END, 6)                                                            \
    X(GOMP_teams_reg, TEAMS, 6)

#define GOMP_WORK_ENTRIES(X)                                                                       \
    X(GOMP_loop_static_start, LOOP, 6)                                                             \
    X(GOMP_loop_dynamic_start, LOOP, 6)                                                            \
    X(GOMP_loop_guided_start, LOOP, 6)                                                             \
    X(GOMP_loop_nonmonotonic_dynamic_start, LOOP, 6)                                               \
    X(GOMP_loop_nonmonotonic_guided_start, LOOP, 6)                                                \
    X(GOMP_loop_ordered_static_start, LOOP, 6)                                                     \
    X(GOMP_loop_ordered_dynamic_start, LOOP, 6)                                                    \
    X(GOMP_loop_ordered_guided_start, LOOP, 6)                                                     \
    X(GOMP_loop_runtime_start, LOOP, 6)                                                            \
    X(GOMP_loop_nonmonotonic_runtime_start, LOOP, 6)                                               \
    X(GOMP_loop_maybe_nonmonotonic_runtime_start, LOOP, 6)                                         \
    X(GOMP_loop_ordered_runtime_start, LOOP, 6)                                                    \
    X(GOMP_loop_doacross_static_start, DOACROSS_LOOP, 6)                                           \
    X(GOMP_loop_doacross_dynamic_start, DOACROSS_LOOP, 6)                                          \
    X(GOMP_loop_doacross_guided_start, DOACROSS_LOOP, 6)                                           \
    X(GOMP_loop_doacross_runtime_start, DOACROSS_LOOP, 6)                                          \
    X(GOMP_loop_start, LOOP, 9)                                                                    \
    X(GOMP_loop_ordered_start, LOOP, 9)                                                            \
    X(GOMP_loop_doacross_start, DOACROSS_LOOP, 8)                                                  \
    X(GOMP_loop_ull_static_start, LOOP, 7)                                                         \
    X(GOMP_loop_ull_dynamic_start, LOOP, 7)                                                        \
    X(GOMP_loop_ull_guided_start, LOOP, 7)                                                         \
    X(GOMP_loop_ull_nonmonotonic_dynamic_start, LOOP, 7)                                           \
    X(GOMP_loop_ull_nonmonotonic_guided_start, LOOP, 7)                                            \
    X(GOMP_loop_ull_ordered_static_start, LOOP, 7)                                                 \
    X(GOMP_loop_ull_ordered_dynamic_start, LOOP, 7)                                                \
    X(GOMP_loop_ull_ordered_guided_start, LOOP, 7)                                                 \
    X(GOMP_loop_ull_runtime_start, LOOP, 6)                                                        \
    X(GOMP_loop_ull_nonmonotonic_runtime_start, LOOP, 6)                                           \
    X(GOMP_loop_ull_maybe_nonmonotonic_runtime_start, LOOP, 6)                                     \
    X(GOMP_loop_ull_ordered_runtime_start, LOOP, 6)                                                \
    X(GOMP_loop_ull_doacross_static_start, DOACROSS_LOOP, 6)                                       \
    X(GOMP_loop_ull_doacross_dynamic_start, DOACROSS_LOOP, 6)                                      \
    X(GOMP_loop_ull_doacross_guided_start, DOACROSS_LOOP, 6)                                       \
    X(GOMP_loop_ull_doacross_runtime_start, DOACROSS_LOOP, 6)                                      \
    X(GOMP_loop_ull_start, LOOP, 10)                                                               \
    X(GOMP_loop_ull_ordered_start, LOOP, 10)                                                       \
    X(GOMP_loop_ull_doacross_start, DOACROSS_LOOP, 8)                                              \
    X(GOMP_loop_ordered_static_next, ORDERED_NEXT, 6)                                              \
    X(GOMP_loop_ordered_dynamic_next, ORDERED_NEXT, 6)                                             \
    X(GOMP_loop_ordered_guided_next, ORDERED_NEXT, 6)                                              \
    X(GOMP_loop_ordered_runtime_next, ORDERED_NEXT, 6)                                             \
    X(GOMP_loop_ull_ordered_static_next, ORDERED_NEXT, 6)                                          \
    X(GOMP_loop_ull_ordered_dynamic_next, ORDERED_NEXT, 6)                                         \
    X(GOMP_loop_ull_ordered_guided_next, ORDERED_NEXT, 6)                                          \
    X(GOMP_loop_ull_ordered_runtime_next, ORDERED_NEXT, 6)                                         \
    X(GOMP_sections_start, SECTIONS, 6)                                                            \
    X(GOMP_sections2_start, SECTIONS, 6)                                                           \
    X(GOMP_loop_end, WORK_END, 6)                                                                  \
    X(GOMP_loop_end_cancel, WORK_END, 6)                                                           \
    X(GOMP_sections_end, WORK_END, 6)                                                              \
    X(GOMP_sections_end_cancel, WORK_END, 6)                                                       \
    X(GOMP_loop_end_nowait, WORK_END_NOWAIT, 6)                                                    \
    X(GOMP_sections_end_nowait, WORK_END_NOWAIT, 6)                                                \
    X(GOMP_single_start, SINGLE, 6)                                                                \
    X(GOMP_single_copy_start, SINGLE_COPY, 6)                                                      \
    X(GOMP_single_copy_end, SINGLE_COPY_END, 6)                                                    \
    X(GOMP_barrier, BARRIER, 1)                                                                    \
    X(GOMP_barrier_cancel, BARRIER, 1)

#define GOMP_MUTEX_ENTRIES(X)                                                                      \
    X(GOMP_critical_start, CRITICAL, 1)                                                            \
    X(GOMP_critical_end, CRITICAL_END, 1)                                                          \
    X(GOMP_critical_name_start, NAMED_CRITICAL, 1)                                                 \
    X(GOMP_critical_name_end, NAMED_CRITICAL_END, 1)                                               \
    X(GOMP_atomic_start, ATOMIC, 1)                                                                \
    X(GOMP_atomic_end, ATOMIC_END, 1)                                                              \
    X(GOMP_ordered_start, ORDERED, 1)                                                              \
    X(GOMP_ordered_end, ORDERED_END, 1)                                                            \
    X(omp_set_lock, LOCK, 1)                                                                       \
    X(omp_set_lock_, LOCK, 1)                                                                      \
    X(omp_set_nest_lock, LOCK, 1)                                                                  \
    X(omp_set_nest_lock_, LOCK, 1)                                                                 \
    X(omp_test_lock, LOCK_TEST, 1)                                                                 \
    X(omp_test_lock_, LOCK_TEST, 1)                                                                \
    X(omp_test_nest_lock, LOCK_TEST, 1)                                                            \
    X(omp_test_nest_lock_, LOCK_TEST, 1)                                                           \
    X(omp_unset_lock, LOCK_END, 1)                                                                 \
    X(omp_unset_lock_, LOCK_END, 1)                                                                \
    X(omp_unset_nest_lock, LOCK_END, 1)                                                            \
    X(omp_unset_nest_lock_, LOCK_END, 1)

/* These have an argument for each loop of the nest: see gomp/doacross.h. */
#define GOMP_DOACROSS_ENTRIES(X)                                                                   \
    X(GOMP_doacross_wait, DOACROSS, 8)                                                             \
    X(GOMP_doacross_ull_wait, DOACROSS, 8)

#define GOMP_TASK_ENTRIES(X)                                                                       \
    X(GOMP_task, TASK, 10)                                                                         \
    X(GOMP_taskloop, TASKLOOP, 11)                                                                 \
    X(GOMP_taskloop_ull, TASKLOOP, 11)                                                             \
    X(GOMP_target_ext, TARGET, 9)                                                                  \
    X(GOMP_taskwait, TASKWAIT, 6)                                                                  \
    X(GOMP_taskwait_depend, TASKWAIT, 6)                                                           \
    X(GOMP_taskgroup_start, TASKGROUP, 6)                                                          \
    X(GOMP_taskgroup_end, TASKGROUP_END, 6)

#define GOMP_ENTRIES(X)                                                                            \
    GOMP_REGION_ENTRIES(X)                                                                         \
    GOMP_WORK_ENTRIES(X) GOMP_MUTEX_ENTRIES(X) GOMP_DOACROSS_ENTRIES(X) GOMP_TASK_ENTRIES(X)

#endif
