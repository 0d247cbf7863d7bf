/* What the subcommands that read state files share of their command lines. */
#ifndef MPIPROF_CLI_STATES_REQUEST_H
#define MPIPROF_CLI_STATES_REQUEST_H

#include "cli/states/survey.h"

#define JOB_OPTION_HELP "Take only the job that `mpiprof status` gives this number."

/* Surveys the folders and files in `paths`, which ends with NULL, or with none the usual folder. */
void request_survey(struct survey *survey, char **paths);

/* Keeps only the job that the user named, if `typed` is not NULL. Complains if there is none. */
bool request_job(struct survey *survey, const char *typed);

#endif
