#include "common/base/message.h"
#include "common/base/standard_error.h"
#include "tests/unit/core/isolated.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

ISOLATED_TEST(a_message_is_one_line_whatever_it_quotes)
{
    capture_messages();
    message_print("no %s.", "a\nb\033c\177é");
    CU_ASSERT_STRING_EQUAL(captured_messages(), "mpiprof: no a?b?c?é.\n");
}

ISOLATED_TEST(a_message_keeps_only_utf8_that_is_text)
{
    capture_messages();
    message_print("%s", "\u20ac\U0001f600 \302\233 \233 \300\233 \342\200 \377");
    CU_ASSERT_STRING_EQUAL(captured_messages(), "mpiprof: \u20ac\U0001f600 ?? ? ?? ?? ?\n");
}

ISOLATED_TEST(a_message_that_is_cut_still_ends_its_line)
{
    capture_messages();
    message_print("%5000d", 1);
    CU_ASSERT_EQUAL(count_lines(captured_messages()), 1);
}

ISOLATED_TEST(only_the_first_process_speaks_for_the_job)
{
    capture_messages();
    setenv("PMI_RANK", "3", 1);
    message_for_job("three");
    setenv("PMI_RANK", "0", 1);
    message_for_job("zero");
    CU_ASSERT_STRING_EQUAL(captured_messages(), "mpiprof: zero\n");
}

ISOLATED_TEST(a_pipe_with_no_reader_neither_kills_nor_changes_errno)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    signal(SIGPIPE, SIG_DFL);
    dup2(ends[1], STDERR_FILENO);
    standard_error_note();
    close(ends[0]);
    errno = EDOM;
    message_print("unheard");
    CU_ASSERT_EQUAL(errno, EDOM);
}
