/* A script's lines that spend long turning objects into messages, and back. Stacks leave out the
 * frames of mpi4py and of the interpreter, so the evidence is the line's calls and its time. */
#include "report/findings/line_work.h"
#include "report/findings/mpi_sites.h"

/* Passing a buffer takes far less than the first, and pickling less than the second. */
#define LEAST_CALL_NS 20e3
#define MOST_NS_FOR_BYTE 100.0

/* The bytes of a line that passes buffers are hardly worth a look at its samples. */
enum { LEAST_CALL_BYTES = 1024 };

struct pickling {
    const struct call_summary *site; /* the line's, with most bytes */
    double work_ns;
};

/* mpi4py asks for a type's extent only to send or receive a buffer. */
static bool leads_line_of_objects(const struct call_summaries *sites,
                                  const struct call_summary *site)
{
    for (size_t index = 0; index < sites->count_in_run; index++) {
        const struct call_summary *other = &sites->items[index];
        if (other != site && place_order(&other->key->place, &site->key->place) == 0 &&
            (text_starts_with(other->key->name, "MPI_Type_") ||
             site_bytes(other) > site_bytes(site) ||
             (site_bytes(other) == site_bytes(site) && other < site)))
            return false;
    }
    return true;
}

/* A script is the module of its own lines. A library's code on the line may compute the data. */
static bool may_be_pickling(const struct sample *sample, const void *context)
{
    (void)context;
    const struct code_function *own = code_own_line(sample->path)->function;
    return own->file == own->module && sample->path->line->function->origin != ORIGIN_LIBRARY;
}

void charge_pickling(struct diagnosis *diagnosis)
{
    const struct call_summaries *sites = &diagnosis->analysis->sites;
    for (size_t index = 0; index < sites->count_in_run; index++) {
        const struct call_summary *site = &sites->items[index];
        double calls = (double)site->sum.calls, most_ns = MOST_NS_FOR_BYTE * site_bytes(site);
        if (site_is_io(site) || site_bytes(site) < LEAST_CALL_BYTES * calls ||
            most_ns < diagnosis->least_cost_ns || !leads_line_of_objects(sites, site))
            continue;
        struct line_work work = line_work_at(diagnosis, &site->key->place, may_be_pickling, NULL);
        struct pickling *pickling = arena_array(diagnosis->arena, 1, sizeof *pickling);
        if (!pickling || work.all_ns < LEAST_CALL_NS * calls || work.all_ns > most_ns)
            continue;
        /* On a line that mostly handles objects, so does the library, as in tolist(). */
        struct line_work whole = line_work_at(diagnosis, &site->key->place, NULL, NULL);
        work = work.all_ns >= whole.all_ns * 2 / 3 ? whole : work;
        *pickling = (struct pickling){site, work.all_ns};
        charge_line_work(diagnosis, &work,
                         (struct charge){PICKLING, *site->key, .subject = pickling}, load_callers);
    }
}

void explain_pickling(const struct loss *loss, struct finding *finding)
{
    const struct pickling *pickling = loss->largest->subject;
    const struct call_summary *site = pickling->site;
    SAY_WHERE(finding, "%s turns objects into the bytes for %s, or those into objects.",
              phrase_place(&site->key->place).text, site->key->name);
    SAY_COST(finding, "The ranks together compute for about %s on that line.",
             phrase_span(pickling->work_ns).text);
    SAY_TRY(finding, "Keep the data in numpy arrays, and pass those with mpi4py's upper-case "
                     "methods, such as Send and Bcast.");
}
