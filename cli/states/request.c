#include "cli/states/request.h"

#include "common/base/message.h"
#include "common/base/settings.h"

#include <stdlib.h>
#include <unistd.h>

void request_survey(struct survey *survey, char **paths)
{
    settings_load(environ);
    if (!*paths)
        survey_add(survey, "");
    for (; *paths; paths++)
        survey_add(survey, *paths);
    survey_find_jobs(survey);
}

bool request_job(struct survey *survey, const char *typed)
{
    if (!typed)
        return true;
    char *rest;
    int64_t pid = strtoll(typed, &rest, 10);
    for (size_t index = 0; !*rest && index < survey->job_count; index++)
        if (survey->jobs[index].states->pid == pid) {
            survey->jobs[0] = survey->jobs[index];
            survey->job_count = 1;
            return true;
        }
    message_print("there is no job %s here. `mpiprof status` lists the jobs.", typed);
    return false;
}
