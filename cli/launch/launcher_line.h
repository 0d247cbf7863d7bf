/* Reads an mpirun, mpiexec or srun command line, as far as can be done with certainty. */
#ifndef MPIPROF_CLI_LAUNCHER_LINE_H
#define MPIPROF_CLI_LAUNCHER_LINE_H

/* Visits the place of each word that is certainly one of the launcher's options, and each program
 * that it starts. A program that follows an unknown option is passed over, since it might be that
 * option's value. Either function may be NULL. */
void launcher_line_visit(char **command, void (*visit_option)(char **option),
                         void (*visit_program)(const char *program));

#endif
