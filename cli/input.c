#include "cli/input.h"

#include "cli/output.h"
#include "cli/unfinished.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "common/profile/registry.h"
#include "report/analysis/analysis.h"
#include "report/compare/common_states.h"
#include "report/findings/findings.h"
#include "report/saved/saved.h"
#include "report/trace/trace_analysis.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool names_saved_file(const char *given)
{
    const char *ending = strrchr(given, '.');
    return ending && strcmp(ending, ".json") == 0 && access(given, F_OK) == 0;
}

/* A prefix is often the program's own name, so PREFIX.json comes before a file of that name. */
static bool resolve_prefix(const char *given, char path[PATH_MAX])
{
    if (!names_saved_file(given) && text_append(path, PATH_MAX, "%s.json", given) &&
        access(path, F_OK) == 0)
        return true;
    text_copy(path, PATH_MAX, given);
    return names_saved_file(given);
}

/* A prefix ends in the batch job's number by default. */
static void resolve_number(const char *given, char path[PATH_MAX])
{
    char wildcards[PATH_MAX] = "";
    glob_t found = {0};
    if (given[0] && !given[strspn(given, "0123456789")] && access(given, F_OK) != 0 &&
        text_append(wildcards, sizeof wildcards, "*[-_]%s.json", given) &&
        glob(wildcards, 0, NULL, &found) == 0 && found.gl_pathc == 1)
        text_copy(path, PATH_MAX, found.gl_pathv[0]);
    globfree(&found);
}

static bool read_saved(struct input *input)
{
    FILE *stream = fopen(input->path, "re");
    if (!stream) {
        message_print("cannot open %s (%s). Give the .json file that the job wrote.", input->path,
                      strerror(errno));
        return false;
    }
    char problem[SAVED_PROBLEM_BYTES];
    bool loaded = saved_read(stream, &input->profile, problem);
    fclose(stream);
    if (!loaded)
        message_print("cannot use %s: %s.", input->path, problem);
    return loaded;
}

static void stretch_open(struct stretch_input *stretch)
{
    profile_init(&stretch->profile);
    profile_init(&stretch->part);
}

static void stretch_close(struct stretch_input *stretch)
{
    analysis_release(&stretch->of_part);
    analysis_release(&stretch->of_whole);
    profile_release(&stretch->part);
    profile_release(&stretch->profile);
}

bool input_open(struct input *input, const char *given)
{
    *input = (struct input){.analysis = NULL};
    profile_init(&input->profile);
    profile_init(&input->part);
    stretch_open(&input->stretch);
    stretch_open(&input->stretch_places);
    struct state_scan scan = {0};
    if (!names_saved_file(given))
        jobs_find_named(&scan, given);
    bool is_saved = resolve_prefix(given, input->path);
    enum unfinished_outcome outcome =
        is_saved && !read_saved(input)
            ? UNFINISHED_UNUSABLE
            : unfinished_take(&scan, given, &input->profile, input->path);
    scan_release(&scan);
    if (outcome == UNFINISHED_NONE && !is_saved)
        resolve_number(given, input->path);
    if (outcome == UNFINISHED_NONE)
        return is_saved || read_saved(input);
    if (outcome != UNFINISHED_SAVED)
        return outcome == UNFINISHED_TAKEN;
    profile_release(&input->profile);
    profile_init(&input->profile);
    return read_saved(input);
}

static void spell_selection(struct input *input, struct selection selection)
{
    if (selection.rank != UNKNOWN)
        text_append(input->selected, sizeof input->selected, " --rank %" PRId64, selection.rank);
    if (selection.thread != UNKNOWN)
        text_append(input->selected, sizeof input->selected, " --thread %" PRId64,
                    selection.thread);
}

static bool analyse_part(struct input *input, struct selection selection)
{
    selection_copy(&input->part, &input->profile, selection);
    return !input->part.out_of_memory &&
           analysis_build_with_findings(&input->of_part, &input->part) &&
           comparison_make(&input->of_part, &input->of_whole, selection);
}

static bool analyse(struct input *input, struct selection selection)
{
    char problem[256];
    spell_selection(input, selection);
    bool selects = input->selected[0];
    if (selects && !selection_check(&input->profile, selection, problem, sizeof problem)) {
        message_print("cannot show%s of %s: %s.", input->selected, input->path, problem);
        return false;
    }
    settings_load_quietly(environ);
    code_lists_take_settings(&input->profile);
    if (input->profile.out_of_memory ||
        !analysis_build_with_findings(&input->of_whole, &input->profile) ||
        (selects && !analyse_part(input, selection))) {
        message_print("cannot use %s: it does not fit in memory.", input->path);
        return false;
    }
    char unmatched[UNMATCHED_BYTES];
    if (code_lists_are_set() &&
        code_lists_describe_unmatched(&input->of_whole.samples.code.owners.lists, &input->profile,
                                      unmatched))
        message_print("%s", unmatched);
    input->analysis = selects ? &input->of_part : &input->of_whole;
    return true;
}

bool input_read_trace(struct input *input, struct selection selection)
{
    if (!traced_run_is_possible(&input->profile))
        return true;
    const struct chosen_stretch *stretch = &input->analysis->stretch;
    struct traced_scope scope = {selection, 0, INT64_MAX};
    if (stretch->run)
        scope = (struct traced_scope){selection, stretch->span.from_ns, stretch->span.to_ns};
    const struct traced_run *run = traced_run_read(
        &input->profile, input->path, &input->of_whole.samples.code, scope, &input->of_whole.arena);
    if (!run)
        message_print("cannot use the trace of %s: it does not fit in memory.", input->path);
    input->of_whole.traced_run = input->of_part.traced_run = run;
    input->stretch.of_whole.traced_run = input->stretch.of_part.traced_run = run;
    return run != NULL;
}

void input_close(struct input *input)
{
    stretch_close(&input->stretch);
    stretch_close(&input->stretch_places);
    analysis_release(&input->of_part);
    analysis_release(&input->of_whole);
    profile_release(&input->part);
    profile_release(&input->profile);
}

static int open_for(struct input *input, const char *given, const char *output_path,
                    const char *described_as)
{
    if (!input_open(input, given))
        return EXIT_FAILURE;
    return output_is_not(output_path, input->path, described_as) ? EXIT_SUCCESS : EXIT_USAGE;
}

int input_load(struct input *input, const char *given, struct selection selection,
               const char *output_path)
{
    int status = open_for(input, given, output_path, "the profile");
    return status != EXIT_SUCCESS || analyse(input, selection) ? status : EXIT_FAILURE;
}

int inputs_load(struct input *inputs, struct operands given, const char *output_path)
{
    state_set states_of_all = ALL_STATES, states_of_any = 0;
    for (size_t index = 0; index < given.count; index++) {
        int status =
            open_for(&inputs[index], given.words[index], output_path, "one of the profiles");
        if (status != EXIT_SUCCESS) {
            inputs_close(inputs, index + 1);
            return status;
        }
        state_set states = profile_measured_states(&inputs[index].profile);
        states_of_all &= states;
        states_of_any |= states;
    }
    for (size_t index = 0; index < given.count; index++) {
        if (states_of_all != states_of_any)
            profile_keep_states(&inputs[index].profile, states_of_all);
        if (!analyse(&inputs[index], WHOLE_JOB)) {
            inputs_close(inputs, given.count);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}

void inputs_close(struct input *inputs, size_t count)
{
    for (size_t index = 0; index < count; index++)
        input_close(&inputs[index]);
}

static bool choose_sources(struct annotation *annotation, char **sources, const char *profile_path)
{
    if (annotation->file_count == 0) {
        message_print("cannot annotate %s: it has no figures for any source line. Build the "
                      "program with -g, and keep the binary until the job has ended.",
                      profile_path);
        return false;
    }
    if (!*sources)
        sources_choose_all(annotation);
    for (char problem[1024]; *sources; sources++)
        if (!sources_choose(annotation, *sources, problem, sizeof problem)) {
            message_print("cannot annotate %s: %s. With no SOURCE, every file is shown.", *sources,
                          problem);
            return false;
        }
    sources_check_modules(annotation);
    return true;
}

int annotated_sources_read(struct annotation *annotation, const struct input *input, char **sources,
                           const char *output_path)
{
    bool chosen = annotation_build(annotation, input->analysis) &&
                  choose_sources(annotation, sources, input->path);
    if (annotation->arena.out_of_memory)
        message_print("cannot annotate %s: it does not fit in memory.", input->path);
    if (annotation->arena.out_of_memory || !chosen)
        return EXIT_FAILURE;
    for (size_t index = 0; index < annotation->file_count; index++) {
        const struct annotated_file *file = annotation->files[index];
        if (!output_is_not(output_path, file->path, "a source file") ||
            (file->chosen && !output_is_not(output_path, file->read_from, "a source file")))
            return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}
