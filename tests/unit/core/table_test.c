#include "common/base/table.h"
#include "tests/unit/core/isolated.h"

#include <stdlib.h>

static struct table_entry *claim(struct table *table, uint64_t key)
{
    struct table_entry *entry = table_claim(table, key);
    if (!entry)
        abort();
    return entry;
}

TEST(an_empty_table_finds_nothing_and_can_be_released_twice)
{
    struct table table;
    table_init(&table);
    CU_ASSERT_PTR_NULL(table_find(&table, 1));
    table_release(&table);
    table_release(&table);
    CU_ASSERT_PTR_NULL(table_find(&table, UINT64_MAX));
}

/* Few keys keep the table small, so that runs often wrap around its end. */
TEST(seeded_claims_and_vacations_agree_with_an_array)
{
    enum { MOST_KEYS = 600 };
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round, keys[MOST_KEYS];
        uint32_t key_count = round % 4 ? 48 : MOST_KEYS, count = 0;
        bool present[MOST_KEYS] = {false};
        for (uint32_t n = 0; n < key_count; n++)
            keys[n] = (uint64_t)seeded_below(&seed, UINT32_MAX) << 32 | (n + 1);
        struct table table;
        table_init(&table);
        int wrong = 0;
        for (int step = 0; step < 1000; step++) {
            uint32_t n = seeded_below(&seed, key_count);
            if (present[n])
                table_vacate(&table, table_probe(&table, keys[n]));
            else
                claim(&table, keys[n])->value = &keys[n];
            present[n] = !present[n];
            count = present[n] ? count + 1 : count - 1;
            for (n = 0; n < key_count; n++)
                wrong += table_find(&table, keys[n]) != (present[n] ? &keys[n] : NULL);
        }
        CU_ASSERT_EQUAL(wrong, 0);
        CU_ASSERT_EQUAL(table.count, count);
        table_release(&table);
    }
}

TEST(claiming_a_key_again_keeps_its_value)
{
    struct table table;
    table_init(&table);
    claim(&table, 7)->value = &table;
    CU_ASSERT_PTR_EQUAL(claim(&table, 7)->value, &table);
    CU_ASSERT_EQUAL(table.count, 1);
    table_release(&table);
}
