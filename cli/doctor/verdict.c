#include "cli/doctor/verdict.h"

#include "report/render/page.h"

#include <stdarg.h>

static bool found_fault;

void verdict_print(enum verdict verdict, const char *topic, const char *format, ...)
{
    static const char *const words[] = {
        [VERDICT_OK] = "ok", [VERDICT_LIMIT] = "limit", [VERDICT_FAULT] = "FAULT"};
    char lead[32], text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(lead, sizeof lead, "%-7s%-14s", words[verdict], topic);
    page_paragraph(&(struct page){.stream = stdout}, lead, "%s", text);
    found_fault |= verdict == VERDICT_FAULT;
}

bool verdict_found_fault(void)
{
    return found_fault;
}
