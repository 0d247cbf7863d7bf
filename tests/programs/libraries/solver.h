#ifndef MPIPROF_TESTS_LIBRARIES_SOLVER_H
#define MPIPROF_TESTS_LIBRARIES_SOLVER_H

void solver_load(double seconds);
void solver_step(double seconds);
void solver_for_each_thread(void (*kernel)(int thread));
void solver_save(int file);
void solver_pause(unsigned microseconds);

#endif
