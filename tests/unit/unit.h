/* CUnit tests that register themselves. Each source file is one suite. */
#ifndef MPIPROF_TESTS_UNIT_H
#define MPIPROF_TESTS_UNIT_H

#include <CUnit/CUnit.h>

void unit_register(const char *file, const char *name, CU_TestFunc test);

/* TEST(name) { ... } */
#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        unit_register(__FILE__, #name, name);                                                      \
    }                                                                                              \
    static void name(void)

/* Ends the test if the condition fails, in a way that static analysis can follow. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            CU_FAIL(#condition);                                                                   \
            return;                                                                                \
        }                                                                                          \
        CU_PASS(#condition);                                                                       \
    } while (0)

#endif
