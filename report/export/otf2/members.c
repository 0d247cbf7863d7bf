#include "report/export/otf2/members.h"

#include "report/base/figures.h"
#include "report/export/events/names.h"

#include <inttypes.h>

struct known_team {
    uint64_t hash;
    struct location **members;
    size_t size;
    OTF2_CommRef number;
};

struct host {
    uint64_t name; /* a string's number */
    OTF2_SystemTreeNodeRef node;
};

void members_open(struct members *members, struct exported_run *run)
{
    *members = (struct members){run, CATALOGUE_OF(struct location, event_count, &run->arena),
                                .teams = CATALOGUE_OF(struct known_team, members, &run->arena)};
}

void members_release(struct members *members)
{
    catalogue_close(&members->locations, NULL);
    catalogue_close(&members->teams, NULL);
}

struct location *members_location(struct members *members, int64_t rank, int64_t thread)
{
    return catalogue_item(&members->locations, &(struct location){rank, .thread = thread});
}

OTF2_CommRef members_team(struct members *members, int64_t rank, const struct team *team)
{
    struct known_team *known =
        catalogue_item(&members->teams, &(struct known_team){.hash = team->hash});
    if (known && !known->members) {
        known->number =
            (OTF2_CommRef)(members->run->trace->communicator_count + members->teams.count - 1);
        known->members = arena_array(&members->run->arena, team->size, sizeof(struct location *));
        for (; known->members && known->size < team->size; known->size++)
            known->members[known->size] =
                members_location(members, rank, team->threads[known->size]);
    }
    return known ? known->number : OTF2_UNDEFINED_COMM;
}

static int by_rank_and_thread(const void *left, const void *right)
{
    const struct location *a = left, *b = right;
    return a->rank != b->rank ? figure_order(a->rank, b->rank) : figure_order(a->thread, b->thread);
}

void members_finish(struct members *members)
{
    for (int64_t rank = 0; rank < members->run->analysis->job.row->ranks; rank++)
        members_location(members, rank, 0);
    catalogue_close(&members->locations, by_rank_and_thread);
    for (size_t index = 0; index < members->locations.count; index++)
        ((struct location *)members->locations.items[index])->index = index;
}

static OTF2_SystemTreeNodeRef define_host(struct definitions *definitions, struct catalogue *hosts,
                                          int64_t rank)
{
    struct exported_run *run = definitions->run;
    const struct rank_row *row =
        profile_find(run->analysis->profile, ROWS_RANKS, &(struct rank_row){.rank = rank});
    OTF2_StringRef name = define_string(
        definitions, row && row->host ? name_copy(&run->arena, row->host) : "[unknown hosts]");
    struct host *host = catalogue_item(hosts, &(struct host){name, MACHINE_NODE});
    if (host && host->node == MACHINE_NODE) {
        host->node = MACHINE_NODE + (OTF2_SystemTreeNodeRef)hosts->count;
        OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions->writer, host->node, name,
                                                 define_string(definitions, "node"), MACHINE_NODE);
        if (row && row->host)
            OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(definitions->writer, host->node,
                                                           OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
    return host ? host->node : MACHINE_NODE;
}

static void define_locations(const struct members *members, struct definitions *definitions)
{
    struct exported_run *run = members->run;
    struct catalogue hosts = CATALOGUE_OF(struct host, node, &run->arena);
    for (int64_t rank = 0; rank < run->analysis->job.row->ranks; rank++) {
        OTF2_SystemTreeNodeRef host = define_host(definitions, &hosts, rank);
        OTF2_GlobalDefWriter_WriteLocationGroup(
            definitions->writer, (OTF2_LocationGroupRef)rank,
            define_string(definitions, name_format(&run->arena, "rank %" PRId64, rank)),
            OTF2_LOCATION_GROUP_TYPE_PROCESS, host, OTF2_UNDEFINED_LOCATION_GROUP);
    }
    catalogue_close(&hosts, NULL);
    for (size_t index = 0; index < members->locations.count; index++) {
        const struct location *location = members->locations.items[index];
        const char *name =
            name_thread(&run->arena, run->analysis->profile, location->rank, location->thread);
        OTF2_GlobalDefWriter_WriteLocation(definitions->writer, location_number(location),
                                           define_string(definitions, name),
                                           OTF2_LOCATION_TYPE_CPU_THREAD, location->event_count,
                                           (OTF2_LocationGroupRef)location->rank);
    }
}

struct group_writer {
    struct definitions *definitions;
    uint64_t *list; /* has room for every location */
    uint32_t size;
    OTF2_GroupRef next;
};

/* Writes the list, and empties it. Records name their peers by world rank, which is the one way
 * that ViTE reads rightly. */
static OTF2_GroupRef define_group(struct group_writer *groups, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm)
{
    bool has_peers = type == OTF2_GROUP_TYPE_COMM_GROUP && paradigm == OTF2_PARADIGM_MPI;
    OTF2_GlobalDefWriter_WriteGroup(
        groups->definitions->writer, groups->next, define_string(groups->definitions, ""), type,
        paradigm, has_peers ? OTF2_GROUP_FLAG_GLOBAL_MEMBERS : OTF2_GROUP_FLAG_NONE, groups->size,
        groups->list);
    groups->size = 0;
    return groups->next++;
}

static OTF2_GroupRef define_side(struct group_writer *groups,
                                 const struct trace_communicator *communicator, int side)
{
    int64_t ranks = groups->definitions->run->analysis->job.row->ranks;
    for (int32_t index = 0; index < communicator->sizes[side] && groups->size < ranks; index++)
        if (communicator->members[side][index] >= 0)
            groups->list[groups->size++] = (uint64_t)communicator->members[side][index];
    return define_group(groups, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI);
}

static void define_communicators(struct group_writer *groups)
{
    struct definitions *definitions = groups->definitions;
    const struct exported_run *run = definitions->run;
    for (; groups->size < run->analysis->job.row->ranks; groups->size++)
        groups->list[groups->size] = location_number(&(struct location){.rank = groups->size});
    define_group(groups, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI);
    for (OTF2_CommRef index = 0; index < run->trace->communicator_count; index++) {
        const struct trace_communicator *communicator = &run->trace->communicators[index];
        OTF2_StringRef name = define_string(definitions, run->communicator_names[index]);
        OTF2_GroupRef first = define_side(groups, communicator, 0);
        if (communicator->sizes[1])
            OTF2_GlobalDefWriter_WriteInterComm(definitions->writer, index, name, first,
                                                define_side(groups, communicator, 1),
                                                OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
        else
            OTF2_GlobalDefWriter_WriteComm(definitions->writer, index, name, first,
                                           OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
}

static void define_teams(struct group_writer *groups, const struct members *members)
{
    for (; groups->size < members->locations.count; groups->size++)
        groups->list[groups->size] = location_number(members->locations.items[groups->size]);
    define_group(groups, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP);
    for (size_t index = 0; index < members->teams.count; index++) {
        const struct known_team *team = members->teams.items[index];
        for (; groups->size < team->size; groups->size++)
            groups->list[groups->size] = team->members[groups->size]->index;
        OTF2_GroupRef group =
            define_group(groups, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP);
        const char *name = name_format(&members->run->arena, "team %zu", index);
        OTF2_GlobalDefWriter_WriteComm(groups->definitions->writer, team->number,
                                       define_string(groups->definitions, name), group,
                                       OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
}

void members_define(const struct members *members, struct definitions *definitions)
{
    struct exported_run *run = members->run;
    struct group_writer groups = {
        definitions, .list = arena_array(&run->arena, members->locations.count, sizeof(uint64_t))};
    if (run->arena.out_of_memory)
        return;
    define_locations(members, definitions);
    if (run->trace->communicator_count)
        define_communicators(&groups);
    if (members->teams.count)
        define_teams(&groups, members);
}
