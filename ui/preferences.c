#include "config.h"

#include "ui/preferences.h"

#include "engine/record/paths.h"

#define MAX_LAUNCHES 8

/* GLib looks neither in a build tree nor under every prefix. The environment cannot tell it to,
 * since the profiled program would inherit that. */
static GSettingsSchema *find_schema(void)
{
    GSettingsSchemaSource *usual = g_settings_schema_source_get_default();
    g_autofree char *folder = drt_part_dup_path(DRT_PART_SCHEMAS, NULL);
    g_autoptr(GSettingsSchemaSource) own =
        folder ? g_settings_schema_source_new_from_directory(folder, usual, TRUE, NULL) : NULL;
    GSettingsSchemaSource *source = own ?: usual;
    return source ? g_settings_schema_source_lookup(source, DRT_APP_ID, TRUE) : NULL;
}

GSettings *drt_preferences_get(void)
{
    static GSettings *settings;
    if (!settings) {
        g_autoptr(GSettingsSchema) schema = find_schema();
        /* Without a schema, GLib's own message says that it is not installed. */
        settings = schema ? g_settings_new_full(schema, NULL, NULL) : g_settings_new(DRT_APP_ID);
    }
    return settings;
}

GPtrArray *drt_preferences_dup_launches(void)
{
    g_autoptr(GVariant) list = g_settings_get_value(drt_preferences_get(), DRT_RECENT_LAUNCHES_KEY);
    GPtrArray *launches = g_ptr_array_new_with_free_func((GDestroyNotify)drt_launch_free);
    for (gsize i = 0; i < g_variant_n_children(list) && launches->len < MAX_LAUNCHES; i++) {
        g_autoptr(GVariant) item = g_variant_get_child_value(list, i);
        DrtLaunch *launch = drt_launch_new_from_variant(item);
        if (launch)
            g_ptr_array_add(launches, launch);
    }
    return launches;
}

static void store(const DrtLaunch *launch, gboolean keep)
{
    g_autoptr(GPtrArray) others = drt_preferences_dup_launches();
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("aa{sv}"));
    if (keep)
        g_variant_builder_add_value(&list, drt_launch_to_variant(launch));
    for (guint i = 0; i < others->len; i++) {
        if (!drt_launch_equal(launch, others->pdata[i]))
            g_variant_builder_add_value(&list, drt_launch_to_variant(others->pdata[i]));
    }
    g_settings_set_value(drt_preferences_get(), DRT_RECENT_LAUNCHES_KEY,
                         g_variant_builder_end(&list));
}

void drt_preferences_remember_launch(const DrtLaunch *launch)
{
    store(launch, TRUE);
}

void drt_preferences_forget_launch(const DrtLaunch *launch)
{
    store(launch, FALSE);
}

void drt_preferences_set_listed(const char *key, const char *item, gboolean listed)
{
    g_auto(GStrv) before = g_settings_get_strv(drt_preferences_get(), key);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **id = before; *id; id++) {
        if (!g_str_equal(*id, item))
            g_strv_builder_add(builder, *id);
    }
    if (listed)
        g_strv_builder_add(builder, item);
    g_auto(GStrv) after = g_strv_builder_end(builder);
    g_settings_set_strv(drt_preferences_get(), key, (const char *const *)after);
}
