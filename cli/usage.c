#include "cli/usage.h"

#include "common/base/message.h"
#include "common/base/text.h"
#include "report/render/page.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char *subcommand = "";

void usage_set_command(const char *name)
{
    subcommand = name;
}

int usage_error(const char *format, ...)
{
    char complaint[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    message_print("%s. See `mpiprof %s%s--help`.", complaint, subcommand, *subcommand ? " " : "");
    return EXIT_USAGE;
}

/* For the '?' or ':' that getopt_long() has just returned. */
static int bad_option(int result, char **argv)
{
    const char *word = argv[optind - 1];
    if (result == ':')
        return usage_error("%s needs a value", word);
    /* Within a cluster such as -np, optind has not moved on yet. */
    if (optopt > ' ' && optopt <= '~' && !(text_starts_with(word, "--") && strchr(word, '=')))
        return usage_error("-%c is not an option of `mpiprof %s`", optopt, subcommand);
    return usage_error("%s is not an option of `mpiprof %s`", word, subcommand);
}

int usage_finish_printing(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    message_print("cannot write to standard output (%s).", strerror(errno));
    return EXIT_FAILURE;
}

static bool is_switch(const struct usage_option *option)
{
    return option->setting && option->setting->type == SETTING_IS_SWITCH;
}

static void print_option(const struct usage_option *option)
{
    const struct setting *setting = option->setting;
    fputs("  ", stdout);
    if (option->letter)
        printf("-%c, ", option->letter);
    printf("--%s", option->name);
    if (option->value_name)
        printf(is_switch(option) ? "[=%s]" : " %s", option->value_name);
    if (setting)
        printf("  (%s)", setting->variable);
    putchar('\n');
    struct page page = {.stream = stdout};
    const char *help = option->help;
    for (const char *end; (end = strchr(help, '\n')); help = end + 1)
        page_paragraph(&page, "      ", "%.*s", (int)(end - help), help);
    if (setting && setting->default_value[0])
        page_paragraph(&page, "      ", "%s Default: %s.", help, setting->default_value);
    else
        page_paragraph(&page, "      ", "%s", help);
}

static int print_help(const struct usage *usage)
{
    puts(usage->description);
    if (usage->options->name)
        printf("\nOptions%s:\n",
               usage->options->setting ? ", and the environment variables that they set" : "");
    for (const struct usage_option *option = usage->options; option->name; option++)
        print_option(option);
    printf("\nExamples:\n%s\n", usage->examples);
    return usage_finish_printing();
}

static int64_t read_number(const char *option, const char *text)
{
    char trimmed[64], *end;
    text_copy_trimmed(trimmed, sizeof trimmed, text, strlen(text));
    errno = 0;
    int64_t number = strtoll(trimmed, &end, 10);
    if (end == trimmed || *end || errno || number < 0)
        exit(usage_error("--%s takes one number, from 0 up, not \"%s\"", option, text));
    return number;
}

/* A switch alone means on. It takes a following "on" or "off", but not "true" or "yes", which are
 * also commands. */
static const char *take_switch_value(char **argv)
{
    const char *next = argv[optind];
    return next && (strcmp(next, "on") == 0 || strcmp(next, "off") == 0) ? argv[optind++] : "on";
}

/* A list that is given again grows. */
static void set_variable(const struct setting *setting, const char *typed)
{
    static bool was_given[SETTING_COUNT];
    char value[SETTING_VALUE_BYTES], problem[SETTING_PROBLEM_BYTES], list[2 * sizeof value] = "";
    const char *before = was_given[setting - setting_table] ? getenv(setting->variable) : NULL;
    was_given[setting - setting_table] = true;
    if (setting->type == SETTING_IS_LIST && before && before[0]) {
        text_append(list, sizeof list, "%s,%s", before, typed);
        typed = list;
    }
    if (!setting_parse(setting - setting_table, typed, value, problem))
        exit(usage_error("--%s: %s", setting->option, problem));
    setenv(setting->variable, value, true);
}

static void add_to_list(const struct usage_option *option, const char *typed)
{
    struct usage_list *list = option->list;
    if (!text_append(list->text, sizeof list->text, "%s%s", list->is_given ? "," : "", typed))
        exit(usage_error("--%s: the list is too long", option->name));
    list->is_given = true;
}

/* What getopt_long() returns for the option: its letter, or a number that is no letter. */
static int code_of(const struct usage *usage, const struct usage_option *option)
{
    return option->letter ? option->letter : 256 + (int)(option - usage->options);
}

struct operands usage_read_options(const struct usage *usage, int argc, char **argv)
{
    struct option table[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}}, *next = table + 1;
    char letters[2 * MOST_OPTIONS + 4];
    text_copy(letters, sizeof letters, usage->options->setting ? "+:h" : ":h");
    for (const struct usage_option *option = usage->options; option->name; option++) {
        int argument = option->flag        ? no_argument
                       : is_switch(option) ? optional_argument
                                           : required_argument;
        *next++ = (struct option){option->name, argument, NULL, code_of(usage, option)};
        if (option->letter)
            text_append(letters, sizeof letters, "%c%s", option->letter,
                        argument == required_argument ? ":" : "");
    }
    for (int code; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        const struct usage_option *option = usage->options;
        while (option->name && code_of(usage, option) != code)
            option++;
        if (option->flag)
            *option->flag = true;
        else if (option->text)
            *option->text = optarg;
        else if (option->list)
            add_to_list(option, optarg);
        else if (option->number)
            *option->number = read_number(option->name, optarg);
        else if (option->setting)
            set_variable(option->setting, optarg ? optarg : take_switch_value(argv));
        else
            exit(code == 'h' ? print_help(usage) : bad_option(code, argv));
    }
    return (struct operands){argv + optind, (size_t)(argc - optind)};
}
