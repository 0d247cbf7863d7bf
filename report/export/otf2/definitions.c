#include "report/export/otf2/definitions.h"

#include "common/base/hash.h"
#include "report/export/events/names.h"

#include <string.h>

static const struct {
    const char *name, *description;
    OTF2_Type type;
} attributes[ATTRIBUTE_COUNT] = {
    {"SOURCE_CODE_LOCATION", "The line that made the call", OTF2_TYPE_SOURCE_CODE_LOCATION},
    {"caller", "The code that made the call, where no line is known", OTF2_TYPE_STRING},
    {"calls", "What it adds to the profile's count, where that is not 1", OTF2_TYPE_UINT64},
    {"cut", "Why this is not its real start or end", OTF2_TYPE_STRING},
    {"events", "How many events were dropped", OTF2_TYPE_UINT64},
    {"file", "The file of a call that moved no data", OTF2_TYPE_STRING},
    {"to", "The world rank that it sends to", OTF2_TYPE_UINT64},
    {"from", "The world rank that it receives from", OTF2_TYPE_UINT64},
    {"tag", "The tag of its message", OTF2_TYPE_UINT64},
    {"bytes_sent", "Bytes that no other record has", OTF2_TYPE_UINT64},
    {"bytes_received", "Bytes that no other record has", OTF2_TYPE_UINT64},
};

static const struct {
    const char *identification, *name;
    OTF2_IoParadigmClass class;
    OTF2_IoParadigmFlag flags;
} io_paradigms[IO_PARADIGM_COUNT] = {
    {"POSIX", "POSIX I/O", OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_OS},
    {"ISOC", "ISO C I/O", OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_NONE},
    {"MPI-IO", "MPI I/O", OTF2_IO_PARADIGM_CLASS_PARALLEL, OTF2_IO_PARADIGM_FLAG_NONE},
};

/* Sets *number, and returns whether the key is new. */
static bool take_number(struct definitions *definitions, struct numbering *numbering, uint64_t hash,
                        uint32_t *number)
{
    struct table_entry *entry = table_claim(&numbering->numbers, hash | 1);
    definitions->run->arena.out_of_memory |= !entry;
    bool is_new = entry && !entry->value;
    if (is_new)
        entry->value = (void *)(uintptr_t)++numbering->count;
    *number = entry ? (uint32_t)(uintptr_t)entry->value - 1 : 0;
    return is_new;
}

OTF2_StringRef define_string(struct definitions *definitions, const char *text)
{
    OTF2_StringRef string = OTF2_UNDEFINED_STRING;
    if (text && take_number(definitions, &definitions->strings,
                            hash_add(0, hash_bytes(text, strlen(text))), &string))
        OTF2_GlobalDefWriter_WriteString(definitions->writer, string, text);
    return string;
}

static OTF2_RegionRef define_region(struct definitions *definitions, const char *name,
                                    OTF2_RegionRole role, OTF2_Paradigm paradigm, const char *file,
                                    uint32_t line)
{
    OTF2_StringRef name_string = define_string(definitions, name);
    OTF2_StringRef file_string = define_string(definitions, file);
    OTF2_RegionRef region;
    if (take_number(definitions, &definitions->regions,
                    hash_add(hash_add(hash_add(0, name_string), file_string), role << 8 | paradigm),
                    &region))
        OTF2_GlobalDefWriter_WriteRegion(definitions->writer, region, name_string, name_string,
                                         define_string(definitions, ""), role, paradigm,
                                         OTF2_REGION_FLAG_NONE, file_string, line, line);
    return region;
}

static OTF2_SourceCodeLocationRef define_line(struct definitions *definitions,
                                              const struct exported_site *site)
{
    OTF2_StringRef file = define_string(definitions, site->file);
    OTF2_SourceCodeLocationRef line;
    if (take_number(definitions, &definitions->lines,
                    hash_add(hash_add(0, file), (uint64_t)site->line), &line))
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(definitions->writer, line, file,
                                                     (uint32_t)site->line);
    return line;
}

/* As with Score-P, a function is one region, and each construct has its own. */
static struct site_definitions describe_site(struct definitions *definitions,
                                             const struct trace_site *site, bool is_wait)
{
    static const OTF2_Paradigm paradigms[TRACED_KIND_COUNT] = {
        OTF2_PARADIGM_MPI, OTF2_PARADIGM_OPENMP, OTF2_PARADIGM_NONE, OTF2_PARADIGM_USER};
    struct arena *arena = &definitions->run->arena;
    const struct exported_site *names = &definitions->run->sites[site->index];
    bool is_construct = site->kind == TRACED_OPENMP;
    const char *name = is_wait ? names->wait_name : names->name;
    if (is_construct)
        name = names->where ? name_format(arena, "!$%s @%s", name, names->where)
                            : name_format(arena, "!$%s", name);
    const char *file = is_construct ? names->file : site->kind == TRACED_MPI ? "MPI" : NULL;
    struct site_definitions defined = {
        true,
        define_region(definitions, name, role_of(site, names, is_wait), paradigms[site->kind], file,
                      is_construct && file ? (uint32_t)names->line : 0),
        OTF2_UNDEFINED_SOURCE_CODE_LOCATION, OTF2_UNDEFINED_STRING, collective_kind_of(site->name)};
    if (!is_construct && names->file)
        defined.line = define_line(definitions, names);
    else if (!is_construct)
        defined.caller =
            define_string(definitions, names->function ? names->function : names->where);
    return defined;
}

const struct site_definitions *define_site(struct definitions *definitions,
                                           const struct trace_event *event)
{
    bool is_wait = event->site->kind == TRACED_OPENMP && event->state == THREAD_OPENMP_WAIT;
    struct site_definitions *site = &definitions->sites[event->site->index][is_wait];
    if (!site->is_defined)
        *site = describe_site(definitions, event->site, is_wait);
    return site;
}

OTF2_RegionRef define_gap(struct definitions *definitions)
{
    return define_region(definitions, DROPPED_EVENTS_NAME, OTF2_REGION_ROLE_ARTIFICIAL,
                         OTF2_PARADIGM_MEASUREMENT_SYSTEM, NULL, 0);
}

OTF2_IoHandleRef define_handle(struct definitions *definitions, int64_t rank,
                               enum io_paradigm paradigm, const char *path)
{
    OTF2_StringRef name = define_string(definitions, path ? path : "[unknown file]");
    OTF2_IoFileRef file = OTF2_UNDEFINED_IO_FILE;
    if (path && take_number(definitions, &definitions->files, hash_add(0, name), &file))
        OTF2_GlobalDefWriter_WriteIoRegularFile(definitions->writer, file, name, MACHINE_NODE);
    OTF2_IoHandleRef handle;
    if (!take_number(definitions, &definitions->handles,
                     hash_add(hash_add(hash_add(0, name), paradigm), (uint64_t)rank), &handle))
        return handle;
    OTF2_GlobalDefWriter_WriteIoHandle(definitions->writer, handle, name, file, paradigm,
                                       OTF2_IO_HANDLE_FLAG_PRE_CREATED, OTF2_UNDEFINED_COMM,
                                       OTF2_UNDEFINED_IO_HANDLE);
    OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(
        definitions->writer, handle, OTF2_IO_ACCESS_MODE_READ_WRITE, OTF2_IO_STATUS_FLAG_NONE);
    return handle;
}

static void define_paradigms(struct definitions *definitions)
{
    OTF2_GlobalDefWriter *writer = definitions->writer;
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI, define_string(definitions, "MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_OPENMP,
                                       define_string(definitions, "OpenMP"),
                                       OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    for (int index = 0; index < IO_PARADIGM_COUNT; index++) {
        OTF2_StringRef identification =
            define_string(definitions, io_paradigms[index].identification);
        OTF2_GlobalDefWriter_WriteIoParadigm(
            writer, index, identification, define_string(definitions, io_paradigms[index].name),
            io_paradigms[index].class, io_paradigms[index].flags, 0, NULL, NULL, NULL);
    }
}

void definitions_open(struct definitions *definitions, struct exported_run *run,
                      OTF2_GlobalDefWriter *writer)
{
    *definitions = (struct definitions){
        run, writer,
        .sites = arena_array(&run->arena, run->trace->site_count, sizeof *definitions->sites)};
    table_init(&definitions->strings.numbers);
    table_init(&definitions->regions.numbers);
    table_init(&definitions->lines.numbers);
    table_init(&definitions->files.numbers);
    table_init(&definitions->handles.numbers);
    define_string(definitions, "");
    define_paradigms(definitions);
    for (int index = 0; index < ATTRIBUTE_COUNT; index++) {
        OTF2_StringRef name = define_string(definitions, attributes[index].name);
        OTF2_GlobalDefWriter_WriteAttribute(
            writer, index, name, define_string(definitions, attributes[index].description),
            attributes[index].type);
    }
    OTF2_StringRef machine = define_string(definitions, "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, MACHINE_NODE, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, MACHINE_NODE,
                                                   OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
}

void definitions_release(struct definitions *definitions)
{
    table_release(&definitions->strings.numbers);
    table_release(&definitions->regions.numbers);
    table_release(&definitions->lines.numbers);
    table_release(&definitions->files.numbers);
    table_release(&definitions->handles.numbers);
}
