/* The hosts, ranks and threads of an archive, and their communicators and teams. They are gathered
 * while the events are written, and defined after them. Running out of memory is noted in the run's
 * arena. */
#ifndef MPIPROF_REPORT_EXPORT_OTF2_MEMBERS_H
#define MPIPROF_REPORT_EXPORT_OTF2_MEMBERS_H

#include "report/export/events/teams.h"
#include "report/export/otf2/definitions.h"

struct location {
    int64_t rank, thread;
    uint64_t event_count;
    bool has_file;
    size_t index; /* among all, after members_finish() */
};

struct members {
    struct exported_run *run;
    struct catalogue locations, teams;
};

/* ViTE takes a message's rank for the number of a location. */
static inline OTF2_LocationRef location_number(const struct location *location)
{
    return (uint64_t)location->thread << 32 | (uint64_t)location->rank;
}

void members_open(struct members *members, struct exported_run *run);
void members_release(struct members *members);

/* NULL when out of memory. */
struct location *members_location(struct members *members, int64_t rank, int64_t thread);

/* A communicator of the trace has its index for a number, and the teams follow. */
OTF2_CommRef members_team(struct members *members, int64_t rank, const struct team *team);

/* Adds the main thread of each rank that lacks one, and sorts the locations. */
void members_finish(struct members *members);

void members_define(const struct members *members, struct definitions *definitions);

#endif
