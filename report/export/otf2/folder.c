#include "report/export/otf2/folder.h"

#include "common/base/plugin.h"
#include "common/base/text.h"
#include "config.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In the order in which they appear, so that a reader finds the anchor only with the rest. */
enum part { LOCATIONS, DEFINITIONS, ANCHOR, PART_COUNT };
static const char *const endings[PART_COUNT] = {"", ".def", ".otf2"};

/* For the names within the folder. */
enum { NAME_ROOM = 128 };

struct path {
    char text[PATH_MAX];
};

static struct path path_of(const char *folder, enum part part)
{
    struct path path = {""};
    text_append(path.text, sizeof path.text, "%s/" OTF2_ARCHIVE_NAME "%s", folder, endings[part]);
    return path;
}

const struct otf2_plugin *otf2_load(char problem[OTF2_PROBLEM_BYTES])
{
    problem[0] = '\0';
#ifdef HAVE_OTF2
    const char *cause;
    const struct otf2_plugin *plugin = plugin_load(OTF2_PLUGIN, OTF2_SYMBOL, &cause);
    if (!plugin)
        text_append(
            problem, OTF2_PROBLEM_BYTES,
            "its plug-in cannot be loaded (%.800s). Give this host the libotf2 that mpiprof "
            "was built with.",
            cause);
    return plugin;
#else
    text_copy(problem, OTF2_PROBLEM_BYTES,
              "mpiprof was built without libotf2. Install that (on Debian, libotf2-trace-dev), and "
              "build mpiprof again.");
    return NULL;
#endif
}

static bool is_location_file(const char *name)
{
    const char *ending = name + strspn(name, "0123456789");
    return ending > name && (strcmp(ending, ".evt") == 0 || strcmp(ending, ".def") == 0);
}

static bool holds_only_locations(const char *path)
{
    DIR *listing = opendir(path);
    if (!listing)
        return false;
    const struct dirent *entry;
    while ((entry = readdir(listing)) != NULL &&
           (is_location_file(entry->d_name) ||
            text_has_word(". ..", entry->d_name, strlen(entry->d_name))))
        continue;
    closedir(listing);
    return !entry;
}

static bool fail(char problem[OTF2_PROBLEM_BYTES], int cause)
{
    text_copy(problem, OTF2_PROBLEM_BYTES, strerror(cause));
    return false;
}

bool otf2_folder_check(const struct otf2_plugin *plugin, const char *folder,
                       char problem[OTF2_PROBLEM_BYTES])
{
    struct stat status;
    problem[0] = '\0';
    if (strlen(folder) >= PATH_MAX - NAME_ROOM)
        return fail(problem, ENAMETOOLONG);
    if (stat(folder, &status) != 0)
        return errno == ENOENT || fail(problem, errno);
    if (!S_ISDIR(status.st_mode)) {
        text_copy(problem, OTF2_PROBLEM_BYTES, "it is a file, and an archive needs a folder");
        return false;
    }
    for (int part = ANCHOR, has_anchor = false; part >= 0; part--) {
        struct path path = path_of(folder, part);
        if (lstat(path.text, &status) != 0)
            continue;
        bool is_ours = part == LOCATIONS
                           ? S_ISDIR(status.st_mode) && holds_only_locations(path.text)
                           : S_ISREG(status.st_mode);
        if (part == ANCHOR)
            has_anchor = is_ours && plugin->is_own(path.text);
        if (!is_ours || !has_anchor) {
            text_append(problem, OTF2_PROBLEM_BYTES,
                        OTF2_ARCHIVE_NAME "%s there %s that mpiprof did not write, and is kept. "
                                          "Give -o another folder",
                        endings[part], S_ISDIR(status.st_mode) ? "holds files" : "is a file");
            return false;
        }
    }
    return true;
}

static void remove_archive(const char *folder)
{
    struct path locations = path_of(folder, LOCATIONS);
    DIR *listing = opendir(locations.text);
    for (const struct dirent *entry; listing && (entry = readdir(listing)) != NULL;)
        if (is_location_file(entry->d_name))
            unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(locations.text);
    unlink(path_of(folder, DEFINITIONS).text);
    unlink(path_of(folder, ANCHOR).text);
}

static bool move_archive(const char *from, const char *to, char problem[OTF2_PROBLEM_BYTES])
{
    remove_archive(to);
    for (int part = 0; part < PART_COUNT; part++)
        if (rename(path_of(from, part).text, path_of(to, part).text) != 0)
            return fail(problem, errno);
    return true;
}

bool otf2_folder_write(const struct otf2_plugin *plugin, struct exported_run *run,
                       const char *folder, char problem[OTF2_PROBLEM_BYTES])
{
    problem[0] = '\0';
    bool is_new = mkdir(folder, ACCESSPERMS) == 0;
    if (!is_new && errno != EEXIST)
        return fail(problem, errno);
    char draft[PATH_MAX] = "";
    text_append(draft, sizeof draft, "%s/" OTF2_ARCHIVE_NAME ".part-XXXXXX", folder);
    if (!mkdtemp(draft))
        return fail(problem, errno);
    /* The folder may have changed while the archive was written. */
    bool written = plugin->write(run, draft, events_walk, problem) &&
                   otf2_folder_check(plugin, folder, problem) &&
                   move_archive(draft, folder, problem);
    remove_archive(draft);
    rmdir(draft);
    if (is_new && !written)
        rmdir(folder);
    return written;
}
