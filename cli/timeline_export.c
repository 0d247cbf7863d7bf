#include "cli/timeline_export.h"

#include "common/base/message.h"
#include "common/base/text.h"
#include "common/core/output/trace_folder.h"
#include "report/export/chrome/chrome.h"
#include "report/export/otf2/folder.h"
#include "report/trace/reader_files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

struct timeline_input {
    const char *format;
    bool needs_trace;
    struct input input;
    struct trace trace;
    struct matching matching;
    struct exported_run run;
};

static bool refuse(const struct timeline_input *own, const char *reason)
{
    message_print("cannot show %s as %s: %s.", own->input.path, own->format, reason);
    return false;
}

/* Counters need no trace, and a profile is often copied without its own. */
static bool open_trace(struct timeline_input *own)
{
    const struct profile *profile = &own->input.profile;
    bool has_counters = !own->needs_trace && own->run.analysis->timeline.bin_count;
    if (!profile_has_trace(profile) && !own->needs_trace)
        return has_counters || refuse(own, "it has neither a timeline nor a trace. Profile the job "
                                           "again, with the timeline on or with --trace");
    if (trace_open(&own->trace, profile, own->input.path)) {
        own->run.trace = &own->trace;
        return true;
    }
    if (!has_counters || !own->trace.files || access(own->trace.files->folder, F_OK) == 0)
        return refuse(own, own->trace.problem);
    message_print("only counters are exported, as %s.", own->trace.problem);
    return true;
}

static bool has_selected_events(const struct exported_run *run)
{
    for (size_t index = 0; run->trace && index < run->trace->rank_count; index++) {
        const struct trace_rank *rank = &run->trace->ranks[index];
        for (size_t thread = 0; thread < rank->thread_count; thread++)
            if (run_has_rank(run, rank->rank) && run_has_thread(run, rank->threads[thread]))
                return true;
    }
    return false;
}

static bool check_selection(const struct timeline_input *own)
{
    const struct exported_run *run = &own->run;
    char problem[256];
    if (has_selected_events(run) ||
        (run->selection.rank == UNKNOWN && run->selection.thread == UNKNOWN))
        return true;
    if (!selection_check(&own->input.profile, run->selection, problem, sizeof problem))
        return refuse(own, problem);
    if (!own->needs_trace && run_has_thread(run, 0) && run->analysis->timeline.bin_count)
        return true;
    return refuse(own, run->trace ? "the trace has no events of that rank or thread"
                                  : "without --trace, a rank's threads other than 0 are kept by "
                                    "time only as a sum. Try --thread 0, or no --thread");
}

static bool check_span(const struct timeline_input *own)
{
    const struct exported_run *run = &own->run;
    int64_t end_ns = run->analysis->timeline.end_ns;
    for (size_t index = 0; run->trace && index < run->trace->rank_count; index++)
        end_ns = later_ns(end_ns, run->trace->ranks[index].end_ns);
    return run->span.from_ns < end_ns ||
           refuse(
               own,
               phrase_format("the run ends at %s, before --from", phrase_time(end_ns).text).text);
}

static bool spares_trace(const struct timeline_input *own, const char *path)
{
    for (size_t index = 0; path && own->run.trace && index < own->trace.rank_count; index++) {
        char file[PATH_MAX] = "";
        text_append(file, sizeof file, "%s/%" PRId64 TRACE_FILE_ENDING, own->trace.files->folder,
                    own->trace.ranks[index].rank);
        if (!output_is_not(path, file, "a part of the trace"))
            return false;
    }
    return true;
}

/* The events themselves are streamed, so they can still be had if pairing them cannot. */
static void pair_messages(struct timeline_input *own)
{
    if (matching_open(&own->matching, &own->trace, &own->input.profile,
                      matching_default_limit_bytes())) {
        own->run.matching = &own->matching;
        return;
    }
    message_print("messages are not paired, and clocks are not corrected by them, as %s.",
                  own->trace.problem);
    matching_close(&own->matching);
    own->trace.problem[0] = '\0';
}

static int load(struct timeline_input *own, const struct timeline_request *request,
                const char *output_path)
{
    struct span wanted = stretch_options_read(request->times);
    int status = input_load(&own->input, request->profile, WHOLE_JOB, output_path);
    if (status != EXIT_SUCCESS)
        return status;
    own->run = (struct exported_run){own->input.analysis, request->selection,
                                     .span = {request->times.from ? wanted.from_ns : INT64_MIN,
                                              request->times.to ? wanted.to_ns : INT64_MAX}};
    if (!open_trace(own) || !check_selection(own) || !check_span(own))
        return EXIT_FAILURE;
    if (!spares_trace(own, output_path))
        return EXIT_USAGE;
    if (own->run.trace)
        pair_messages(own);
    return exported_run_prepare(&own->run) || refuse(own, "it does not fit in memory")
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

static void release(struct timeline_input *own)
{
    arena_release(&own->run.arena);
    matching_close(&own->matching);
    trace_close(&own->trace);
    input_close(&own->input);
}

static int write_chrome(struct timeline_input *own, struct output *output)
{
    /* Viewers keep all of a file in a browser's memory. */
    const int64_t large_bytes = INT64_C(1) << 30;
    FILE *stream = output_open(output);
    if (!stream)
        return EXIT_FAILURE;
    bool written = chrome_write(&own->run, stream);
    if (own->run.trace && own->trace.problem[0]) {
        fclose(stream);
        refuse(own, own->trace.problem);
        return EXIT_FAILURE;
    }
    int64_t bytes = written && output->path ? ftello(stream) : 0;
    if (bytes > large_bytes)
        message_print("%s has %s, which a viewer may not open. --from, --to and --rank make it "
                      "smaller.",
                      output->path, phrase_bytes(bytes).text);
    return output_close(output, stream, written);
}

int export_chrome(struct output *output, const struct timeline_request *request)
{
    struct timeline_input own = {.format = "chrome"};
    int status = load(&own, request, output->path);
    if (status == EXIT_SUCCESS)
        status = write_chrome(&own, output);
    release(&own);
    return status;
}

static int fail_to_write_otf2(const char *folder, const char *problem)
{
    message_print("cannot write the archive to %s: %s.", folder, problem);
    return EXIT_FAILURE;
}

static int write_otf2(struct timeline_input *own, const struct otf2_plugin *plugin,
                      const char *folder)
{
    char problem[OTF2_PROBLEM_BYTES];
    if (otf2_folder_write(plugin, &own->run, folder, problem))
        return EXIT_SUCCESS;
    if (problem[0])
        return fail_to_write_otf2(folder, problem);
    refuse(own, own->trace.problem);
    return EXIT_FAILURE;
}

int export_otf2(struct output *output, const struct timeline_request *request)
{
    char problem[OTF2_PROBLEM_BYTES];
    if (!output->path || !output->path[0])
        return usage_error("the otf2 format is a folder of files; give -o FOLDER");
    const struct otf2_plugin *plugin = otf2_load(problem);
    if (!plugin) {
        message_print("cannot write OTF2: %s", problem);
        return EXIT_FAILURE;
    }
    if (!otf2_folder_check(plugin, output->path, problem))
        return fail_to_write_otf2(output->path, problem);
    struct timeline_input own = {.format = "otf2", .needs_trace = true};
    int status = load(&own, request, output->path);
    if (status == EXIT_SUCCESS)
        status = write_otf2(&own, plugin, output->path);
    release(&own);
    return status;
}
