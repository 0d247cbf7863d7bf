#include "common/sources/labels/names.h"

#include "common/core/alternate_stack.h"
#include "common/sources/labels/shared_table.h"
#include "common/sources/labels/type_names.h"

#include <stdlib.h>

enum { MOST_NUMBERED_ALIKE = 16, MOST_NUMBERED = SHARED_TABLE_MOST_KEYS / 4 };

const struct label label_past_limit;

/* By the text as the program gives it. A name with # for its numbers is such a text too. */
static struct shared_table labels;

/* A word at a time, unlike the hashes that profiles hold. */
static uint64_t key_of(const char *text, size_t length)
{
    uint64_t last = 0;
    if (LIKELY(length >= sizeof last))
        memcpy(&last, text + length - sizeof last, sizeof last);
    else
        for (size_t index = 0; index < length; index++)
            last = last << 8 | (unsigned char)text[index];
    return hash_add(hash_words(text, length - 1) + length, last) << 1 | 1;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool is_hex_digit(char character)
{
    return is_digit(character) || ((character | ' ') >= 'a' && (character | ' ') <= 'f');
}

/* Spells each number, or address, as #. Returns the new length, or 0 if there is none. */
static size_t hide_numbers(struct region_name name, char hidden[REGION_NAME_BYTES])
{
    size_t length = 0;
    bool has_number = false;
    for (const char *next = name.text, *end = next + name.length; next < end;) {
        if (!is_digit(*next)) {
            hidden[length++] = *next++;
            continue;
        }
        bool is_hex = end - next > 2 && next[0] == '0' && next[1] == 'x' && is_hex_digit(next[2]);
        next += is_hex ? 2 : 0;
        while (next < end && (is_hex ? is_hex_digit(*next) : is_digit(*next)))
            next++;
        hidden[length++] = '#';
        has_number = true;
    }
    return has_number ? length : 0;
}

/* Where two threads add one at once, both get the first. */
static const struct label *add(uint64_t key, struct region_name name)
{
    uint64_t hash = region_name_tidy(&name);
    struct shared_entry *entry = shared_table_claim(&labels, key);
    if (entry && entry->value)
        return entry->value;
    struct label *label = entry ? calloc(1, sizeof *label + name.length) : NULL;
    if (!label)
        return &label_past_limit;
    name.text = memcpy(label->text, name.text, name.length);
    label->tidy = (struct tidy_name){name, hash, NAME_FROM_LABEL};
    void *first = NULL;
    if (atomic_compare_exchange_strong(&entry->value, &first, label))
        return label;
    free(label);
    return first;
}

static bool takes_all_alike(const struct label *common)
{
    return common->numbered >= MOST_NUMBERED_ALIKE || labels.count >= MOST_NUMBERED ||
           named_paths_are_crowded();
}

struct addition {
    uint64_t key;
    struct region_name given, hidden;
    bool may_be_type;
    const struct label *label;
};

static void add_label(void *argument)
{
    struct addition *new = argument;
    char *type = new->may_be_type ? type_name_spell(new->given.text, new->given.length) : NULL;
    if (type) {
        new->label = add(new->key, (struct region_name){type, strlen(type)});
        free(type);
        return;
    }
    if (new->hidden.length) {
        new->label = add(key_of(new->hidden.text, new->hidden.length), new->hidden);
        if (new->label == &label_past_limit || takes_all_alike(new->label))
            return;
        ((struct label *)new->label)->numbered++;
    }
    new->label = add(new->key, new->given);
}

/* Each step of a long run may come here, so only a label that is kept costs a system call. */
NOT_INLINE static const struct label *find_unknown(uint64_t key, struct region_name given,
                                                   enum label_search search)
{
    struct region_name tidy = given;
    region_name_tidy(&tidy);
    if (!tidy.length)
        return NULL;
    char hidden[REGION_NAME_BYTES];
    size_t hidden_length = hide_numbers(tidy, hidden);
    const struct label *common =
        hidden_length ? shared_table_find(&labels, key_of(hidden, hidden_length)) : NULL;
    if (common && takes_all_alike(common))
        return common;
    if (search == LABEL_KNOWN_TEXT)
        return NULL;
    if (labels.count >= SHARED_TABLE_MOST_KEYS)
        return &label_past_limit;
    struct addition new = {key, given, {hidden, hidden_length}, search == LABEL_TEXT_OR_TYPE, NULL};
    alternate_stack_run(add_label, &new);
    return new.label;
}

const struct label *label_named(const char *text, size_t length, enum label_search search)
{
    if (UNLIKELY(!length))
        return NULL;
    uint64_t key = key_of(text, length);
    const struct label *label = shared_table_find(&labels, key);
    return LIKELY(label) ? label : find_unknown(key, (struct region_name){text, length}, search);
}
