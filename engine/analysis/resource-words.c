/* The words of resources.h. */
#include "engine/analysis/resources.h"
#include "engine/analysis/units.h"

#include <glib/gi18n.h>

static const struct {
    const char *name;
    const char *label;
    const char *plural;
} kinds[DRT_RESOURCE_KINDS] = {
    [DRT_RESOURCE_ALLOCATION] = {"allocation", N_("Allocation"), N_("Allocations")},
    [DRT_RESOURCE_BUFFER] = {"buffer", N_("Buffer"), N_("Buffers")},
    [DRT_RESOURCE_IMAGE] = {"image", N_("Image"), N_("Images")},
    [DRT_RESOURCE_STRUCTURE] = {"structure", N_("Acceleration structure"),
                                N_("Acceleration structures")},
    [DRT_RESOURCE_SWAPCHAIN_IMAGE] = {"swapchain-image", N_("Swapchain image"),
                                      N_("Swapchain images")},
};

static const struct {
    const char *name;
    const char *label;
} fates[] = {
    [DRT_FATE_STILL_ALIVE] = {"still-alive", N_("Still alive")},
    [DRT_FATE_ALIVE_AT_EXIT] = {"alive-at-exit", N_("Alive at exit")},
    [DRT_FATE_NEVER_FREED] = {"never-freed", N_("Never freed")},
};

const char *drt_resource_kind_name(DrtResourceKind kind)
{
    return kinds[kind].name;
}

const char *drt_resource_kind_get_label(DrtResourceKind kind)
{
    return _(kinds[kind].label);
}

const char *drt_fate_name(DrtFate fate)
{
    return fates[fate].name;
}

const char *drt_fate_get_label(DrtFate fate)
{
    return _(fates[fate].label);
}

char *drt_resource_dup_title(DrtResourceKind kind, uint64_t id, const char *name)
{
    return *name ? g_strdup(name)
                 : g_strdup_printf("%s %" G_GUINT64_FORMAT, drt_resource_kind_get_label(kind), id);
}

char *drt_resource_dup_description(const DrtResource *resource)
{
    GString *text = g_string_new(NULL);
    if (resource->width) {
        g_string_printf(text, "%u×%u", resource->width, resource->height);
        if (resource->depth > 1)
            g_string_append_printf(text, "×%u", resource->depth);
        g_string_append_printf(text, " %s", resource->format);
    }
    if (resource->layers > 1)
        g_string_append_printf(text, ngettext(", %u layer", ", %u layers", resource->layers),
                               resource->layers);
    if (resource->levels > 1)
        /* Translators: mip levels, in a list that describes an image. */
        g_string_append_printf(text, ngettext(", %u level", ", %u levels", resource->levels),
                               resource->levels);
    if (resource->samples > 1)
        g_string_append_printf(text, ngettext(", %u sample", ", %u samples", resource->samples),
                               resource->samples);

    const DrtAmount *contents = &resource->contents;
    if (contents->count == 1)
        g_string_append_printf(text, _("Holds %s"), resource->largest_title);
    else if (contents->count)
        g_string_append_printf(text, _("Holds %s in %s resources"),
                               drt_format_size(contents->size_bytes).text,
                               drt_format_count(contents->count).text);
    return g_string_free(text, FALSE);
}

static void append_amounts(GString *text, const DrtAmount *amounts, const char *sign)
{
    for (DrtResourceKind kind = 0; kind < DRT_RESOURCE_KINDS; kind++) {
        uint64_t count = amounts[kind].count;
        if (!count)
            continue;
        const char *word = count == 1 ? kinds[kind].label : kinds[kind].plural;
        /* Some languages keep a noun's capital. */
        g_autofree char *noun = _(word) == word ? g_ascii_strdown(word, -1) : g_strdup(_(word));
        g_string_append_printf(text, "%s%s%s %s", text->len ? ", " : "", sign,
                               drt_format_count(count).text, noun);
        if (amounts[kind].size_bytes)
            g_string_append_printf(text, " (%s)", drt_format_size(amounts[kind].size_bytes).text);
    }
}

char *drt_resources_dup_totals(const DrtResources *self)
{
    if (!self->count)
        return g_strdup(_("nothing"));
    GString *text = g_string_new(NULL);
    append_amounts(text, self->totals, self->set == DRT_RESOURCES_CHANGED ? "+" : "");
    append_amounts(text, self->gone, "−");
    if (self->is_partial)
        /* Translators: follows a total of resources; both are counts. */
        g_string_append_printf(text, _(", among the first %s of %s"),
                               drt_format_count(DRT_MAX_SHORT_LIVED).text,
                               drt_format_count(self->count).text);
    return g_string_free(text, FALSE);
}
