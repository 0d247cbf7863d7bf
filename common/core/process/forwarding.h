/* Open MPI gives the ranks that it starts through ssh only the variables that it is asked to. */
#ifndef MPIPROF_CORE_FORWARDING_H
#define MPIPROF_CORE_FORWARDING_H

/* If this process is Open MPI's launcher, under an `mpiprof run`, asks it to pass on the preload
 * and the settings. Call before its main(). The launcher may be deep in a job script, which is why
 * `mpiprof run` cannot do this. */
void forwarding_arrange(void);

#endif
