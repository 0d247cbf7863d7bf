/* Figures and names as people read them. A phrase is printable ASCII, and an unknown
 * value reads "-". Phrases are returned by value, so that they can be a printf's arguments. */
#ifndef MPIPROF_REPORT_BASE_PHRASES_H
#define MPIPROF_REPORT_BASE_PHRASES_H

#include "report/base/place.h"

#define PHRASE_UNKNOWN "-"
#define ESTIMATE_MARK "~"

struct phrase {
    char text[256];
};

struct phrase phrase_format(const char *format, ...) PRINTF_LIKE(1);

/* A rank, a thread or another number that names something: "4096". */
struct phrase phrase_number(wide_int number);
/* The same, or "other" for the folded ranks. */
struct phrase phrase_rank(int64_t rank);
/* "1,234,567" */
struct phrase phrase_count(wide_int count);
/* "1 rank", "2 ranks" */
struct phrase phrase_count_of(wide_int count, const char *noun);
/* Three significant digits: "12.3 ms". */
struct phrase phrase_time(wide_int ns);
struct phrase phrase_bytes(wide_int bytes);
/* "12.3%". Never rounds a part to none or to all. */
struct phrase phrase_share(wide_int part, wide_int whole);
/* The same for a factor from 0 to 1, which is negative if unknown. */
struct phrase phrase_efficiency(double factor);
/* Puts ESTIMATE_MARK before a known figure, if it is one. */
struct phrase phrase_estimate(struct phrase figure, bool estimated);

/* Users' text. What is too long loses its start, because paths and names end in what matters. */
struct phrase phrase_text(const char *text);
struct phrase phrase_keep_end(struct phrase phrase, size_t width);
struct phrase phrase_keep_start(const char *text, size_t width);
/* For names that may differ at either end. */
struct phrase phrase_keep_ends(const char *text, size_t width);

/* A long name loses its template arguments. */
struct phrase phrase_function(const struct source_place *place);
/* "[libblas code under solve]", for code with no name. */
struct phrase phrase_unnamed(const char *module_name, const char *under);
/* "halo.c:88". With no line, "VecNorm" or "under VecNorm" in a shared library, and elsewhere
 * "app+0x1a2b in solve". Just "app+0x1a2b" if no name is known. */
struct phrase phrase_where(const struct source_place *place);
/* The same, or "(other)" for the row that the sites with no place share. */
struct phrase phrase_site(const struct source_place *place);
/* "exchange (halo.c:88)", short enough for a sentence. */
struct phrase phrase_place(const struct source_place *place);

#endif
