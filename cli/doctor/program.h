/* Checks a program's file and the libraries that it would load, without running it. */
#ifndef MPIPROF_CLI_DOCTOR_PROGRAM_H
#define MPIPROF_CLI_DOCTOR_PROGRAM_H

void check_program(const char *program);

#endif
