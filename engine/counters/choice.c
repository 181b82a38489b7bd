#include "engine/counters/choice.h"

#include "engine/counters/formula.h"
#include "engine/counters/private.h"
#include "engine/counters/schedule.h"
#include "engine/counters/token.h"

#include <stdio.h>

typedef enum {
    CHOSEN = 1,
    MEASURED = 2,
    REFUSED = 4
} Mark;

/* Goes through a request's items, and through those of each set that it names, once. */
typedef struct Walk {
    const DrtCatalogue *catalogue;
    void (*take)(struct Walk *self, const char *item, uint32_t counter);
    void (*end_group)(struct Walk *self);
    uint8_t *marks;               /* one for each counter */
    bool seen_sets[DRT_MAX_SETS]; /* which also bounds the recursion */
    unsigned set_depth;
    bool in_group;
    bool starved;
    FILE *text;
    char separator; /* what goes before the next id in the text */

    DrtChoice *choice;
    uint32_t group_start;
} Walk;

static bool is_pattern(const char *item)
{
    return *item && item[strlen(item) - 1] == '*';
}

static const DrtCounterSet *find_set(const DrtCatalogue *catalogue, const char *item)
{
    /* The user's come last, and win over a preset of the same name. */
    for (uint32_t i = catalogue->set_count; i-- > 0;) {
        if (drt_is_like(catalogue->sets[i].id, item) || drt_is_like(catalogue->sets[i].name, item))
            return &catalogue->sets[i];
    }
    return NULL;
}

static void walk(Walk *self, const char *request);

static void walk_item(Walk *self, const char *item)
{
    const DrtCatalogue *catalogue = self->catalogue;
    uint32_t counter = drt_catalogue_find(catalogue, item);
    bool is_id =
        counter != DRT_NO_COUNTER && drt_is_like(catalogue->entries[counter].counter.id, item);
    const DrtCounterSet *set = is_id ? NULL : find_set(catalogue, item);
    if (!set) {
        self->take(self, item, counter);
    } else if (!self->seen_sets[set - catalogue->sets]) {
        self->seen_sets[set - catalogue->sets] = true;
        self->set_depth++;
        walk(self, set->counters);
        self->set_depth--;
    }
}

static void walk(Walk *self, const char *request)
{
    char *copy = strdup(request);
    self->starved |= !copy;
    for (char *rest = copy, *items; (items = strsep(&rest, ","));) {
        items = drt_trim(items);
        /* A name may hold a plus itself: "Vertex + geometry invocations". */
        if (!strchr(items, '+') || drt_catalogue_find(self->catalogue, items) != DRT_NO_COUNTER ||
            find_set(self->catalogue, items)) {
            if (*items)
                walk_item(self, items);
            continue;
        }
        bool was_in_group = self->in_group;
        self->in_group = true;
        for (char *item; (item = strsep(&items, "+"));) {
            item = drt_trim(item);
            if (*item)
                walk_item(self, item);
        }
        self->in_group = was_in_group;
        self->end_group(self);
    }
    free(copy);
}

/* Runs the walk and returns the text that it and `finish` wrote, or NULL. */
static char *run(Walk *self, const char *request, void (*finish)(Walk *self))
{
    char *text = NULL;
    size_t size_bytes;
    self->marks = calloc(self->catalogue->count + 1, 1);
    self->text = self->marks ? open_memstream(&text, &size_bytes) : NULL;
    if (self->text) {
        walk(self, request);
        finish(self);
        self->starved |= ferror(self->text) != 0;
        self->starved |= fclose(self->text) != 0;
    }
    free(self->marks);
    if (!self->starved)
        return text;
    free(text);
    return NULL;
}

static void write_id(Walk *self, const char *id, const char *suffix)
{
    if (self->separator)
        fputc(self->separator, self->text);
    fprintf(self->text, "%s%s", id, suffix);
    self->separator = '+';
}

static void end_text_group(Walk *self)
{
    if (self->separator && !self->in_group)
        self->separator = ',';
}

/* Room for one more, in an array that doubles. */
static void *make_room(Walk *self, void *items, uint32_t count, size_t item_bytes)
{
    if (count & (count - 1))
        return items;
    void *grown = realloc(items, (count ? (size_t)count * 2 : 1) * item_bytes);
    self->starved |= !grown;
    return grown ? grown : items;
}

static void push(Walk *self, uint32_t **numbers, uint32_t *count, uint32_t number)
{
    *numbers = make_room(self, *numbers, *count, sizeof number);
    if (!self->starved)
        (*numbers)[(*count)++] = number;
}

static void push_once(Walk *self, Mark mark, uint32_t **numbers, uint32_t *count, uint32_t counter)
{
    if (!(self->marks[counter] & mark))
        push(self, numbers, count, counter);
    self->marks[counter] |= mark;
}

static void end_group(Walk *self)
{
    DrtChoice *choice = self->choice;
    if (self->in_group || choice->groups_length == self->group_start)
        return;
    uint32_t *members = choice->groups + self->group_start;
    uint32_t count = drt_sort_distinct(members, choice->groups_length - self->group_start);
    for (uint32_t i = 0; i < count; i++)
        write_id(self, self->catalogue->entries[members[i]].counter.id, "");
    end_text_group(self);
    choice->groups_length = self->group_start + (count > 1 ? count : 0);
    if (count > 1)
        push(self, &choice->groups, &choice->groups_length, DRT_GROUP_END);
    self->group_start = choice->groups_length;
}

static void choose(Walk *self, uint32_t counter)
{
    DrtChoice *choice = self->choice;
    if (self->marks[counter] & CHOSEN && !self->in_group)
        return;
    push_once(self, CHOSEN, &choice->chosen, &choice->chosen_count, counter);
    uint32_t count;
    const uint32_t *inputs = drt_catalogue_get_inputs(self->catalogue, counter, &count);
    for (uint32_t i = 0; i < count; i++) {
        push_once(self, MEASURED, &choice->measured, &choice->measured_count, inputs[i]);
        if (self->catalogue->entries[inputs[i]].counter.traits.sampling == DRT_SAMPLING_DISCRETE)
            push(self, &choice->groups, &choice->groups_length, inputs[i]);
    }
    end_group(self);
}

static bool is_meant(const Walk *self, const DrtCounter *counter, const char *item)
{
    if (!is_pattern(item))
        return counter->traits.flags & DRT_COUNTER_DEFAULT;
    size_t length = strlen(item) - 1;
    /* Instances are often raw, and asking for them is no accident. */
    return drt_begins_with(counter->id, item, length) &&
           drt_counter_is_listed(counter, drt_is_digit(counter->id[length]));
}

static void take_choice(Walk *self, const char *item, uint32_t counter)
{
    DrtChoice *choice = self->choice;
    const DrtCatalogue *catalogue = self->catalogue;
    bool known = counter != DRT_NO_COUNTER || drt_is_like(item, "default");
    if (counter != DRT_NO_COUNTER) {
        if (!catalogue->entries[counter].counter.unavailable)
            choose(self, counter);
        else if (!self->set_depth)
            push_once(self, REFUSED, &choice->unavailable, &choice->unavailable_count, counter);
    } else if (known || is_pattern(item)) {
        for (uint32_t i = 0; i < catalogue->count; i++) {
            const DrtCounter *candidate = &catalogue->entries[i].counter;
            if (!is_meant(self, candidate, item))
                continue;
            known = true;
            if (!candidate->unavailable)
                choose(self, i);
        }
    }
    if (known || self->set_depth)
        return;
    choice->unknown = make_room(self, choice->unknown, choice->unknown_count, sizeof(char *));
    char *copy = self->starved ? NULL : strdup(item);
    self->starved |= !copy;
    if (copy)
        choice->unknown[choice->unknown_count++] = copy;
}

bool drt_choice_init(DrtChoice *self, const DrtCatalogue *catalogue, const char *request)
{
    *self = (DrtChoice){0};
    Walk walker = {catalogue, take_choice, end_group, .choice = self};
    self->agent_text = run(&walker, request, end_group);
    drt_sort_distinct(self->measured, self->measured_count);
    if (!self->agent_text)
        drt_choice_finish(self);
    return self->agent_text != NULL;
}

void drt_choice_finish(DrtChoice *self)
{
    for (uint32_t i = 0; i < self->unknown_count; i++)
        free(self->unknown[i]);
    free(self->unknown);
    free(self->chosen);
    free(self->measured);
    free(self->unavailable);
    free(self->groups);
    free(self->agent_text);
    *self = (DrtChoice){0};
}

/* Writes the ids that a formula mentions, and queues the derived counters among them. */
static void write_mentions(Walk *self, const char *formula, uint32_t **queue, uint32_t *count)
{
    bool after_number = false;
    DrtToken token;
    for (drt_token_read(&token, formula); token.kind != DRT_TOKEN_END;
         drt_token_read(&token, token.end)) {
        bool is_suffix = after_number;
        after_number = token.kind == DRT_TOKEN_NUMBER;
        if (token.kind == DRT_TOKEN_INSTANCES)
            write_id(self, token.word, "*");
        if (token.kind != DRT_TOKEN_NAME || is_suffix)
            continue;
        /* Functions and the other words of the language have no dot; measured counters have. */
        uint32_t used = drt_catalogue_find_id(self->catalogue, token.word);
        if (used != DRT_NO_COUNTER && self->catalogue->entries[used].counter.formula)
            push_once(self, CHOSEN, queue, count, used);
        else if (strchr(token.word, '.'))
            write_id(self, token.word, "");
    }
}

static void take_blindly(Walk *self, const char *item, uint32_t counter)
{
    const DrtEntry *entries = self->catalogue->entries;
    if (counter == DRT_NO_COUNTER || !entries[counter].counter.formula) {
        write_id(self, counter == DRT_NO_COUNTER ? item : entries[counter].counter.id, "");
    } else {
        uint32_t *queue = NULL;
        uint32_t count = 0;
        push_once(self, CHOSEN, &queue, &count, counter);
        for (uint32_t i = 0; i < count; i++)
            write_mentions(self, entries[queue[i]].counter.formula, &queue, &count);
        for (uint32_t i = 0; i < count; i++)
            self->marks[queue[i]] = 0;
        free(queue);
    }
    end_text_group(self);

    /* The agent knows no formula of the user's, so a pattern's are written out here. */
    for (uint32_t i = 0;
         counter == DRT_NO_COUNTER && is_pattern(item) && i < self->catalogue->count; i++) {
        if (entries[i].counter.formula && is_meant(self, &entries[i].counter, item))
            take_blindly(self, item, i);
    }
}

char *drt_choice_expand_blindly(const DrtCatalogue *catalogue, const char *request)
{
    return run(&(Walk){catalogue, take_blindly, end_text_group}, request, end_text_group);
}
