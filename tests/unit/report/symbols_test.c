#include "report/base/template_arguments.h"
#include "report/symbols/demangle.h"
#include "report/symbols/elf_files.h"
#include "report/symbols/imports.h"
#include "report/symbols/lambdas.h"
#include "report/symbols/locate.h"
#include "tests/unit/report/example.h"
#include "tests/unit/unit.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#define THIS_PROGRAM "/proc/self/exe"

static bool demangles(const char *linked, const char *expected)
{
    char *name = demangle(linked);
    bool is_right = name && strcmp(name, expected) == 0;
    free(name);
    return is_right;
}

TEST(a_lambda_is_named_after_where_it_was_written)
{
    static const struct {
        const char *spelled;
        int line;
        const char *name;
    } cases[] = {
        {"main::{unnamed#1}::operator()", 12, "lambda at line 12 in main"},
        {"main::$_1::operator()", 0, "lambda 2 in main"},
        {"Grid::relax(int) const::{lambda(int)#3}::operator()", 0, "lambda 3 in Grid::relax"},
        {"(anonymous namespace)::f()::{lambda(auto:1)#1}::operator()<int>", 0,
         "lambda 1 in (anonymous namespace)::f"},
        {"void f<int>(g()::{lambda()#4})::{lambda()#1}::operator()() "
         "const::{lambda()#2}::operator()",
         0, "lambda 2 in f<>"},
        {"Solver::operator()(int)::{lambda()#1}::operator()", 7,
         "lambda at line 7 in Solver::operator()"},
        {"{lambda()#1}::operator()", 3, "lambda at line 3"},
        {"Functor::operator()", 3, "Functor::operator()"},
        {"Each<main::{lambda()#1}>::operator()", 3, "Each<main::{lambda()#1}>::operator()"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        char *name = name_if_lambda(strdup(cases[index].spelled), cases[index].line);
        REQUIRE(name);
        CU_ASSERT_STRING_EQUAL(name, cases[index].name);
        free(name);
    }
}

TEST(names_read_as_the_programmer_wrote_them)
{
    CU_ASSERT(demangles("_ZN4mesh4Grid4swapEi", "mesh::Grid::swap"));
    CU_ASSERT(demangles("_ZN4mesh4Grid4swapEi._omp_fn.3", "mesh::Grid::swap"));
    CU_ASSERT(demangles("solve.constprop.0.cold", "solve"));
    CU_ASSERT(demangles("__halo_MOD_exchange", "halo::exchange"));
    CU_ASSERT(demangles("_Z9short", "_Z9short"));
    CU_ASSERT(demangles(".omp_outlined..2", ".omp_outlined..2"));
}

TEST(template_arguments_are_told_from_operators)
{
    static struct {
        char name[80];
        const char *shortened;
    } cases[] = {
        {"grid<pair<int, int>, 3>::operator<< <char>", "grid<>::operator<< <>"},
        {"each<a::operator<(a)::{lambda()#1}>::run", "each<>::run"},
        {"each<&a::operator->, &a::operator>>, int>::operator>", "each<>::operator>"},
        {"cwise_operator<int>::operator<=>", "cwise_operator<>::operator<=>"},
        {"token<'<', ((1)>(2)), (1)<(2)>::run<'>'>", "token<>::run<>"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        empty_template_arguments(cases[index].name);
        CU_ASSERT_STRING_EQUAL(cases[index].name, cases[index].shortened);
    }
}

__attribute__((noinline)) static int64_t offset_of_call(void)
{
    char *inside = (char *)__builtin_return_address(0) - 1;
    Dl_info info;
    struct link_map *map = NULL;
    dladdr1(inside, &info, (void **)&map, RTLD_DL_LINKMAP);
    return map ? (int64_t)((uintptr_t)inside - map->l_addr) : UNKNOWN;
}

ALWAYS_INLINE struct location_row inlined_place(const char *module)
{
    return (struct location_row){module, offset_of_call(), __func__, __FILE__, .line = __LINE__};
}

static const struct location_row *locate(struct profile *profile, const struct location_row *place)
{
    example_init(profile);
    struct mpi_call_row call = example_call("MPI_Send", place->offset, 0, 1);
    call.module = place->module;
    profile_add(profile, ROWS_MPI_CALLS, &call);
    profile_add(profile, ROWS_MODULES, &(struct module_row){place->module, .path = THIS_PROGRAM});
    profile_normalize(profile);
    symbols_locate(profile);
    return profile_find(profile, ROWS_LOCATIONS, place);
}

TEST(an_inlined_call_has_its_own_function_and_line)
{
    struct profile profile;
    struct location_row expected = inlined_place(THIS_PROGRAM);
    const struct location_row *found = locate(&profile, &expected);
    REQUIRE(found && found->function && found->file);
    CU_ASSERT_STRING_EQUAL(found->function, expected.function);
    CU_ASSERT(says(found->file, "report/symbols_test.c"));
    CU_ASSERT_EQUAL(found->line, expected.line);
    CU_ASSERT_EQUAL(profile.sets[ROWS_SOURCES].count, 0);
    profile_release(&profile);
}

TEST(a_file_of_another_build_names_nothing)
{
    struct profile profile;
    struct location_row place = inlined_place("0123456789abcdef");
    const struct location_row *found = locate(&profile, &place);
    REQUIRE(found && profile.sets[ROWS_SOURCES].count == 1);
    CU_ASSERT(!found->function && !found->file && found->line == UNKNOWN);
    const struct source_row *source = profile_row(&profile, ROWS_SOURCES, 0);
    CU_ASSERT(says(source->reason, "no longer the build that ran"));
    profile_release(&profile);
}

struct import {
    const char *name;
    uint64_t slot;
};

static void note_slot(uint64_t slot, const char *name, void *context)
{
    struct import *wanted = context;
    wanted->slot = strcmp(name, wanted->name) == 0 ? slot : wanted->slot;
}

TEST(a_call_says_which_function_of_another_module_it_leads_to)
{
    int64_t before = offset_of_call();
    CU_ASSERT(getppid() >= 0);
    int64_t after = offset_of_call(), calls = 0;
    struct elf_file file;
    struct import wanted = {"getppid", 0};
    REQUIRE(elf_file_open(&file, THIS_PROGRAM));
    imports_list(file.elf, note_slot, &wanted);
    for (int64_t offset = before; offset < after; offset++)
        calls += import_slot_of_call(file.elf, (uint64_t)offset) == wanted.slot;
    CU_ASSERT(wanted.slot != 0 && calls > 0);
    CU_ASSERT_EQUAL(import_slot_of_call(file.elf, (uint64_t)before), 0);
    CU_ASSERT_EQUAL(import_slot_of_call(file.elf, UINT64_MAX - 2), 0);
    elf_file_close(&file);
}
