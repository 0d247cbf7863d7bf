/* Names that are long, deep, or made to expand without bound. */
#include "report/symbols/demangle.h"
#include "tests/unit/unit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *text;
static size_t text_bytes;

static FILE *start_name(const char *start)
{
    FILE *stream = open_memstream(&text, &text_bytes);
    fputs(start, stream);
    return stream;
}

static void repeat(FILE *stream, const char *piece, int count)
{
    while (count-- > 0)
        fputs(piece, stream);
}

/* pair<T, T>, where T is the same one level down. `earlier` counts the substitutions before it. */
static void write_doubling_type(FILE *stream, int depth, int earlier)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    fputs("4pairI", stream);
    for (int level = 1; level < depth; level++)
        fprintf(stream, "S%c_I", digits[earlier - 1]);
    fputs("iiE", stream);
    for (int number = earlier; number < earlier + depth - 1; number++)
        fprintf(stream, "S%.*s%c_E", number >= 36, &digits[number / 36], digits[number % 36]);
}

static void *demangle_text(void *unused)
{
    (void)unused;
    return demangle(text);
}

/* On a stack far smaller than the names would need. */
static char *finish_name(FILE *stream, const char *end)
{
    fputs(end, stream);
    fclose(stream);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 512 << 10);
    pthread_t thread;
    void *name = NULL;
    if (pthread_create(&thread, &attributes, demangle_text, NULL) == 0)
        pthread_join(thread, &name);
    pthread_attr_destroy(&attributes);
    free(text);
    return name;
}

static bool reads_as(FILE *stream, const char *end, const char *expected)
{
    char *name = finish_name(stream, end);
    bool is_right = name && strcmp(name, expected) == 0;
    if (!is_right)
        fprintf(stderr, "expected %s, not %.200s\n", expected, name ? name : "nothing");
    free(name);
    return is_right;
}

TEST(a_name_under_the_limit_is_whole)
{
    FILE *stream = start_name("_Z6nestedI");
    write_doubling_type(stream, 14, 1);
    char *name = finish_name(stream, "Evv");
    REQUIRE(name);
    size_t bytes = strlen("pair<int, int>");
    for (int level = 1; level < 14; level++)
        bytes = 2 * bytes + strlen("pair<,  >");
    CU_ASSERT_EQUAL(strlen(name), bytes + strlen("nested< >"));
    free(name);
}

TEST(a_name_that_expands_without_bound_loses_its_arguments)
{
    FILE *stream = start_name("_ZNK4mesh4GridI");
    write_doubling_type(stream, 60, 2);
    CU_ASSERT(reads_as(stream, "E4swapIiEEvv", "mesh::Grid<>::swap<>"));

    stream = start_name("_ZZNK4GridI");
    write_doubling_type(stream, 60, 1);
    CU_ASSERT(reads_as(stream, "E5solveEiENKUliE_clEi", "Grid<>::solve::{lambda()#1}::operator()"));
}

/* libiberty searches the pattern for a pack before it prints any of it. */
TEST(a_name_that_takes_for_ever_and_prints_nothing_is_stopped)
{
    FILE *stream = start_name("_ZN4GridIDp");
    write_doubling_type(stream, 60, 1);
    CU_ASSERT(reads_as(stream, "E4swapEv", "Grid<>::swap"));
}

/* libiberty parses each conversion's arguments twice. */
TEST(a_name_that_cannot_be_parsed_in_time_keeps_its_start)
{
    FILE *stream = start_name("_ZN4GridIiEcv");
    repeat(stream, "T_I", 80);
    repeat(stream, "E", 80);
    CU_ASSERT(reads_as(stream, "Ev", "Grid<>::..."));
}

TEST(deep_and_wide_names_overflow_no_stack)
{
    static const char *const levels[] = {"P", "1aI", "J", "PFv", "A1_", "Xng", "N1aI", "Z1aI"};
    for (size_t index = 0; index < sizeof levels / sizeof *levels; index++) {
        FILE *stream = start_name("_Z4deepI");
        repeat(stream, levels[index], 50000);
        CU_ASSERT(reads_as(stream, "iEvv", "deep<>"));
    }
    FILE *stream = start_name("_ZN4GridIJ");
    repeat(stream, "5Field", 20000);
    CU_ASSERT(reads_as(stream, "EE4wideEv", "Grid<>::wide"));

    stream = start_name("_Z4hugeI");
    repeat(stream, "P", 2000000);
    CU_ASSERT(reads_as(stream, "iEvv", "huge<>"));
}
