#include "cli/launch/launcher_line.h"

#include "common/base/text.h"
#include "tests/unit/unit.h"

static char programs[256];

static void note(const char *program)
{
    text_append(programs, sizeof programs, "[%s]", program);
}

static const char *programs_in(const char *line)
{
    char copy[256], *words[32] = {0}, *rest = copy;
    text_copy(copy, sizeof copy, line);
    for (size_t index = 0; rest; index++)
        words[index] = strsep(&rest, " ");
    programs[0] = '\0';
    launcher_line_visit(words, NULL, note);
    return programs;
}

TEST(programs_are_found_past_known_options)
{
    CU_ASSERT_STRING_EQUAL(programs_in("mpirun -np 4 --mca pml ob1 ./a -n b"), "[./a]");
    CU_ASSERT_STRING_EQUAL(programs_in("/bin/mpiexec.hydra -n 1 a x : -n 2 b"), "[a][b]");
    CU_ASSERT_STRING_EQUAL(programs_in("srun -n4 --time=5 -l -- a"), "[a]");
}

TEST(nothing_is_guessed)
{
    CU_ASSERT_STRING_EQUAL(programs_in("mpirun --novel a b"), "");
    CU_ASSERT_STRING_EQUAL(programs_in("mpirun -wdir /x ./a"), "");
    CU_ASSERT_STRING_EQUAL(programs_in("mpirun -np"), "");
    CU_ASSERT_STRING_EQUAL(programs_in("time a"), "");
}
