#include "engine/analysis/attachments.h"

#include "engine/analysis/resources.h"
#include "engine/analysis/tree.h"
#include "engine/session/rows.h"

#include <glib/gi18n.h>

struct DrtAttachmentCache {
    GHashTable *sets; /* by id */
    GStringChunk *text;
};

typedef struct {
    const char *name;
    const char *label;
} Word;

static const Word roles[DRT_ROLE_COUNT] = {
    [DRT_ROLE_COLOUR] = {"color", N_("Colour")},
    [DRT_ROLE_DEPTH] = {"depth", N_("Depth")},
    [DRT_ROLE_STENCIL] = {"stencil", N_("Stencil")},
    [DRT_ROLE_RESOLVE] = {"resolve", N_("Resolve")},
    [DRT_ROLE_INPUT] = {"input", N_("Input")},
    [DRT_ROLE_SHADING_RATE] = {"shading-rate", N_("Shading rate")},
};

static const Word loads[DRT_LOAD_COUNT] = {
    [DRT_LOAD_LOAD] = {"load", N_("Load")},
    [DRT_LOAD_CLEAR] = {"clear", N_("Clear")},
    [DRT_LOAD_DISCARD] = {"dont-care", N_("Don’t care")},
    [DRT_LOAD_NONE] = {"none", N_("None")},
    [DRT_LOAD_RESUME] = {"resume", N_("Resume")},
};

static const Word stores[DRT_STORE_COUNT] = {
    [DRT_STORE_STORE] = {"store", N_("Store")},
    [DRT_STORE_DISCARD] = {"dont-care", N_("Don’t care")},
    [DRT_STORE_NONE] = {"none", N_("None")},
    [DRT_STORE_SUSPEND] = {"suspend", N_("Suspend")},
};

DrtAttachmentCache *drt_attachment_cache_new(void)
{
    DrtAttachmentCache *self = g_new(DrtAttachmentCache, 1);
    *self = (DrtAttachmentCache){g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 g_string_chunk_new(256)};
    return self;
}

void drt_attachment_cache_free(DrtAttachmentCache *self)
{
    g_hash_table_unref(self->sets);
    g_string_chunk_free(self->text);
    g_free(self);
}

static unsigned read_choice(DrtQuery *query, unsigned count)
{
    uint64_t value = drt_query_read_count(query);
    return value < count ? value : 0;
}

static DrtAttachment read_attachment(DrtQuery *query, GStringChunk *text)
{
    DrtAttachment attachment = {read_choice(query, DRT_ROLE_COUNT), .name = "", .title = ""};
    attachment.load = read_choice(query, DRT_LOAD_COUNT);
    attachment.store = read_choice(query, DRT_STORE_COUNT);
    attachment.format = drt_query_read_text(query, text);
    uint32_t *shape[] = {&attachment.width, &attachment.height, &attachment.layers,
                         &attachment.level, &attachment.samples};
    for (size_t i = 0; i < G_N_ELEMENTS(shape); i++)
        *shape[i] = drt_query_read_count(query);
    attachment.image = drt_query_read_count(query);
    if (attachment.image) {
        DrtResourceKind kind = read_choice(query, DRT_RESOURCE_KINDS) ?: DRT_RESOURCE_IMAGE;
        attachment.name = drt_query_read_text(query, text);
        g_autofree char *title = drt_resource_dup_title(kind, attachment.image, attachment.name);
        attachment.title = g_string_chunk_insert(text, title);
    }
    return attachment;
}

static uint64_t hash_shape(uint64_t hash, const DrtAttachment *attachment)
{
    const uint32_t parts[] = {attachment->role,    g_str_hash(attachment->format),
                              attachment->width,   attachment->height,
                              attachment->layers,  attachment->level,
                              attachment->samples, attachment->load,
                              attachment->store};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = drt_hash_mix(hash, parts[i]);
    return hash;
}

const DrtAttachments *drt_attachment_cache_read(DrtAttachmentCache *self, DrtSession *session,
                                                uint32_t stream, uint32_t id, const char *formats)
{
    if (!id || g_hash_table_contains(self->sets, GUINT_TO_POINTER(id)))
        return drt_attachment_cache_get(self, id);

    DrtAttachment found[DRT_ATTACHMENT_IDS];
    uint32_t count = 0;
    g_auto(DrtQuery) query = DRT_SELECT(
        session,
        "SELECT role, load, store, format, a.width, a.height, a.layers, level, a.samples, image,"
        " kind, name FROM attachments AS a LEFT JOIN resources AS r ON r.stream = a.stream"
        " AND r.id = image WHERE a.stream = ?1 AND a.id >= ?2 AND a.id < ?2 + ?3 ORDER BY a.id",
        stream, (int64_t)id * DRT_ATTACHMENT_IDS, DRT_ATTACHMENT_IDS);
    while (count < DRT_ATTACHMENT_IDS && drt_query_step(&query))
        found[count++] = read_attachment(&query, self->text);
    g_auto(GStrv) names = g_strsplit(count ? "" : formats, ", ", DRT_ATTACHMENT_IDS);
    for (char **name = names; *name; name++)
        found[count++] = (DrtAttachment){
            .name = "", .title = "", .format = g_string_chunk_insert(self->text, *name)};

    DrtAttachments *set = g_malloc0(sizeof *set + count * sizeof *set->at);
    uint32_t of_role[DRT_ROLE_COUNT] = {0};
    for (; set->count < count; set->count++) {
        DrtAttachment *attachment = &set->at[set->count];
        *attachment = found[set->count];
        attachment->number = of_role[attachment->role]++;
        set->shape = hash_shape(set->shape, attachment);
    }
    g_hash_table_insert(self->sets, GUINT_TO_POINTER(id), set);
    return set;
}

const DrtAttachments *drt_attachment_cache_get(const DrtAttachmentCache *self, uint32_t id)
{
    static const DrtAttachments none;
    const DrtAttachments *set = g_hash_table_lookup(self->sets, GUINT_TO_POINTER(id));
    return set ? set : &none;
}

const char *drt_role_name(DrtRole role)
{
    return roles[role].name;
}

const char *drt_load_name(DrtLoad load)
{
    return loads[load].name;
}

const char *drt_store_name(DrtStore store)
{
    return stores[store].name;
}

const char *drt_load_get_label(DrtLoad load)
{
    return load ? _(loads[load].label) : "";
}

const char *drt_store_get_label(DrtStore store)
{
    return store ? _(stores[store].label) : "";
}

DrtText drt_attachment_format_role(const DrtAttachment *attachment)
{
    DrtText text;
    bool is_numbered =
        attachment->number || !attachment->role || attachment->role == DRT_ROLE_COLOUR;
    g_snprintf(text.text, sizeof text.text, is_numbered ? "%s %u" : "%s",
               attachment->role ? _(roles[attachment->role].label) : _("Attachment"),
               attachment->number);
    return text;
}

DrtText drt_attachment_format_size(const DrtAttachment *attachment)
{
    g_autoptr(GString) size = g_string_new(NULL);
    if (attachment->width)
        g_string_printf(size, "%u×%u", attachment->width, attachment->height);
    if (attachment->layers > 1)
        /* Translators: an item in a list that describes an image. */
        g_string_append_printf(size, ngettext(", %u layer", ", %u layers", attachment->layers),
                               attachment->layers);
    if (attachment->level)
        /* Translators: a mip level. */
        g_string_append_printf(size, _(", level %u"), attachment->level);
    DrtText text;
    const char *end;
    g_utf8_validate_len(size->str, MIN(size->len, sizeof text.text - 1), &end);
    g_strlcpy(text.text, size->str, end - size->str + 1);
    return text;
}

char *drt_attachment_dup_description(const DrtAttachment *attachment, const char *separator)
{
    GString *text = g_string_new(attachment->format);
    if (attachment->width)
        g_string_append_printf(text, "%s%s", separator,
                               drt_attachment_format_size(attachment).text);
    if (attachment->samples > 1)
        g_string_append_printf(text, ngettext(", %u sample", ", %u samples", attachment->samples),
                               attachment->samples);
    if (attachment->load || attachment->store)
        g_string_append_printf(text, "%s%s%s%s", separator, drt_load_get_label(attachment->load),
                               attachment->load ? " → " : "",
                               drt_store_get_label(attachment->store));
    return g_string_free(text, FALSE);
}
