#include "report/base/rank_list.h"

#include "common/base/text.h"

void rank_list_add(struct rank_list *list, int64_t rank)
{
    list->count++;
    if (list->range_count && list->ranges[list->range_count - 1].last == rank - 1)
        list->ranges[list->range_count - 1].last = rank;
    else if (list->range_count < LISTED_RANGES)
        list->ranges[list->range_count++] = (struct rank_range){rank, rank};
}

struct phrase rank_ranges_phrase(const struct rank_range *ranges, size_t count)
{
    struct phrase list = {""};
    for (size_t index = 0; index < min_u64(count, LISTED_RANGES); index++) {
        struct rank_range range = ranges[index];
        text_append(list.text, sizeof list.text, "%s%s", index ? ", " : "",
                    phrase_number(range.first).text);
        if (range.last > range.first)
            text_append(list.text, sizeof list.text, "-%s", phrase_number(range.last).text);
    }
    return count > LISTED_RANGES ? phrase_format("%s and others", list.text) : list;
}

struct phrase number_list_phrase(const char *noun, const struct rank_list *list)
{
    int64_t unlisted = list->count;
    for (size_t index = 0; index < list->range_count; index++)
        unlisted -= list->ranges[index].last - list->ranges[index].first + 1;
    struct phrase listed = phrase_format("%s%s %s", noun, list->count == 1 ? "" : "s",
                                         rank_ranges_phrase(list->ranges, list->range_count).text);
    return unlisted ? phrase_format("%s and %s more", listed.text, phrase_count(unlisted).text)
                    : listed;
}

struct phrase rank_list_phrase(const struct rank_list *list)
{
    return number_list_phrase("rank", list);
}
