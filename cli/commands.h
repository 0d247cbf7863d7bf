/* The subcommands. Each gets the arguments from its own name on, and returns the exit status. */
#ifndef MPIPROF_CLI_COMMANDS_H
#define MPIPROF_CLI_COMMANDS_H

int command_run(int argc, char **argv);
int command_report(int argc, char **argv);
int command_annotate(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_scaling(int argc, char **argv);
int command_list(int argc, char **argv);
int command_status(int argc, char **argv);
int command_control(int argc, char **argv);
int command_recover(int argc, char **argv);
int command_clean(int argc, char **argv);
int command_doctor(int argc, char **argv);

#endif
