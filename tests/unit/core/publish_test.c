#include "common/core/output/publish.h"
#include "tests/unit/core/isolated.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char author[16] = "new";
static bool disk_is_full;
static pthread_barrier_t *starting_line;

static bool save(const struct profile *profile, const struct analysis *analysis, bool packs,
                 FILE *stream)
{
    (void)profile, (void)analysis, (void)packs;
    return fputs(author, stream) >= 0;
}

static bool write_report(const struct analysis *analysis, const char *saved_as, FILE *stream)
{
    (void)analysis;
    /* Holds each racer until all have chosen the same name. */
    if (starting_line)
        pthread_barrier_wait(starting_line);
    starting_line = NULL;
    fprintf(stream, "%s %s", author, saved_as);
    errno = ENOSPC;
    return !disk_is_full;
}

/* Files from the first second of 1970 are an earlier run's. */
static const struct prefix replacing = {.path = "run", .replaces_before_unix_ns = 2000000000},
                           keeping = {.path = "run"};
static char stem[PATH_MAX];

static bool publish(const struct prefix *prefix)
{
    static const struct profile_writer writer = {.save = save, .write_report = write_report};
    struct profile profile = {.sets[ROWS_JOB].rows = &(struct job_row){.end = "finalize"}};
    struct publication publication;
    bool published =
        publish_report(prefix, &(struct contents){&writer, &profile, NULL}, &publication);
    memcpy(stem, publication.stem, sizeof stem);
    return published;
}

static const char old_profile[] =
    "{\"format\": \"mpiprof\", \"version\": 1,\n\"job\": [\n  {\"end\": \"exit\"}]}\n";
static const char old_text[] = "./app  |  1 rank\n\nTime summed over all threads: 1 s\n";

static void write_old_file(const char *path)
{
    write_file(path, strstr(path, ".json") ? old_profile : old_text);
    CU_ASSERT_EQUAL(utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
}

ISOLATED_TEST(an_earlier_runs_files_are_replaced_but_not_this_runs)
{
    write_old_file("run.json");
    write_old_file("run.txt");
    CU_ASSERT(publish(&replacing) && publish(&replacing));
    CU_ASSERT_STRING_EQUAL(stem, "run.2");
    CU_ASSERT_STRING_EQUAL(contents_of("run.json"), "new");
    CU_ASSERT_STRING_EQUAL(contents_of("run.txt"), "new run.json");
    CU_ASSERT_STRING_EQUAL(contents_of("run.2.txt"), "new run.2.json");
    CU_ASSERT_EQUAL(count_entries("."), 4);
}

ISOLATED_TEST(either_file_or_a_folder_takes_a_name)
{
    write_old_file("run.txt");
    REQUIRE(mkdir("run.2.json", 0700) == 0);
    CU_ASSERT(publish_check_writable(&keeping, stem));
    CU_ASSERT_STRING_EQUAL(stem, "run.3");
    CU_ASSERT(publish(&keeping));
    CU_ASSERT_STRING_EQUAL(stem, "run.3");
    CU_ASSERT_STRING_EQUAL(contents_of("run.txt"), old_text);
}

ISOLATED_TEST(a_failed_write_keeps_the_old_files_and_leaves_no_draft)
{
    write_old_file("run.json");
    write_old_file("run.txt");
    disk_is_full = true;
    CU_ASSERT(!publish(&replacing) && errno == ENOSPC);
    CU_ASSERT_STRING_EQUAL(contents_of("run.json"), old_profile);
    CU_ASSERT_EQUAL(count_entries("."), 2);
}

static void race(void)
{
    enum { RACERS = 8 };
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    starting_line = mmap(NULL, sizeof *starting_line, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(starting_line != MAP_FAILED);
    pthread_barrier_init(starting_line, &shared, RACERS);
    pid_t racers[RACERS];
    for (int n = 0; n < RACERS; n++) {
        snprintf(author, sizeof author, "%d", n);
        racers[n] = fork();
        if (racers[n] == 0) {
            alarm(60);
            _exit(!publish(&replacing));
        }
    }
    for (int n = 0; n < RACERS; n++)
        CU_ASSERT(child_succeeds(racers[n]));

    unsigned authors = 0;
    for (int number = 1; number <= RACERS; number++) {
        char json[32], text[32], expected[64];
        snprintf(json, sizeof json, number > 1 ? "run.%d.json" : "run.json", number);
        snprintf(text, sizeof text, number > 1 ? "run.%d.txt" : "run.txt", number);
        int racer = contents_of(json)[0] - '0';
        REQUIRE(racer >= 0 && racer < RACERS);
        authors |= 1U << racer;
        snprintf(expected, sizeof expected, "%d %s", racer, json);
        CU_ASSERT_STRING_EQUAL(contents_of(text), expected);
    }
    CU_ASSERT_EQUAL(authors, (1U << RACERS) - 1);
    CU_ASSERT_EQUAL(count_entries("."), 2 * RACERS);
}

ISOLATED_TEST(racers_for_a_free_prefix_each_get_a_matching_pair)
{
    race();
}

ISOLATED_TEST(only_one_racer_replaces_an_earlier_run)
{
    write_old_file("run.json");
    write_old_file("run.txt");
    race();
}
