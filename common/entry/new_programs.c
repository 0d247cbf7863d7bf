/* The functions of libc that start a program, which inherits its caller's signal mask. It gets the
 * one that the caller believes it has. Both front libraries export them. */
#include "common/core/process/recovery.h"
#include "common/entry/next_definition.h"
#include "common/sources/samples/signal_mask.h"
#include "common/sources/sleeps/timed_calls.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
#define WRAP_AFTER(preparation, type, name, parameters, arguments)                                 \
    DEFINE_NEXT(name)                                                                              \
    EXPORTED type name parameters                                                                  \
    {                                                                                              \
        preparation;                                                                               \
        RETURN_WITH_MASK_REVEALED(true, next_##name() arguments);                                  \
    }

#define WRAP(...) WRAP_AFTER((void)0, __VA_ARGS__)
#define WRAP_EXEC(...) WRAP_AFTER(recovery_skip_exit_handlers(), int, __VA_ARGS__)

#define WRAP_SPAWN(name)                                                                           \
    WRAP(int, name,                                                                                \
         (pid_t * child, const char *path, const posix_spawn_file_actions_t *actions,              \
          const posix_spawnattr_t *attributes, char *const words[], char *const variables[]),      \
         (child, path, actions, attributes, words, variables))

WRAP_EXEC(execv, (const char *path, char *const words[]), (path, words))
WRAP_EXEC(execvp, (const char *name, char *const words[]), (name, words))
WRAP_EXEC(execve, (const char *path, char *const words[], char *const variables[]),
          (path, words, variables))
WRAP_EXEC(execvpe, (const char *name, char *const words[], char *const variables[]),
          (name, words, variables))
WRAP_EXEC(fexecve, (int file, char *const words[], char *const variables[]),
          (file, words, variables))
WRAP(FILE *, popen, (const char *command, const char *mode), (command, mode))
WRAP_SPAWN(posix_spawn)
WRAP_SPAWN(posix_spawnp)

DEFINE_NEXT(system)

static int run_shell(const char *command)
{
    RETURN_TIMED_SLEEP(next_system()(command), true, REASON_CHILD);
}

EXPORTED int system(const char *command)
{
    RETURN_WITH_MASK_REVEALED(true, run_shell(command));
}

/* The words end with NULL, and the variables follow that if there are any. */
static int exec_list(__typeof__(execve) *exec, const char *path, const char *first, va_list *rest,
                     bool has_variables)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, *rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    /* Not from the heap, as this may be the child of a vfork. */
    char **words = alloca(count * sizeof *words);
    words[0] = (char *)first;
    for (size_t index = 1; index < count; index++)
        words[index] = va_arg(*rest, char *);
    return exec(path, words, has_variables ? va_arg(*rest, char **) : environ);
}

#define WRAP_LIST(name, exec, has_variables)                                                       \
    EXPORTED int name(const char *path, const char *first, ...)                                    \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, path, first, &rest, has_variables);                           \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

WRAP_LIST(execl, execve, false)
WRAP_LIST(execle, execve, true)
WRAP_LIST(execlp, execvpe, false)
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
