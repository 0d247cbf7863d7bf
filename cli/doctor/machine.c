#include "cli/doctor/machine.h"

#include "cli/doctor/verdict.h"
#include "cli/executable.h"
#include "common/base/clock.h"
#include "common/base/plugin.h"
#include "common/base/settings.h"
#include "common/base/state_folder.h"
#include "common/base/text.h"
#include "common/core/kernel/kernel_events.h"
#include "common/core/output/destination.h"
#include "common/core/output/publish.h"
#include "common/sources/counters/papi.h"
#include "config.h"
#include "report/export/otf2/folder.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LEAST_STATE_ROOM_MIB = 64 };

const struct runtime runtimes[RUNTIME_COUNT] = {
    {"MPI", "Open MPI", "ompi_mpi_comm_world", "mpi-openmpi", "mpiprof_backend_open",
     "Build mpiprof again, with --with-mpicc= naming Open MPI's mpicc.", true},
    {"MPI", "MPICH", "MPIR_Dup_fn", "mpi-mpich", "mpiprof_backend_open",
     "Build mpiprof again, with --with-mpicc= naming MPICH's mpicc.", true},
    {"MPI", "MPI-5's standard ABI", "PMPI_Abi_get_version", "mpi-standard", "mpiprof_backend_open",
     "Build mpiprof again, with --with-standard-abi.", true},
    {"OpenMP", "LLVM's libomp", "__kmpc_fork_call", "openmp", "mpiprof_openmp_start_tool",
     "Build mpiprof again, with --with-omp-tools= naming the folder of omp-tools.h.", HAVE_OMPT},
    {"OpenMP", "GCC's libgomp", "GOMP_parallel", "openmp", "mpiprof_openmp_wrap_gomp",
     "Install mpiprof again.", true},
};

bool runtime_is_supported(const struct runtime *runtime)
{
    const char *problem;
    return runtime->is_in_plugin && plugin_load(runtime->plugin, runtime->plugin_symbol, &problem);
}

/* A front library would start to profile this process, so it is only looked for. */
static const char *problem_with_part(const char *part, char path[PATH_MAX])
{
    if (!plugin_path(part, path, PATH_MAX) || access(path, R_OK) != 0)
        return strerror(errno);
    return !strchr(part, '/') || dlopen(path, RTLD_NOW | RTLD_LOCAL) ? NULL : dlerror();
}

static void check_installation(void)
{
    static const char *const parts[] = {"libmpiprof.so",       "libompprof.so",
                                        "libmpiprof-heap.so",  "mpiprof/report.so",
                                        "mpiprof/topology.so", "mpiprof/coverage.so"};
    char path[PATH_MAX] = "", folder[PATH_MAX];
    bool whole = true;
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        const char *problem = problem_with_part(parts[index], path);
        if (problem)
            verdict_print(
                VERDICT_FAULT, "Installation",
                "%s cannot be loaded (%s). Install mpiprof again, or the library that this "
                "host lacks.",
                parts[index], problem);
        whole &= !problem;
    }
    if (whole && plugin_path(".", path, sizeof path) && realpath(path, folder))
        verdict_print(VERDICT_OK, "Installation", "The libraries are in %s.", folder);

    for (const struct runtime *runtime = runtimes; runtime < runtimes + RUNTIME_COUNT; runtime++)
        if (runtime_is_supported(runtime))
            verdict_print(VERDICT_OK, runtime->topic, "Programs on %s can be profiled.",
                          runtime->name);
        else
            verdict_print(VERDICT_LIMIT, runtime->topic, "Support for %s is left out. %s",
                          runtime->name, runtime->remedy);
}

static void check_state_folder(void)
{
    char folder[PATH_MAX];
    struct statvfs space;
    if (!state_folder_make(setting_value(SETTING_STATE_DIR), folder) ||
        access(folder, W_OK | X_OK) != 0 || statvfs(folder, &space) != 0) {
        verdict_print(VERDICT_LIMIT, "State files",
                      "%s cannot be used (%s), so a job that dies leaves no report. Set "
                      "MPIPROF_STATE_DIR to a writable folder on a local disk.",
                      folder, strerror(errno));
        return;
    }
    uint64_t free_mib = (uint64_t)space.f_bavail * space.f_frsize >> 20;
    bool has_room = free_mib >= LEAST_STATE_ROOM_MIB;
    verdict_print(has_room ? VERDICT_OK : VERDICT_LIMIT, "State files", "%s has %llu MiB free.%s",
                  folder, (unsigned long long)free_mib,
                  has_room ? ""
                           : " Run `mpiprof clean`, or set MPIPROF_STATE_DIR to another folder.");
}

static void check_output(void)
{
    struct destination destination;
    struct prefix asked;
    char stem[PATH_MAX];
    destination_init(&destination);
    destination_prefix(&destination, 0, &asked);
    if (publish_check_writable(&asked, stem))
        return;
    verdict_print(
        VERDICT_LIMIT, "Reports",
        "%s cannot be written (%s), so reports go to another folder. Give `mpiprof run` a "
        "writable -o PREFIX.",
        destination.pattern[0] ? "The folder of MPIPROF_OUTPUT" : "This folder", strerror(errno));
}

static void check_log_folder(void)
{
    const char *folder = setting_value(SETTING_LOG_DIR);
    struct prefix prefix = {.path = ""};
    char stem[PATH_MAX];
    struct stat status;
    if (!folder[0])
        return;
    text_append(prefix.path, sizeof prefix.path, "%s/mpiprof-doctor", folder);
    if (!publish_check_writable(&prefix, stem) || stat(folder, &status) != 0)
        verdict_print(VERDICT_LIMIT, "Log folder",
                      "%s cannot be written (%s), so no job is saved there. An administrator can "
                      "make it with mode 1777.",
                      folder, strerror(errno));
    else if (status.st_mode & S_IWOTH && !(status.st_mode & S_ISVTX))
        verdict_print(VERDICT_LIMIT, "Log folder",
                      "Anyone can remove the profiles in %s. An administrator can give it mode "
                      "1777.",
                      folder);
    else
        verdict_print(VERDICT_OK, "Log folder", "Jobs are saved in %s.", folder);
}

static void check_clock(void)
{
    clock_start();
    if (clock_traits.uses_counter)
        verdict_print(VERDICT_OK, "Clock", "Calls are timed with the cycle counter.");
    else
        verdict_print(VERDICT_LIMIT, "Clock",
                      "The kernel's clock source is not the cycle counter, so timing a call costs "
                      "more. An administrator can choose tsc, if the hardware keeps it steady.");
}

static void check_event(const char *topic, const char *event, const char *use, const char *remedy)
{
    int descriptor = kernel_event_open(kernel_event_named(event), (struct perf_event_attr){0}, 0);
    if (descriptor < 0) {
        verdict_print(VERDICT_LIMIT, topic, "%s will not work: %s. %s", use,
                      kernel_event_problem(errno),
                      errno == EACCES || errno == EPERM ? "Have it set to 2 or less." : remedy);
        return;
    }
    close(descriptor);
    verdict_print(VERDICT_OK, topic, "%s will work.", use);
}

static void check_papi(void)
{
    const char *problem = "mpiprof was built without it",
               *remedy = "Install PAPI (on Debian, libpapi-dev), and build mpiprof again.";
#ifdef HAVE_PAPI
    const struct papi_plugin *papi = plugin_load(PAPI_PLUGIN, PAPI_SYMBOL, &problem);
    problem = papi ? papi->start() : problem;
    remedy = "Give this host the PAPI that mpiprof was built with.";
    if (papi && !problem && papi->processor_problem()) {
        verdict_print(
            VERDICT_LIMIT, "PAPI",
            "%s. It needs hardware counters, and a release of PAPI that knows the processor. Its "
            "software-defined events will work.",
            papi->processor_problem());
        return;
    }
#endif
    if (problem)
        verdict_print(VERDICT_LIMIT, "PAPI",
                      "PAPI cannot be used (%s), so --counters has only the kernel's events. %s",
                      problem, remedy);
    else
        verdict_print(VERDICT_OK, "PAPI",
                      "--counters takes the names that papi_avail and papi_native_avail list.");
}

static void check_gcov(void)
{
    char path[PATH_MAX];
    const char *chosen = setting_value(SETTING_GCOV), *gcov = chosen[0] ? chosen : "gcov";
    if (executable_find(gcov, path))
        verdict_print(VERDICT_OK, "Line counts", "--coverage has %s.", path);
    else
        verdict_print(VERDICT_LIMIT, "Line counts",
                      "%s was not found. For --coverage, give --gcov the one of the program's GCC.",
                      gcov);
}

static void check_otf2(void)
{
    char problem[OTF2_PROBLEM_BYTES];
    if (otf2_load(problem))
        verdict_print(VERDICT_OK, "OTF2", "Traces can be exported with --format otf2.");
    else
        verdict_print(VERDICT_LIMIT, "OTF2", "--format otf2 is left out: %s", problem);
}

static void check_environment(void)
{
    const char *tool = getenv("OMP_TOOL"), *preload = getenv("LD_PRELOAD");
    if (tool && strcasestr(tool, "disabled"))
        verdict_print(VERDICT_FAULT, "Environment",
                      "OMP_TOOL=disabled hides LLVM's OpenMP runtime from every tool. Unset it.");
    if (preload && preload[0] && !text_starts_with(text_base_name(preload), "libmpiprof.so"))
        verdict_print(VERDICT_OK, "Environment",
                      "LD_PRELOAD holds %s. `mpiprof run` keeps that, after its own library.",
                      preload);
}

void check_machine(void)
{
    settings_load(environ);
    check_installation();
    check_state_folder();
    check_output();
    check_log_folder();
    check_clock();
    check_event("Perf events", "page-faults", "Fast sampling and events such as page faults",
                "Without them, samples fall on the kernel's ticks.");
    check_event("Hardware", "instructions", "Events such as cycles and cache misses",
                "A virtual machine needs its host to pass them through.");
    check_papi();
    check_gcov();
    check_otf2();
    check_environment();
}
