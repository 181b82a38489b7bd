#include "engine/session/passes.h"

#include "engine/session/names.h"

#define SEPARATOR '\x1f' /* ends each part of a path */
#define WILDCARD '\x1e'  /* stands for a number that is left out */

#define MAX_PATH_BYTES 1024
#define MAX_NUMBERS 4096
#define KEPT_VALUES 16
#define CHANGES_TO_IGNORE 2

#define HASH_SEED UINT64_C(0xcbf29ce484222325)

/* One place for a number in one label, such as the second in "Light # face #". */
typedef struct {
    uint64_t place;
    uint64_t values[2][KEPT_VALUES]; /* in this frame, and in the last one that had the label */
    uint32_t value_counts[2];
    uint32_t frame;
    uint32_t changes; /* frames in a row that shared no value with the one before */
    bool repeated;    /* in this frame */
    bool has_repeated;
    bool ignored;
} Number;

typedef struct {
    uint32_t id;
    uint32_t merged_into;
    uint32_t first_pipeline;
    char *path;
    char *look;
    char *look_name;
    char *identity;
    bool is_exact;
    bool changed;
} Pass;

struct DrtPasses {
    GPtrArray *passes;       /* by id - 1 */
    GHashTable *by_identity; /* those that were not merged */
    GHashTable *numbers;
    GString *identity;
    bool must_merge;
    uint32_t merged_in_frame;
    bool settled;
    uint32_t merges;
};

static uint64_t hash_byte(uint64_t hash, char byte)
{
    return (hash ^ (uint8_t)byte) * UINT64_C(0x100000001b3);
}

static uint64_t hash_text(const char *text, const char *end)
{
    uint64_t hash = HASH_SEED;
    while (text < end)
        hash = hash_byte(hash, *text++);
    return hash;
}

static DrtColourKey get_colour(const char *identity)
{
    uint64_t hash = hash_text(identity, identity + strlen(identity));
    DrtColourKey key = ((hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    return key == DRT_NO_COLOUR ? 1 : key;
}

void drt_pass_path_append(GString *path, const char *label)
{
    if (!*label || path->len >= MAX_PATH_BYTES)
        return;
    size_t start = path->len;
    g_string_append_len(path, label, (gssize)strnlen(label, MAX_PATH_BYTES - start));
    for (char *at = path->str + start; *at; at++)
        *at = (char)(*at == SEPARATOR || *at == WILDCARD ? ' ' : *at);
    g_string_append_c(path, SEPARATOR);
}

static void pass_free(void *data)
{
    Pass *pass = data;
    g_free(pass->path);
    g_free(pass->look);
    g_free(pass->look_name);
    g_free(pass->identity);
    g_free(pass);
}

DrtPasses *drt_passes_new(void)
{
    DrtPasses *self = g_new0(DrtPasses, 1);
    self->passes = g_ptr_array_new_with_free_func(pass_free);
    self->by_identity = g_hash_table_new(g_str_hash, g_str_equal);
    self->numbers = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    self->identity = g_string_new(NULL);
    return self;
}

void drt_passes_free(DrtPasses *self)
{
    g_hash_table_unref(self->by_identity);
    g_hash_table_unref(self->numbers);
    g_ptr_array_unref(self->passes);
    g_string_free(self->identity, TRUE);
    g_free(self);
}

static void end_frame(DrtPasses *self, Number *number)
{
    if (number->value_counts[1])
        number->changes = number->repeated ? 0 : number->changes + 1;
    if (number->changes >= CHANGES_TO_IGNORE)
        number->ignored = self->must_merge = true;
    memcpy(number->values[1], number->values[0], sizeof number->values[0]);
    number->value_counts[1] = number->value_counts[0];
    number->value_counts[0] = 0;
    number->repeated = false;
}

static bool has_value(const Number *number, int which, uint64_t value)
{
    for (uint32_t i = 0; i < number->value_counts[which]; i++) {
        if (number->values[which][i] == value)
            return true;
    }
    return false;
}

/* Without a frame, it only looks. */
static const Number *observe(DrtPasses *self, uint64_t place, uint64_t value, const uint32_t *frame)
{
    static const Number untracked = {.ignored = true};
    Number *number = g_hash_table_lookup(self->numbers, &place);
    if (!number) {
        if (g_hash_table_size(self->numbers) >= MAX_NUMBERS)
            return &untracked;
        number = g_new0(Number, 1);
        number->place = place;
        g_hash_table_add(self->numbers, number);
    }
    if (!frame || number->ignored || *frame < number->frame)
        return number;
    if (*frame > number->frame)
        end_frame(self, number);
    number->frame = *frame;
    number->repeated |= has_value(number, 1, value);
    if (number->repeated && !number->has_repeated)
        number->has_repeated = self->must_merge = true;
    if (number->value_counts[0] < KEPT_VALUES && !has_value(number, 0, value))
        number->values[0][number->value_counts[0]++] = value;
    return number;
}

/* Takes "16.7" as one number. */
static const char *skip_number(const char *text)
{
    while (g_ascii_isdigit(*text) || (*text == '.' && g_ascii_isdigit(text[1])))
        text++;
    return text;
}

static uint64_t hash_without_numbers(const char *label)
{
    uint64_t hash = HASH_SEED;
    while (*label != SEPARATOR) {
        bool is_number = g_ascii_isdigit(*label);
        hash = hash_byte(hash, is_number ? WILDCARD : *label);
        label = is_number ? skip_number(label) : label + 1;
    }
    return hash;
}

/* Leaves the path's part of the identity in self->identity. Returns whether that is enough to know
 * a pass by: "Frame #" around all of them is not. Nor is "Frame 1", for as long as it may turn out
 * to be that, since passes can be merged later but never split. */
static bool reduce_path(DrtPasses *self, const char *path, const uint32_t *frame)
{
    /* Numbers that do repeat can still be too many to tell apart. */
    bool crowded = self->passes->len >= DRT_MAX_PASSES / 2;
    GString *identity = g_string_truncate(self->identity, 0);
    uint32_t labels = 0;
    bool is_steady = true;
    for (const char *at = path; *at; at++, labels++) {
        const char *label = at;
        uint64_t place = 0;
        while (*at != SEPARATOR) {
            if (!g_ascii_isdigit(*at)) {
                const char *start = at;
                while (*at != SEPARATOR && !g_ascii_isdigit(*at))
                    at++;
                g_string_append_len(identity, start, at - start);
                continue;
            }
            const char *end = skip_number(at);
            place = hash_byte(place ? place : hash_without_numbers(label), WILDCARD);
            const Number *number = observe(self, place, hash_text(at, end), frame);
            bool ignored = number->ignored || crowded;
            if (ignored)
                g_string_append_c(identity, WILDCARD);
            else
                g_string_append_len(identity, at, end - at);
            is_steady &= number->has_repeated || (self->settled && !ignored);
            at = end;
        }
        g_string_append_c(identity, SEPARATOR);
    }
    return labels > 1 || (labels == 1 && is_steady);
}

static void merge_passes(DrtPasses *self)
{
    self->must_merge = false;
    g_hash_table_remove_all(self->by_identity);
    for (uint32_t i = 0; i < self->passes->len; i++) {
        Pass *pass = self->passes->pdata[i];
        if (pass->merged_into) {
            /* It points to an earlier pass, which may just have been merged in its turn. */
            const Pass *target = self->passes->pdata[pass->merged_into - 1];
            if (target->merged_into) {
                pass->merged_into = target->merged_into;
                pass->changed = true;
            }
            continue;
        }
        if (pass->is_exact)
            g_string_assign(self->identity, pass->path);
        else if (!reduce_path(self, pass->path, NULL))
            g_string_append(self->identity, pass->look);
        if (!g_str_equal(pass->identity, self->identity->str)) {
            g_free(pass->identity);
            pass->identity = g_strdup(self->identity->str);
            pass->changed = true;
        }
        Pass *same = g_hash_table_lookup(self->by_identity, pass->identity);
        if (same) {
            self->merges++;
            pass->merged_into = same->id;
            pass->changed = true;
        } else {
            g_hash_table_insert(self->by_identity, pass->identity, pass);
        }
    }
}

static void append_hex(GString *text, uint64_t value)
{
    g_string_append_c(text, ' ');
    int shift = 60;
    while (shift && !(value >> shift))
        shift -= 4;
    for (; shift >= 0; shift -= 4)
        g_string_append_c(text, "0123456789abcdef"[value >> shift & 15]);
}

static void append_look(GString *text, const DrtPassSighting *sighting)
{
    size_t start = text->len;
    g_string_append(text, sighting->command);
    append_hex(text, sighting->event->args[DRT_PASS_WIDTH]);
    append_hex(text, sighting->event->args[DRT_PASS_HEIGHT]);
    append_hex(text, sighting->shader_hash);
    g_string_append_c(text, ' ');
    g_string_append_len(text, sighting->attachments,
                        strnlen(sighting->attachments, MAX_PATH_BYTES));
    g_strdelimit(text->str + start, (const char[]){SEPARATOR, WILDCARD, 0}, ' ');
}

static Pass *add_pass(DrtPasses *self, const char *path, char *look, char *look_name)
{
    Pass *pass = g_new(Pass, 1);
    *pass = (Pass){
        .id = self->passes->len + 1,
        .path = g_strdup(path),
        .look = look,
        .look_name = look_name,
        .identity = g_strdup(self->identity->str),
        .changed = true,
    };
    g_ptr_array_add(self->passes, pass);
    g_hash_table_insert(self->by_identity, pass->identity, pass);
    return pass;
}

uint32_t drt_passes_add(DrtPasses *self, uint32_t frame, const DrtPassSighting *sighting)
{
    /* Merging visits every pass, so it waits for the next frame. */
    if (self->must_merge && frame > self->merged_in_frame) {
        self->merged_in_frame = frame;
        merge_passes(self);
    }
    if (sighting->is_exact)
        g_string_assign(self->identity, sighting->path->str);
    else if (!reduce_path(self, sighting->path->str, &frame))
        append_look(self->identity, sighting);
    Pass *pass = g_hash_table_lookup(self->by_identity, self->identity->str);
    if (pass)
        return pass->id;

    if (self->passes->len == DRT_MAX_PASSES)
        return DRT_MAX_PASSES;
    if (self->passes->len == DRT_MAX_PASSES - 1) {
        g_string_assign(self->identity, "others");
        return add_pass(self, "", g_strdup("others"), g_strdup("Other passes"))->id;
    }
    GString *look = g_string_new(NULL);
    append_look(look, sighting);
    pass = add_pass(self, sighting->path->str, g_string_free(look, FALSE),
                    drt_name_unnamed_pass(sighting->command, sighting->event));
    pass->is_exact = sighting->is_exact;
    pass->first_pipeline = sighting->event->args[DRT_PASS_FIRST_PIPELINE];
    /* From here on numbers are left out, so the passes known so far must lose theirs. */
    self->must_merge |= self->passes->len == DRT_MAX_PASSES / 2;
    return pass->id;
}

uint32_t drt_passes_count(const DrtPasses *self)
{
    return self->passes->len;
}

uint32_t drt_passes_count_merges(const DrtPasses *self)
{
    return self->merges;
}

uint32_t drt_passes_resolve(const DrtPasses *self, uint32_t id)
{
    const Pass *pass = self->passes->pdata[id - 1];
    return pass->merged_into ? pass->merged_into : id;
}

void drt_passes_restart(DrtPasses *self)
{
    g_hash_table_remove_all(self->numbers);
}

void drt_passes_settle(DrtPasses *self)
{
    GHashTableIter iter;
    void *number;
    g_hash_table_iter_init(&iter, self->numbers);
    while (g_hash_table_iter_next(&iter, &number, NULL)) {
        if (((Number *)number)->value_counts[0])
            end_frame(self, number);
    }
    self->settled = self->must_merge = true;
}

/* "Shadow / Cascade 2". An outermost "Frame #" tells nothing, if there is another label. */
static char *dup_name(const Pass *pass)
{
    g_auto(GStrv) parts = g_strsplit(pass->identity, (const char[]){SEPARATOR, 0}, -1);
    uint32_t labels = g_strv_length(parts) - 1;
    g_autofree char *look = parts[labels];
    bool is_named = labels && !strchr(parts[0], WILDCARD);
    parts[labels] = *look && !is_named ? g_strdup(pass->look_name) : NULL;
    char *name = g_strjoinv(" / ", parts + (labels > 1 && strchr(parts[0], WILDCARD)));
    return g_strdelimit(name, (const char[]){WILDCARD, 0}, '#');
}

void drt_passes_save(DrtPasses *self, DrtDatabase *database, uint32_t stream)
{
    if (self->must_merge)
        merge_passes(self);
    for (uint32_t i = 0; i < self->passes->len; i++) {
        Pass *pass = self->passes->pdata[i];
        if (!pass->changed)
            continue;
        pass->changed = false;
        g_autofree char *name = dup_name(pass);
        DRT_RUN(DRT_QUERY(database,
                          "INSERT INTO passes VALUES (?1, ?2, ?3, ?4, ?5, 0, 0, 0, 0, ?6, ?7)"
                          " ON CONFLICT DO UPDATE SET (merged_into, colour, name, identity) = (?3, "
                          "?4, ?6, ?7)",
                          stream, pass->id, pass->merged_into, get_colour(pass->identity),
                          pass->first_pipeline),
                name, pass->identity);
    }
}
