#include "common/base/string_pool.h"
#include "tests/unit/unit.h"

#include <stdio.h>

TEST(equal_strings_share_one_copy_that_never_moves)
{
    enum { STRINGS = 1000 };
    const char *first[STRINGS];
    char text[16];
    struct string_pool pool;
    string_pool_init(&pool);
    for (int n = 0; n < STRINGS; n++) {
        snprintf(text, sizeof text, "%d", n);
        first[n] = string_pool_intern(&pool, text);
    }
    for (int n = 0; n < STRINGS; n++) {
        snprintf(text, sizeof text, "%d", n);
        CU_ASSERT_STRING_EQUAL(first[n], text);
        CU_ASSERT_PTR_EQUAL(string_pool_intern(&pool, text), first[n]);
    }
    CU_ASSERT_STRING_EQUAL(string_pool_intern(&pool, ""), "");
    string_pool_release(&pool);
}
