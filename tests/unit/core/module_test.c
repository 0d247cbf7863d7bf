#include "common/core/module.h"
#include "common/core/process.h"
#include "tests/unit/core/isolated.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>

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
