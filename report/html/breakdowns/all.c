/* Gathers every breakdown that the page can use, and shares the room among them. */
#include "report/html/breakdowns/breakdown.h"
#include "report/html/parts.h"
#include "report/render/values.h"

#include <stdlib.h>

/* A page of a stretch has no use for figures of the whole run. */
static bool is_of_use(const struct breakdown_form *form, const struct analysis *page,
                      const struct scope *scope)
{
    if (form->lacks_threads && html_selection(page).thread != UNKNOWN)
        return false;
    return form->axis == AXIS_PAGE || (form->axis == AXIS_RUN ? !page->stretch.run : scope != NULL);
}

static int smallest_first(const void *left, const void *right)
{
    size_t a = breakdown_size(left), b = breakdown_size(right);
    return (a > b) - (a < b);
}

json_t *html_breakdowns(const struct analysis *analysis, const struct scope *scope, size_t room)
{
    static const struct breakdown_form *const lists[] = {state_forms, code_forms, site_forms};
    struct arena arena = {0};
    struct breakdown *all = NULL;
    size_t count = 0;
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (const struct breakdown_form *form = lists[list]; form->path; form++)
            if (is_of_use(form, analysis, scope))
                ARENA_APPEND(&arena, all, count,
                             (struct breakdown){form, analysis, analysis_of_run(analysis),
                                                .scope = scope, .arena = &arena});
    for (size_t index = 0; index < count; index++)
        breakdown_gather(&all[index]);
    if (all)
        qsort(all, count, sizeof *all, smallest_first);

    /* Small ones are whole, and large ones share the rest equally. */
    json_t *packed = json_array();
    for (size_t index = 0; index < count; index++) {
        size_t own = min_u64(breakdown_size(&all[index]), room / (count - index));
        packed = value_append(packed, breakdown_pack(&all[index], own));
        room -= own;
    }
    if (arena.out_of_memory) {
        json_decref(packed);
        packed = NULL;
    }
    arena_release(&arena);
    return packed;
}
