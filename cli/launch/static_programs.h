/* Warns of programs that have no dynamic loader, and so ignore LD_PRELOAD. */
#ifndef MPIPROF_CLI_STATIC_PROGRAMS_H
#define MPIPROF_CLI_STATIC_PROGRAMS_H

/* Looks at the command's program or, if that is a launcher, at the programs that it starts. */
void static_programs_warn(char *const *command);

#endif
