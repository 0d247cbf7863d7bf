/* Reads an mpirun, mpiexec or srun command line, as far as can be done with certainty. */
#ifndef MPIPROF_CLI_LAUNCHER_LINE_H
#define MPIPROF_CLI_LAUNCHER_LINE_H

/* Calls `visit` with each program that a launcher's command starts. A program that follows an
 * unknown option is passed over, since it might be that option's value. */
void launcher_line_visit(char *const *command, void (*visit)(const char *program));

/* Calls `visit` with the place of each word that is certainly one of the launcher's options. */
void launcher_line_visit_options(char **command, void (*visit)(char **option));

#endif
