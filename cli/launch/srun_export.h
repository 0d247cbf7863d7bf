/* Gets the profiler past an srun that is told to export no variables, or only some. */
#ifndef MPIPROF_CLI_SRUN_EXPORT_H
#define MPIPROF_CLI_SRUN_EXPORT_H

/* Adds our libraries and settings, and nothing else, to the lists in the environment and on an srun
 * command's line. Call when the environment is complete. */
void srun_export_profiler(char **command);

#endif
