#include "report/base/phrases.h"

#include "tests/unit/unit.h"

#define READS(phrase, expected) CU_ASSERT_STRING_EQUAL((phrase).text, expected)

TEST(figures_keep_three_digits_across_units)
{
    READS(phrase_time(999), "999 ns");
    READS(phrase_time(9996), "10.0 us");
    READS(phrase_time(999600), "1.00 ms");
    READS(phrase_time(INT64_C(7200000000000)), "7200 s");
    READS(phrase_bytes(1023), "1023 B");
    READS(phrase_bytes(INT64_C(3221225472)), "3.00 GiB");
    READS(phrase_count(1002003), "1,002,003");
}

TEST(unknown_is_not_zero)
{
    READS(phrase_time(UNKNOWN), "-");
    READS(phrase_time(0), "0");
    READS(phrase_count(UNKNOWN), "-");
    READS(phrase_estimate(phrase_time(UNKNOWN), true), "-");
    READS(phrase_share(0, 0), "-");
}

TEST(a_share_is_not_rounded_to_none_or_all)
{
    READS(phrase_share(1, 8), "12.5%");
    READS(phrase_share(1, 100000), "<0.1%");
    READS(phrase_share(99999, 100000), ">99.9%");
    READS(phrase_share(5, 5), "100.0%");
}

TEST(users_text_is_made_printable_and_shortened)
{
    READS(phrase_text("a\x1b[2J\xff"), "a\\x1b[2J\\xff");
    READS(phrase_keep_end(phrase_text("0123456789"), 7), "...6789");
    READS(phrase_keep_start("0123456789", 7), "0123...");
    READS(phrase_keep_ends("0123456789", 9), "01...6789");
    READS(phrase_keep_ends("0123456789", 10), "0123456789");
}
