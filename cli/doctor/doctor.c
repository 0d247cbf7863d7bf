/* mpiprof doctor: says what will work here, and how to mend what will not. It checks a program's
 * file and the libraries that it would load, without running it. */
#include "cli/commands.h"
#include "cli/doctor/machine.h"
#include "cli/doctor/verdict.h"
#include "cli/executable.h"
#include "cli/usage.h"
#include "common/base/text.h"
#include "config.h"
#include "report/render/page.h"
#include "report/symbols/elf_files.h"

#include <errno.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct found_runtimes {
    bool mpi, openmp;
};

static bool defines(Elf *elf, const char *name)
{
    for (struct symbol_walk walk = {.elf = elf}; symbol_walk_next(&walk);)
        if (walk.symbol.st_shndx != SHN_UNDEF && strcmp(symbol_walk_name(&walk), name) == 0)
            return true;
    return false;
}

static void check_runtime(const struct runtime *runtime, const char *path)
{
    if (runtime_is_supported(runtime))
        verdict_print(VERDICT_OK, runtime->topic, "It uses %s: %s.", runtime->name, path);
    else
        verdict_print(VERDICT_FAULT, runtime->topic,
                      "It uses %s (%s), whose support is left out. %s", runtime->name, path,
                      runtime->remedy);
}

static void check_library_file(Elf *elf, const char *path, struct found_runtimes *found)
{
    for (const struct runtime *runtime = runtimes; runtime < runtimes + RUNTIME_COUNT; runtime++)
        if (defines(elf, runtime->marker)) {
            *(strcmp(runtime->topic, "MPI") == 0 ? &found->mpi : &found->openmp) = true;
            check_runtime(runtime, path);
            return;
        }
    if (!found->mpi && defines(elf, "PMPI_Finalize")) {
        found->mpi = true;
        verdict_print(
            VERDICT_FAULT, "MPI",
            "It uses %s, which is not of the Open MPI or the MPICH family. Build it with one "
            "that is.",
            path);
    }
}

static void check_library(const char *path, struct found_runtimes *found)
{
    const char *name = text_base_name(path);
    if (text_starts_with(name, "libmpiprof.so") || text_starts_with(name, "libompprof.so")) {
        if (found->mpi)
            verdict_print(
                VERDICT_LIMIT, "Linking",
                "%s comes after the MPI, so it sees no call without `mpiprof run`. Put it "
                "first on the link line.",
                name);
        else
            verdict_print(VERDICT_OK, "Linking", "It loads %s itself, so every run is profiled.",
                          name);
        return;
    }
    struct elf_file file;
    if (elf_file_open(&file, path))
        check_library_file(file.elf, path, found);
    elf_file_close(&file);
}

/* A line reads "NAME => PATH (0xADDRESS)", or "NAME => not found". */
static void check_listed_library(char *line, struct found_runtimes *found)
{
    char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
    if (!arrow)
        return;
    *arrow = '\0';
    if (address && address > arrow) {
        address[-1] = '\0';
        check_library(arrow + strlen(" => "), found);
    } else {
        verdict_print(VERDICT_FAULT, "Libraries",
                      "%s was not found, so the program cannot start. Load its module, or set "
                      "LD_LIBRARY_PATH.",
                      line + strspn(line, "\t"));
    }
}

/* Only the loader knows which libraries it would choose. A variable keeps the shell from
 * interpreting the path. */
static bool check_libraries(const char *path, struct found_runtimes *found)
{
    setenv("PROGRAM", path, true);
    FILE *list = popen("ldd \"$PROGRAM\" 2>&1", "re"); // NOLINT(cert-env33-c)
    if (!list)
        return false;
    for (char line[2 * PATH_MAX]; fgets(line, sizeof line, list);)
        check_listed_library(line, found);
    return pclose(list) == 0;
}

static void check_runtimes(Elf *elf, const char *path)
{
    struct found_runtimes found = {0};
    if (!check_libraries(path, &found)) {
        verdict_print(
            VERDICT_FAULT, "Libraries",
            "ldd cannot list them. See what `ldd %s` says: it may be for another machine.", path);
        return;
    }
    if (!found.mpi && defines(elf, "PMPI_Finalize"))
        verdict_print(VERDICT_FAULT, "MPI",
                      "Its MPI is linked statically. Link it with a shared one.");
    else if (!found.mpi)
        verdict_print(VERDICT_OK, "MPI", "It links none. One that it loads later is profiled too.");
    if (!found.openmp && (defines(elf, "GOMP_parallel") || defines(elf, "__kmpc_fork_call")))
        verdict_print(VERDICT_FAULT, "OpenMP",
                      "Its runtime is linked statically. Link it with a shared one.");
    else if (!found.openmp)
        verdict_print(VERDICT_OK, "OpenMP", "It links no runtime.");
}

static void check_file(Elf *elf, const char *path)
{
    if (executable_is_static(elf)) {
        verdict_print(VERDICT_FAULT, "Linking",
                      "It is statically linked, so it cannot be profiled. Link it dynamically.");
        return;
    }
    struct stat status;
    if (stat(path, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                                     (status.st_mode & S_ISGID && status.st_gid != getgid())))
        verdict_print(
            VERDICT_FAULT, "Linking",
            "It changes its user or group, so it ignores LD_PRELOAD. Profile a copy of it.");
    check_runtimes(elf, path);
    if (elf_files_find_debug_info(elf, path))
        verdict_print(VERDICT_OK, "Lines", "It has debug information.");
    else
        verdict_print(
            VERDICT_LIMIT, "Lines",
            "It has no debug information, so the report has no source lines. Compile it with "
            "-g, and do not strip it; optimisation can stay on.");
}

static void check_program(const char *program)
{
    char found[PATH_MAX], path[PATH_MAX];
    if (!executable_find(program, found) || !realpath(found, path)) {
        struct stat status;
        if (stat(program, &status) == 0 && S_ISDIR(status.st_mode))
            verdict_print(VERDICT_FAULT, "Program", "This is a folder. Name a program in it.");
        else
            verdict_print(
                VERDICT_FAULT, "Program", "There is no such executable file%s.",
                strchr(program, '/') ? "" : " on PATH. For one in this folder, put ./ before it");
        return;
    }
    struct elf_file file = {0};
    if (access(path, R_OK) != 0)
        verdict_print(VERDICT_FAULT, "Program", "It cannot be read (%s).", strerror(errno));
    else if (!elf_file_open(&file, path))
        verdict_print(VERDICT_LIMIT, "Program",
                      "It is not a binary. If it is a script, name the program that it starts.");
    else
        check_file(file.elf, path);
    elf_file_close(&file);
}

int command_doctor(int argc, char **argv)
{
    const struct usage usage = {
        "Usage: mpiprof doctor [PROGRAM...]\n\n"
        "Says what will work on this machine, and how to mend what will not. For each PROGRAM,\n"
        "which is not run, says which MPI and OpenMP runtime it uses and whether it has debug\n"
        "information. The status is 1 if there is a fault.",
        .examples = "  mpiprof doctor ./app\n"
                    "  srun -n 1 mpiprof doctor",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    puts(PACKAGE_STRING " on this machine");
    check_machine();
    for (char **program = operands.words; *program; program++) {
        putchar('\n');
        page_paragraph(&(struct page){.stream = stdout}, "", "%s", *program);
        check_program(*program);
    }
    return usage_finish_printing() == EXIT_SUCCESS && !verdict_found_fault() ? EXIT_SUCCESS
                                                                             : EXIT_FAILURE;
}
