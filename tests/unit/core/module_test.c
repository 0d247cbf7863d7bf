#include "common/core/code/code_map.h"
#include "common/core/module.h"
#include "common/core/process.h"
#include "tests/unit/core/isolated.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void expect_place(const void *address, const char *file)
{
    Dl_info info;
    struct link_map *map = NULL;
    char path[PATH_MAX];
    REQUIRE(dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP));
    REQUIRE(realpath(file ? file : info.dli_fname, path));
    struct place place = module_place_of((uintptr_t)address);
    CU_ASSERT_EQUAL(place.offset, (uintptr_t)address - map->l_addr);
    /* Not by name, which an emulator with a root of its own changes. */
    struct stat named, expected;
    REQUIRE(lstat(module_path(place.module), &named) == 0 && stat(path, &expected) == 0);
    CU_ASSERT(module_path(place.module)[0] == '/' && named.st_ino == expected.st_ino);
    CU_ASSERT_EQUAL(module_place_of((uintptr_t)address + 1).module, place.module);
}

ISOLATED_TEST(places_agree_with_the_loader)
{
    REQUIRE(process_start());
    expect_place((const void *)expect_place, "/proc/self/exe");
    expect_place(dlsym(RTLD_NEXT, "qsort"), NULL);
}

ISOLATED_TEST(an_address_outside_every_module_has_no_place)
{
    int on_stack = 0;
    REQUIRE(process_start());
    CU_ASSERT_EQUAL(module_place_of((uintptr_t)&on_stack).module, 0);
    CU_ASSERT_STRING_EQUAL(module_path(0), "");
}

ISOLATED_TEST(each_mapping_of_compiled_code_is_looked_up_once)
{
    enum { MAPPINGS = 20, ROUNDS = 10 };
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page * MAPPINGS, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(process_start() && pages != MAP_FAILED);
    for (size_t index = 0; index < MAPPINGS; index++)
        REQUIRE(mprotect(pages + 2 * page * index, page, PROT_READ | PROT_EXEC) == 0);
    struct code_misses misses = {0};
    for (size_t step = 0; step < (size_t)MAPPINGS * ROUNDS; step++)
        REQUIRE(!code_map_find((uintptr_t)pages + 2 * page * (step % MAPPINGS) + step, &misses));
    CU_ASSERT_EQUAL(misses.count, MAPPINGS);
    CU_ASSERT_PTR_NOT_NULL(code_map_find((uintptr_t)expect_place, &misses));
}
