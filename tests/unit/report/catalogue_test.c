#include "report/base/catalogue.h"
#include "tests/unit/unit.h"

struct counted {
    int64_t key[2];
    int64_t count;
};

static int largest_first(const void *a, const void *b)
{
    return (int)(((const struct counted *)b)->key[1] - ((const struct counted *)a)->key[1]);
}

TEST(each_key_has_one_item_however_many_there_are)
{
    struct arena arena = {0};
    struct catalogue catalogue = CATALOGUE_OF(struct counted, count, &arena);
    for (int64_t step = 0; step < 3000; step++) {
        struct counted *item = catalogue_item(&catalogue, &(struct counted){{7, step % 1000}, 10});
        REQUIRE(item);
        item->count++;
    }
    catalogue_close(&catalogue, largest_first);
    REQUIRE(catalogue.count == 1000);
    for (int64_t index = 0; index < 1000; index++) {
        const struct counted *item = catalogue.items[index];
        CU_ASSERT(item->key[1] == 999 - index && item->count == 13);
    }
    arena_release(&arena);
}

TEST(arrays_that_grow_in_turn_keep_their_items_as_the_old_ones_are_freed)
{
    struct arena arena = {0};
    size_t *lists[2] = {NULL}, counts[2] = {0};
    for (size_t number = 0; number < 2000; number++)
        ARENA_APPEND_UNSHARED(&arena, lists[number % 2], counts[number % 2], number);
    size_t wrong = 0;
    for (size_t number = 0; number < 2000; number++)
        wrong += lists[number % 2][number / 2] != number;
    CU_ASSERT_EQUAL(wrong, 0);
    arena_release(&arena);
}
