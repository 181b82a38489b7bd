#include "config.h"

#include "app/counter-list.h"

#include "engine/analysis/units.h"
#include "engine/counters/naming.h"
#include "engine/session/language.h"

#include <glib/gi18n.h>

#define ID_WIDTH 44
#define LINE_WIDTH 100

static void add_notes(GString *text, const GPtrArray *notes)
{
    for (guint i = 0; notes && i < notes->len; i++)
        drt_append_line(text, "  %s", drt_translate_message(notes->pdata[i]));
}

static void add_ids(GString *text, const GPtrArray *ids)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < ids->len; i++) {
        g_string_append_printf(line, " %s", (const char *)ids->pdata[i]);
        if (i + 1 == ids->len || line->len + strlen(ids->pdata[i + 1]) + 4 > LINE_WIDTH) {
            drt_append_line(text, "   %s", line->str);
            g_string_truncate(line, 0);
        }
    }
}

static const char *describe_kind(const DrtCounter *counter)
{
    return counter->traits.flags & DRT_COUNTER_DEFAULT ? _("always on")
           /* Translators: a counter with values over time; "discrete" has one for each draw or
              pass. */
           : counter->traits.sampling == DRT_SAMPLING_STREAMING ? _("streaming")
                                                                : _("discrete");
}

static void add_details(GString *text, const DrtCounter *counter)
{
    char uuid[DRT_UUID_TEXT_BYTES];
    drt_uuid_format(counter->traits.uuid, uuid);
    if (*counter->description)
        drt_append_line(text, "      %s", drt_translate(counter->description));
    if (counter->formula)
        drt_append_line(text, "      = %s", counter->formula);
    g_autofree char *period =
        counter->period_ns
            /* Translators: how often a counter is sampled; it follows its source in the next
               message. */
            ? g_strdup_printf(_(", every %s"), drt_format_duration(counter->period_ns).text)
            : g_strdup("");
    drt_append_line(text, _("      Unit %s, from %s%s, UUID %s"),
                    drt_unit_name(counter->traits.unit), drt_translate(counter->source), period,
                    uuid);
}

static const char *get_group(const DrtCounter *counter)
{
    return counter->unavailable ? NULL : drt_translate(counter->group);
}

static const char *get_reason(const DrtCounter *counter)
{
    return drt_translate_message(counter->unavailable);
}

/* An array of counters for each key, in the order of their first ones. */
static GPtrArray *gather(const DrtListedDevice *device, const char *(*get_key)(const DrtCounter *))
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < device->counters->len; i++) {
        const DrtCounter *counter = drt_listed_device_get(device, i);
        const char *key = get_key(counter);
        if (!key)
            continue;
        if (!g_hash_table_contains(by_key, key)) {
            g_ptr_array_add(lists, g_ptr_array_new());
            g_hash_table_insert(by_key, (char *)key, lists->pdata[lists->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_key, key), (DrtCounter *)counter);
    }
    return lists;
}

static void add_available(GString *text, const DrtListedDevice *device, gboolean with_details)
{
    g_autoptr(GPtrArray) groups = gather(device, get_group);
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        const char *name = get_group(group->pdata[0]);
        g_string_append_c(text, '\n');
        drt_append_line(text, "  %s", *name ? name : _("Other"));
        for (guint j = 0; j < group->len; j++) {
            const DrtCounter *counter = group->pdata[j];
            drt_append_line(text, "    %-*s %-10s %s", ID_WIDTH, counter->id,
                            describe_kind(counter), drt_translate(counter->name));
            if (with_details)
                add_details(text, counter);
        }
    }
}

static void add_unavailable(GString *text, const DrtListedDevice *device)
{
    g_autoptr(GPtrArray) reasons = gather(device, get_reason);
    if (reasons->len > 0 || (device->notes && device->notes->len > 0))
        g_string_append_printf(text, "\n  %s\n", _("Unavailable"));
    add_notes(text, device->notes);
    for (guint i = 0; i < reasons->len; i++) {
        const GPtrArray *counters = reasons->pdata[i];
        g_autoptr(GPtrArray) ids = g_ptr_array_new();
        for (guint j = 0; j < counters->len; j++)
            g_ptr_array_add(ids, (char *)((const DrtCounter *)counters->pdata[j])->id);
        drt_append_line(text, "  %s", get_reason(counters->pdata[0]));
        add_ids(text, ids);
    }
}

static void add_plan(GString *text, const DrtPlan *plan)
{
    g_string_append_c(text, '\n');
    if (plan->pass_count <= 1)
        drt_append_line(text, _("  Passes: %u. No counters take turns."), plan->pass_count);
    else
        drt_append_line(text, _("  Passes: %u. They take turns, a frame each."), plan->pass_count);
    if (plan->left_out->len > 0)
        drt_append_line(text, _("  The GPU has no room for these, so they would be left out:"));
    add_ids(text, plan->left_out);
}

static void add_sets(GString *text, const DrtCatalogue *catalogue)
{
    uint32_t count = 0;
    const DrtCounterSet *sets = drt_catalogue_get_sets(catalogue, &count);
    drt_append_line(text, _("Sets, each for those of its counters that the device has"));
    for (uint32_t i = 0; i < count; i++)
        drt_append_line(text, "    %-14s %s", sets[i].id,
                        *sets[i].description ? drt_translate(sets[i].description)
                                             : sets[i].counters);
}

char *drt_counter_listing_dup_text(const DrtCounterListing *listing)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < listing->devices->len; i++) {
        const DrtListedDevice *device = &g_array_index(listing->devices, DrtListedDevice, i);
        if (i > 0)
            g_string_append_c(text, '\n');
        if (device->name)
            drt_append_line(text, "%s, %s", device->name, device->driver);
        else
            drt_append_line(text, _("No GPU was found. \"drawtime doctor\" tells why."));
        if (i == 0)
            add_notes(text, listing->survey->notes);
        if (device->twin)
            drt_append_line(text, _("  Its streaming counters are those above, under %s."),
                            device->twin);
        add_available(text, device, listing->is_choice);
        add_unavailable(text, device);
        if (device->plan)
            add_plan(text, device->plan);
    }
    if (!listing->is_choice) {
        g_string_append_c(text, '\n');
        add_sets(text, listing->survey->catalogue);
    }
    return g_string_free(text, FALSE);
}
