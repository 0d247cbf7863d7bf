#include "report/findings/sleep_words.h"

#include "report/base/figures.h"

const struct sleep_words *sleep_words_for(const struct blocked_site *site)
{
    static const struct sleep_words all[] = {
        {"sleep", "sleeps on a timer", "Remove that sleep, or wait for the event itself.",
         "sleeps"},
        {"lock", "waits for a lock or a condition",
         "Have the other thread release it sooner, or do other work meanwhile.",
         "sleeps on a lock or a condition"},
        {"child", "waits for another program",
         "Run that program less often, or do not wait for it.", "runs another program"},
        {"pipe", "waits for a pipe or a socket",
         "Speed up what is at the other end, or do other work meanwhile.",
         "sleeps on a pipe or a socket"},
        {"page_fault", "waits for pages from the disk",
         "Use less memory, or read mapped files ahead.", "fetches pages from the disk"},
        {"file", "waits for a file", "Use that file less often.", "sleeps on a file"},
        {NULL, "is asleep outside MPI and OpenMP", "Remove that sleep, or what it waits for.",
         "sleeps"},
    };
    const struct sleep_words *words = all;
    while (words->reason && name_order(site ? site->reason : NULL, words->reason) != 0)
        words++;
    return words;
}
