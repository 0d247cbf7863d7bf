/* The schemas of MPI, and the readers that turn records into rows. */
#include "common/profile/source_rows.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/mpi/unfinished.h"

#define ROW struct mpi_call_row
DEFINE_SCHEMA_WITH(mpi_calls, SCHEMA_NAMED_MPI_CALLS, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY,
                   RANK_KEY, THREAD_KEY, REQUIRED(calls, SUM, UNIT(COUNT)),
                   REQUIRED(timed_calls, SUM, UNIT(COUNT)), REQUIRED(time_ns, SUM, UNIT(NS)),
                   OPTIONAL(min_ns, MIN, UNIT(NS)), OPTIONAL(max_ns, MAX, UNIT(NS)),
                   REQUIRED(bytes_sent, SUM, UNIT(BYTES)),
                   REQUIRED(bytes_received, SUM, UNIT(BYTES)), REGION_KEY);
#undef ROW

#define ROW struct mpi_size_row
DEFINE_SCHEMA(mpi_sizes, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY,
              REQUIRED(least_bytes, KEY, UNIT(BYTES)), REQUIRED(messages, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct mpi_wait_row
DEFINE_SCHEMA(mpi_waits, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, RANK_KEY, REQUIRED(role, KEY),
              REQUIRED(manner, KEY), OPTIONAL(peer, KEY, ROLE(PEER)), OPTIONAL(size, KEY),
              REQUIRED(least_bytes, KEY, UNIT(BYTES)), REQUIRED(calls, SUM, UNIT(COUNT)),
              REQUIRED(time_ns, SUM, UNIT(NS)), OPTIONAL(min_ns, MIN, UNIT(NS)),
              REQUIRED(between_ns, SUM, UNIT(NS)), REQUIRED(bytes, SUM, UNIT(BYTES)),
              OPTIONAL(usual_ns, MIN, UNIT(NS)));
#undef ROW

#define ROW struct mpi_pair_row
DEFINE_SCHEMA(mpi_pairs, REQUIRED(from, KEY, ROLE(PEER)), REQUIRED(to, KEY, ROLE(PEER)),
              REQUIRED(messages, SUM, UNIT(COUNT)), REQUIRED(bytes, SUM, UNIT(BYTES)));
#undef ROW

#define ROW struct mpi_communicator_row
DEFINE_SCHEMA_WITH(mpi_communicators, SCHEMA_MANY_NAMES | SCHEMA_MPI_CALLS,
                   OPTIONAL(name, KEY, ROLE(NAME)), OPTIONAL(size, KEY, ROLE(QUALIFIER)), PLACE_KEY,
                   RANK_KEY, REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(time_ns, SUM, UNIT(NS)),
                   REQUIRED(bytes_sent, SUM, UNIT(BYTES)),
                   REQUIRED(bytes_received, SUM, UNIT(BYTES)));
#undef ROW

#define ROW struct mpi_file_row
DEFINE_SCHEMA_WITH(mpi_files, SCHEMA_MANY_NAMES, OPTIONAL(path, KEY, ROLE(NAME)), RANK_KEY,
                   REQUIRED(reads, SUM, UNIT(COUNT)), REQUIRED(bytes_read, SUM, UNIT(BYTES)),
                   REQUIRED(read_ns, SUM, UNIT(NS)), REQUIRED(writes, SUM, UNIT(COUNT)),
                   REQUIRED(bytes_written, SUM, UNIT(BYTES)), REQUIRED(write_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct mpi_file_wait_row
DEFINE_SCHEMA(mpi_file_waits, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, RANK_KEY,
              OPTIONAL(file, KEY), OPTIONAL(peer, KEY, ROLE(PEER)), OPTIONAL(size, KEY),
              REQUIRED(min_ns, MIN, UNIT(NS)), REQUIRED(calls, SUM, UNIT(COUNT)),
              REQUIRED(time_ns, SUM, UNIT(NS)), REQUIRED(system_ns, SUM, UNIT(NS)),
              REQUIRED(lead_ns, SUM, UNIT(NS)), REQUIRED(bytes, SUM, UNIT(BYTES)));
#undef ROW

#define ROW struct last_call_row
DEFINE_SCHEMA_WITH(last_calls, SCHEMA_SNAPSHOT, RANK_KEY, THREAD_KEY, REQUIRED(stance, KEY),
                   REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, OPTIONAL(elapsed_ns, MAX, UNIT(NS)));
#undef ROW

#define ROW struct awaited_row
DEFINE_SCHEMA_WITH(awaited, SCHEMA_SNAPSHOT, RANK_KEY, THREAD_KEY, OPTIONAL(peer, KEY, ROLE(PEER)),
                   OPTIONAL(communicator, KEY), REQUIRED(any_source, KEY, UNIT(FLAG)));
#undef ROW

#define ROW struct membership_row
DEFINE_SCHEMA_WITH(memberships, SCHEMA_SNAPSHOT, REQUIRED(communicator, KEY), RANK_KEY,
                   REQUIRED(size, MAX), REQUIRED(collectives, MAX, UNIT(COUNT)));
#undef ROW

static void read_sizes(struct state_reader *reader, const struct mpi_site_record *site,
                       const struct mpi_call_row *call)
{
    for (int bar = 0; bar < SIZE_BARS; bar++) {
        struct mpi_size_row row = {call->name, call->module, call->offset,
                                   size_bar_least_bytes(bar), (int64_t)site->messages[bar]};
        if (row.messages)
            profile_add(reader->profile, ROWS_MPI_SIZES, &row);
    }
}

static void read_mpi_site(struct state_reader *reader, const void *record)
{
    const struct mpi_site_record *site = record;
    if (!site->label.name[0] || !(site->timing.calls || site->bytes[SENT] || site->bytes[RECEIVED]))
        return;
    /* One copy, and no trust in its order of updates: the owner may be in mid-call. */
    struct timing timing = site->timing;
    /* A call that was open at a reset may not have ended. */
    timing.ticks = (int64_t)timing.ticks < 0 ? 0 : timing.ticks;
    uint64_t timed_calls = min_u64(timing.timed_calls, timing.calls);
    struct mpi_call_row row = {
        .name = site->label.name,
        .rank = reader->process->rank,
        .thread = reader->thread,
        .calls = (int64_t)timing.calls,
        .timed_calls = (int64_t)timed_calls,
        .time_ns = reader_ns(reader, timing.ticks),
        .min_ns =
            timed_calls ? reader_ns(reader, min_u64(timing.min_ticks, timing.max_ticks)) : UNKNOWN,
        .max_ns = timed_calls ? reader_ns(reader, timing.max_ticks) : UNKNOWN,
        .bytes_sent = (int64_t)site->bytes[SENT],
        .bytes_received = (int64_t)site->bytes[RECEIVED],
        .named_region = known_region(site->named_region),
    };
    reader_resolve(reader, site->label.place, &row.module, &row.offset);
    profile_add(reader->profile, ROWS_MPI_CALLS, &row);
    read_sizes(reader, site, &row);
}

static void read_mpi_wait(struct state_reader *reader, const void *record)
{
    const struct mpi_wait_record *wait = record;
    bool has_shortest = wait->calls && wait->manner == WAIT_BLOCKED;
    uint64_t usual_ticks = durations_usual_ticks(&wait->durations, wait->first_power);
    struct mpi_wait_row row = {
        .name = wait->label.name,
        .rank = reader->process->rank,
        .role = mpi_wait_role_name(wait),
        .manner = mpi_wait_manner_name(wait),
        .peer = wait->world_peer >= 0 ? wait->world_peer : UNKNOWN,
        .size = wait->ranks > 0 ? wait->ranks : UNKNOWN,
        .least_bytes = size_bar_least_bytes(wait->size_bar % SIZE_BARS),
        .calls = (int64_t)wait->calls,
        .time_ns = reader_ns(reader, wait->ticks),
        .min_ns = has_shortest ? reader_ns(reader, wait->min_ticks) : UNKNOWN,
        .bytes = (int64_t)wait->bytes,
        .usual_ns = usual_ticks ? reader_ns(reader, usual_ticks) : UNKNOWN,
    };
    reader_resolve(reader, wait->label.place, &row.module, &row.offset);
    if (row.name[0] && row.role)
        profile_add(reader->profile, ROWS_MPI_WAITS, &row);
}

static void read_mpi_pair(struct state_reader *reader, const void *record)
{
    const struct mpi_pair_record *pair = record;
    if (pair->messages)
        profile_add(reader->profile, ROWS_MPI_PAIRS,
                    &(struct mpi_pair_row){reader->process->rank, (int64_t)pair->world_rank,
                                           (int64_t)pair->messages, (int64_t)pair->bytes});
}

/* A reset leaves the record, with no traffic. */
static bool has_traffic(const struct traffic *traffic)
{
    return traffic->calls || traffic->ticks || traffic->bytes[SENT] || traffic->bytes[RECEIVED];
}

static void read_mpi_communicator(struct state_reader *reader, const void *record)
{
    const struct mpi_communicator_record *communicator = record;
    struct mpi_communicator_row row = {
        .name = known_text(communicator->name),
        .size = communicator->size,
        .rank = reader->process->rank,
        .calls = (int64_t)communicator->traffic.calls,
        .time_ns = reader_ns(reader, communicator->traffic.ticks),
        .bytes_sent = (int64_t)communicator->traffic.bytes[SENT],
        .bytes_received = (int64_t)communicator->traffic.bytes[RECEIVED],
    };
    reader_resolve(reader, communicator->created_at, &row.module, &row.offset);
    if (has_traffic(&communicator->traffic))
        profile_add(reader->profile, ROWS_MPI_COMMUNICATORS, &row);
}

static void read_mpi_file(struct state_reader *reader, const void *record)
{
    const struct mpi_file_record *file = record;
    struct mpi_file_row row = {
        .path = known_text(file->path),
        .rank = reader->process->rank,
        .bytes_read = (int64_t)file->traffic.bytes[RECEIVED],
        .bytes_written = (int64_t)file->traffic.bytes[SENT],
    };
    *(file->direction == SENT ? &row.writes : &row.reads) = (int64_t)file->traffic.calls;
    *(file->direction == SENT ? &row.write_ns : &row.read_ns) =
        reader_ns(reader, file->traffic.ticks);
    if (has_traffic(&file->traffic))
        profile_add(reader->profile, ROWS_MPI_FILES, &row);
}

static void read_mpi_file_wait(struct state_reader *reader, const void *record)
{
    /* With a file for each of many small groups, the rows would grow with the job. */
    enum { MOST_GROUPS_BY_FILE = 256 };
    const struct mpi_file_wait_record *wait = record;
    bool is_one_of_many =
        wait->ranks > 0 && reader->process->ranks / wait->ranks > MOST_GROUPS_BY_FILE;
    struct mpi_file_wait_row row = {
        .name = wait->label.name,
        .rank = reader->process->rank,
        .file = wait->file && !is_one_of_many ? (int64_t)wait->file : UNKNOWN,
        .peer = wait->world_peer >= 0 ? wait->world_peer : UNKNOWN,
        .size = wait->ranks > 0 ? wait->ranks : UNKNOWN,
        .min_ns = reader_ns(reader, wait->sums.min_ticks),
        .calls = (int64_t)wait->sums.calls,
        .time_ns = reader_ns(reader, wait->sums.ticks),
        .system_ns = reader_ns(reader, wait->sums.system_ticks),
        .lead_ns = reader_ns(reader, wait->sums.lead_ticks),
        .bytes = (int64_t)wait->sums.bytes,
    };
    reader_resolve(reader, wait->label.place, &row.module, &row.offset);
    if (row.name[0] && row.calls)
        profile_add(reader->profile, ROWS_MPI_FILE_WAITS, &row);
}

static const char *check(const struct profile *profile)
{
    const struct job_row *job = profile->sets[ROWS_JOB].rows;
    FOR_EACH_ROW (mpi_pair_row, pair, profile, ROWS_MPI_PAIRS)
        if (rank_is_outside(job, pair->from) || rank_is_outside(job, pair->to))
            return "a pair names a rank outside the job";
    FOR_EACH_ROW (mpi_call_row, call, profile, ROWS_MPI_CALLS) {
        if (call->timed_calls > call->calls)
            return "an MPI site has more timed calls than calls";
        if (call->min_ns > call->max_ns)
            return "an MPI site's shortest call is longer than its longest";
    }
    return NULL;
}

const struct source_rows mpi_rows = {
    .records =
        {
            {RECORD_MPI_SITE, sizeof(struct mpi_site_record), read_mpi_site},
            {RECORD_MPI_WAIT, sizeof(struct mpi_wait_record), read_mpi_wait},
            {RECORD_MPI_PAIR, sizeof(struct mpi_pair_record), read_mpi_pair},
            {RECORD_MPI_COMMUNICATOR, sizeof(struct mpi_communicator_record),
             read_mpi_communicator},
            {RECORD_MPI_FILE, sizeof(struct mpi_file_record), read_mpi_file},
            {RECORD_MPI_FILE_WAIT, sizeof(struct mpi_file_wait_record), read_mpi_file_wait},
            {RECORD_MEMBERSHIP, sizeof(struct membership_record), read_membership},
            {RECORD_THREAD, sizeof(struct thread_record), read_last_call},
        },
    .end_run = end_mpi_calls,
    .check = check,
};
