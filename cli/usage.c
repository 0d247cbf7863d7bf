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

int usage_bad_option(int result, char **argv)
{
    const char *word = argv[optind - 1];
    if (result == ':')
        return usage_error("%s needs a value", word);
    /* Within a cluster such as -np, optind has not moved on yet. */
    if (optopt > ' ' && optopt <= '~' && !(text_starts_with(word, "--") && strchr(word, '=')))
        return usage_error("-%c is not an option of `mpiprof %s`", optopt, subcommand);
    return usage_error("%s is not an option of `mpiprof %s`", word, subcommand);
}

void usage_print_option(const char *spelling, const char *help)
{
    printf("  %s\n", spelling);
    page_paragraph(&(struct page){.stream = stdout}, "      ", "%s", help);
}

int usage_finish_printing(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    message_print("cannot write to standard output (%s).", strerror(errno));
    return EXIT_FAILURE;
}

static int print_help(const struct usage *usage)
{
    printf("%s\n%s", usage->description, usage->options[0].name ? "\nOptions:\n" : "");
    for (const struct usage_option *option = usage->options; option->name; option++) {
        char spelling[256] = "";
        if (option->letter)
            text_append(spelling, sizeof spelling, "-%c, ", option->letter);
        text_append(spelling, sizeof spelling, "--%s", option->name);
        if (option->value_name)
            text_append(spelling, sizeof spelling, " %s", option->value_name);
        usage_print_option(spelling, option->help);
    }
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

/* What getopt_long() returns for the option: its letter, or a number that is no letter. */
static int code_of(const struct usage *usage, const struct usage_option *option)
{
    return option->letter ? option->letter : 1 + (int)(option - usage->options);
}

struct operands usage_read_options(const struct usage *usage, int argc, char **argv)
{
    struct option table[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}}, *next = table + 1;
    char letters[2 * MOST_OPTIONS + 3] = ":h";
    for (const struct usage_option *option = usage->options; option->name; option++) {
        *next++ = (struct option){option->name, option->flag ? no_argument : required_argument,
                                  NULL, code_of(usage, option)};
        if (option->letter)
            text_append(letters, sizeof letters, "%c%s", option->letter, option->flag ? "" : ":");
    }
    for (int code; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        const struct usage_option *option = usage->options;
        while (option->name && code_of(usage, option) != code)
            option++;
        if (option->flag)
            *option->flag = true;
        else if (option->text)
            *option->text = optarg;
        else if (option->number)
            *option->number = read_number(option->name, optarg);
        else
            exit(code == 'h' ? print_help(usage) : usage_bad_option(code, argv));
    }
    return (struct operands){argv + optind, (size_t)(argc - optind)};
}
