/* Finds the process's Python by the symbols that it exports, and tells which native code is its. */
#ifndef MPIPROF_SOURCES_PYTHON_INTERPRETER_H
#define MPIPROF_SOURCES_PYTHON_INTERPRETER_H

#include "common/core/code/code_map.h"
#include "common/sources/python/layout.h"
#include "common/sources/python/rows.h"

#include <stdatomic.h>

/* Each of its functions only loads a word or two, so a signal handler may call it. */
struct interpreter {
    struct python_layout layout;
    int minor;
    bool is_in_host; /* it is linked into a program, whose own code cannot be told from it */
    uintptr_t (*own_thread)(void);     /* the calling thread's state */
    uintptr_t (*running_thread)(void); /* the same if the caller holds the GIL, and only then */
    uintptr_t (*main_interpreter)(void);
    int (*is_finalizing)(void);
    _Atomic uintptr_t code_type; /* once a code object has been seen */
    const struct loaded_code *code;
    struct loaded_code stand_in; /* its module, for places that are no instruction's */
    struct python_record *record;
};

/* NULL unless the process has had one whose frames can be read. */
extern struct interpreter *_Atomic python_interpreter __attribute__((visibility("hidden")));

/* Looks in every module. It asks the loader. */
void python_find(void);

/* A program that embeds Python may have unloaded it. Changes errno. */
bool python_is_loaded(const struct interpreter *python);

/* mpi4py, or the libffi of ctypes and cffi. */
bool python_is_mpi_binding(const char *path);

enum python_part {
    PART_NONE = 1,
    PART_INTERPRETER, /* with the standard library's extension modules */
    PART_HOST,
    PART_MPI_BINDING,
    PART_PACKAGE, /* any other installed package's */
};

/* By the module's path; but for PART_HOST, it does not show that there is an interpreter. It also
 * finds one that is in this code and was loaded late. Async-signal-safe; changes errno. */
enum python_part python_part_of(const struct loaded_code *code);

/* In the child of a fork. */
void python_forget(void);

#endif
