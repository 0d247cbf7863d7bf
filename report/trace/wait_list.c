#include "report/trace/wait_list.h"

#include "report/base/figures.h"

struct wait_list wait_list_open(struct arena *arena)
{
    struct catalogue empty = CATALOGUE_OF(struct exact_wait, wait_ns, arena);
    return (struct wait_list){.sites = empty, .by_waiter = empty, .by_late = empty};
}

static struct exact_wait *add_to(struct catalogue *sums, const struct traced_site *site,
                                 enum wait_kind kind, int64_t number, int64_t wait_ns)
{
    struct exact_wait *sum =
        catalogue_item(sums, &(struct exact_wait){.site = site, .kind = kind, .number = number});
    if (sum) {
        sum->wait_ns += wait_ns;
        sum->count++;
    }
    return sum;
}

void wait_list_add(struct wait_list *list, const struct traced_site *site, enum wait_kind kind,
                   int64_t waiter, int64_t late, int64_t wait_ns)
{
    if (wait_ns <= 0)
        return;
    list->wait_ns += wait_ns;
    struct exact_wait *sum = add_to(&list->sites, site, kind, UNKNOWN, wait_ns);
    struct exact_wait *of_waiter = add_to(&list->by_waiter, site, kind, waiter, wait_ns);
    struct exact_wait *of_late = add_to(&list->by_late, site, kind, late, wait_ns);
    if (!sum || !of_waiter || !of_late)
        return;
    main_share_offer(&sum->waiter, waiter, of_waiter->wait_ns);
    if (late != UNKNOWN)
        main_share_offer(&sum->late, late, of_late->wait_ns);
}

int traced_site_order(const struct traced_site *a, const struct traced_site *b)
{
    if (!a || !b)
        return (a != NULL) - (b != NULL);
    int order = strcmp(a->name, b->name);
    return order ? order : place_order(&a->place, &b->place);
}

static int longest_first(const void *left, const void *right)
{
    const struct exact_wait *a = left, *b = right;
    int order = figure_order(b->wait_ns, a->wait_ns);
    if (!order)
        order = traced_site_order(a->site, b->site);
    if (!order)
        order = figure_order(a->kind, b->kind);
    return order ? order : figure_order(a->number, b->number);
}

void wait_list_close(struct wait_list *list)
{
    catalogue_close(&list->sites, longest_first);
    catalogue_close(&list->by_waiter, longest_first);
    catalogue_close(&list->by_late, longest_first);
}
