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
