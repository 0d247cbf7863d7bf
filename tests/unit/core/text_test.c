#include "common/base/text.h"
#include "tests/unit/core/isolated.h"

TEST(a_copy_is_cut_and_stays_inside_its_buffer)
{
    char buffer[] = "#######";
    text_copy(buffer, 4, "abcdef");
    CU_ASSERT_EQUAL(memcmp(buffer, "abc\0###", sizeof buffer), 0);
    text_copy(buffer, 1, "abcdef");
    CU_ASSERT_STRING_EQUAL(buffer, "");
}

TEST(append_says_whether_all_fitted)
{
    char buffer[6] = "ab";
    CU_ASSERT(text_append(buffer, sizeof buffer, "%d", 123));
    CU_ASSERT_FALSE(text_append(buffer, sizeof buffer, "x"));
    CU_ASSERT_STRING_EQUAL(buffer, "ab123");
    buffer[2] = '\0';
    CU_ASSERT_FALSE(text_append(buffer, sizeof buffer, "%d", 4567));
    CU_ASSERT_STRING_EQUAL(buffer, "ab456");
}

TEST(trimming_respects_both_limits)
{
    char buffer[8];
    text_copy_trimmed(buffer, sizeof buffer, " \ta b\r\n", 99);
    CU_ASSERT_STRING_EQUAL(buffer, "a b");
    text_copy_trimmed(buffer, sizeof buffer, " ab cd", 4);
    CU_ASSERT_STRING_EQUAL(buffer, "ab");
    text_copy_trimmed(buffer, 3, "  abcdef", 99);
    CU_ASSERT_STRING_EQUAL(buffer, "ab");
    text_copy_trimmed(buffer, sizeof buffer, "   ", 99);
    CU_ASSERT_STRING_EQUAL(buffer, "");
}

TEST(base_names_and_prefixes)
{
    CU_ASSERT_STRING_EQUAL(text_base_name("/a/b.c"), "b.c");
    CU_ASSERT_STRING_EQUAL(text_base_name("b.c"), "b.c");
    CU_ASSERT_STRING_EQUAL(text_base_name("a/"), "");
    CU_ASSERT(text_starts_with("mca_io", "mca_"));
    CU_ASSERT_FALSE(text_starts_with("mca", "mca_"));
}

ISOLATED_TEST(a_long_file_is_cut_and_a_missing_one_is_empty)
{
    char buffer[4];
    write_file("file", "abcdef");
    CU_ASSERT_EQUAL(text_read_file("file", buffer, sizeof buffer), 3);
    CU_ASSERT_STRING_EQUAL(buffer, "abc");
    CU_ASSERT_EQUAL(text_read_file("missing", buffer, sizeof buffer), 0);
    CU_ASSERT_STRING_EQUAL(buffer, "");
}
