#include "engine/counters/naming.h"
#include "engine/counters/private.h"

#include <stdarg.h>
#include <stdio.h>

static void *allocate(DrtCatalogue *self, DrtPool **pool, size_t size_bytes)
{
    DrtPool *block = malloc(sizeof *block + size_bytes);
    if (!block) {
        self->starved = true;
        return NULL;
    }
    block->next = *pool;
    *pool = block;
    return block + 1;
}

void *drt_pool_copy(DrtCatalogue *self, DrtPool **pool, const void *bytes, size_t size_bytes)
{
    void *copy = allocate(self, pool, size_bytes);
    return copy ? memcpy(copy, bytes, size_bytes) : NULL;
}

const char *drt_pool_print(DrtCatalogue *self, DrtPool **pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length > 0 ? allocate(self, pool, (size_t)length + 1) : NULL;
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void drt_pool_clear(DrtPool **pool)
{
    while (*pool) {
        DrtPool *block = *pool;
        *pool = block->next;
        free(block);
    }
}

bool drt_catalogue_was_fed(DrtCatalogue *self)
{
    bool starved = self->starved;
    self->starved = false;
    return !starved;
}

DrtCatalogue *drt_catalogue_new(void)
{
    return calloc(1, sizeof(DrtCatalogue));
}

void drt_catalogue_free(DrtCatalogue *self)
{
    if (!self)
        return;
    drt_pool_clear(&self->lasting);
    drt_pool_clear(&self->compiled);
    free(self->entries);
    free(self->slots);
    free(self->constants);
    free(self->sets);
    free(self);
}

/* The id's slot, or the free one where it belongs. */
static uint32_t *probe(const DrtCatalogue *self, const char *id)
{
    for (uint32_t i = (uint32_t)drt_hash_text(0, id);; i++) {
        uint32_t *slot = &self->slots[i & (self->capacity * 2 - 1)];
        if (!*slot || strcmp(self->entries[*slot - 1].counter.id, id) == 0)
            return slot;
    }
}

static bool grow(DrtCatalogue *self)
{
    uint32_t capacity = self->capacity ? self->capacity * 2 : 64;
    uint32_t *slots = calloc(capacity * 2, sizeof *slots);
    DrtEntry *entries = slots ? realloc(self->entries, capacity * sizeof *entries) : NULL;
    if (!entries) {
        free(slots);
        self->starved = true;
        return false;
    }
    free(self->slots);
    self->slots = slots;
    self->entries = entries;
    self->capacity = capacity;
    for (uint32_t i = 0; i < self->count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): realloc() has copied them */
        *probe(self, entries[i].counter.id) = i + 1;
    return true;
}

static const char *keep(DrtCatalogue *self, const char *text)
{
    return drt_pool_print(self, &self->lasting, "%s", text ? text : "");
}

DrtEntry *drt_catalogue_put(DrtCatalogue *self, const DrtCounter *counter)
{
    uint32_t index = drt_catalogue_find_id(self, counter->id);
    if (index == DRT_NO_COUNTER) {
        index = self->count;
        if (index == DRT_MAX_CATALOGUE_COUNTERS || (index == self->capacity && !grow(self)))
            return NULL;
    }
    DrtCounter copy = {
        .id = keep(self, counter->id),
        .name = keep(self, counter->name && *counter->name ? counter->name : counter->id),
        .group = keep(self, counter->group),
        .description = keep(self, counter->description),
        .source = keep(self, counter->source),
        .unavailable = counter->unavailable ? keep(self, counter->unavailable) : NULL,
        .period_ns = counter->period_ns,
        .traits = counter->traits,
    };
    if (self->starved)
        return NULL;
    if (memcmp(copy.traits.uuid, (uint8_t[16]){0}, 16) == 0)
        drt_uuid_from_id(copy.id, copy.traits.uuid);
    if (copy.traits.unit >= DRT_UNITS)
        copy.traits.unit = DRT_UNIT_COUNT;
    if (copy.traits.sampling != DRT_SAMPLING_DISCRETE)
        copy.traits.sampling = DRT_SAMPLING_STREAMING;

    self->entries[index] = (DrtEntry){.counter = copy, .index = index};
    self->count += index == self->count;
    *probe(self, copy.id) = index + 1;
    return &self->entries[index];
}

bool drt_catalogue_add(DrtCatalogue *self, const DrtCounter *counter)
{
    const DrtCounter *old = drt_catalogue_get(self, drt_catalogue_find_id(self, counter->id));
    if (drt_counter_id_is_valid(counter->id) &&
        (!old || old->formula || (old->unavailable && !counter->unavailable)))
        drt_catalogue_put(self, counter);
    return drt_catalogue_was_fed(self);
}

const DrtConstant *drt_catalogue_find_constant(const DrtCatalogue *self, const char *id)
{
    for (uint32_t i = self->constant_count; i-- > 0;) {
        if (strcmp(self->constants[i].id, id) == 0)
            return &self->constants[i];
    }
    return NULL;
}

bool drt_catalogue_add_constant(DrtCatalogue *self, const char *id, double value, DrtUnit unit)
{
    if (self->constant_count == DRT_MAX_CONSTANTS || unit >= DRT_UNITS)
        return true;
    DrtConstant *constants =
        realloc(self->constants, (self->constant_count + 1) * sizeof *constants);
    if (!constants)
        return false;
    self->constants = constants;
    constants[self->constant_count++] = (DrtConstant){keep(self, id), value, unit};
    return drt_catalogue_was_fed(self);
}

const char *drt_catalogue_get_constant(const DrtCatalogue *self, uint32_t index, double *value,
                                       DrtUnit *unit)
{
    if (index >= self->constant_count)
        return NULL;
    *value = self->constants[index].value;
    *unit = self->constants[index].unit;
    return self->constants[index].id;
}

void drt_catalogue_put_set(DrtCatalogue *self, const DrtCounterSet *set)
{
    uint32_t index = 0;
    while (index < self->set_count && strcmp(self->sets[index].id, set->id) != 0)
        index++;
    if (index == self->set_count) {
        DrtCounterSet *sets = realloc(self->sets, (index + 1) * sizeof *sets);
        if (!sets) {
            self->starved = true;
            return;
        }
        self->sets = sets;
        self->set_count++;
    }
    self->sets[index] = (DrtCounterSet){
        .id = keep(self, set->id),
        .name = keep(self, set->name && *set->name ? set->name : set->id),
        .description = keep(self, set->description),
        .counters = keep(self, set->counters),
        .shipped = set->shipped,
    };
}

void drt_catalogue_complain(DrtCatalogue *self, DrtPlace place, const char *message)
{
    if (self->problem_count < DRT_MAX_PROBLEMS)
        self->problems[self->problem_count++] =
            (DrtFormulaProblem){place.file, place.line, place.column, message};
}

uint32_t drt_catalogue_get_count(const DrtCatalogue *self)
{
    return self->count;
}

bool drt_catalogue_is_users(const DrtCatalogue *self, uint32_t index)
{
    return self->entries[index].counter.formula && !self->entries[index].shipped;
}

const DrtCounter *drt_catalogue_get(const DrtCatalogue *self, uint32_t index)
{
    return index < self->count ? &self->entries[index].counter : NULL;
}

uint32_t drt_catalogue_find_id(const DrtCatalogue *self, const char *id)
{
    return self->count ? *probe(self, id) - 1 : DRT_NO_COUNTER;
}

static bool has_uuid(const DrtCounter *counter, const char *text)
{
    char uuid[DRT_UUID_TEXT_BYTES];
    drt_uuid_format(counter->traits.uuid, uuid);
    return drt_is_like(uuid, text);
}

uint32_t drt_catalogue_find(const DrtCatalogue *self, const char *text)
{
    size_t length = strlen(text);
    char id[DRT_MAX_ID_BYTES] = "";
    for (size_t i = 0; length < sizeof id && i < length; i++)
        id[i] = drt_to_lower(text[i]);
    uint32_t found = drt_catalogue_find_id(self, id);
    if (found != DRT_NO_COUNTER)
        return found;

    /* Two vendors' counters may share a name: the one that can be had is meant. */
    bool is_uuid = length == DRT_UUID_TEXT_BYTES - 1 && text[8] == '-';
    for (uint32_t i = 0; i < self->count; i++) {
        const DrtCounter *counter = &self->entries[i].counter;
        if (!drt_is_like(counter->name, text) && !(is_uuid && has_uuid(counter, text)))
            continue;
        if (!counter->unavailable)
            return i;
        if (found == DRT_NO_COUNTER)
            found = i;
    }
    return found;
}

const DrtCounterSet *drt_catalogue_get_sets(const DrtCatalogue *self, uint32_t *count)
{
    *count = self->set_count;
    return self->sets;
}

const DrtFormulaProblem *drt_catalogue_get_problems(const DrtCatalogue *self, uint32_t *count)
{
    *count = self->problem_count;
    return self->problems;
}
