/* Prints the layer's manifest, with the settings described for Vulkan Configurator. It runs at
 * build time, with the path of the library and an ending for the layer's name: the loader takes
 * one layer of each name, even if that one is for another architecture. */
#include "config.h"

#include "backends/vulkan/supplement.h"
#include "engine/agent/include/drawtime.h"
#include "engine/wire/message.h"
#include "engine/wire/settings.h"

#include <json-glib/json-glib.h>
#include <stdio.h>

static void add_string(JsonBuilder *json, const char *name, const char *value)
{
    json_builder_add_string_value(json_builder_set_member_name(json, name), value);
}

static void begin_described(JsonBuilder *json, const char *key, const char *label,
                            const char *description)
{
    json_builder_begin_object(json);
    add_string(json, "key", key);
    add_string(json, "label", label);
    add_string(json, "description", description);
}

static void add_setting(JsonBuilder *json, const DrtSetting *setting)
{
    begin_described(json, setting->name, setting->label, setting->description);
    add_string(json, "env", setting->variable);
    add_string(json, "type", setting->is_switch ? "BOOL" : setting->choices ? "ENUM" : "INT");
    if (setting->is_switch) {
        json_builder_add_boolean_value(json_builder_set_member_name(json, "default"),
                                       setting->default_value != 0);
    } else if (!setting->choices) {
        json_builder_add_int_value(json_builder_set_member_name(json, "default"),
                                   setting->default_value);
    } else {
        add_string(json, "default", setting->choices[setting->default_value].name);
        json_builder_begin_array(json_builder_set_member_name(json, "flags"));
        for (uint32_t i = 0; i < setting->choice_count; i++) {
            const DrtSettingChoice *choice = &setting->choices[i];
            begin_described(json, choice->name, choice->label, choice->description);
            json_builder_end_object(json);
        }
        json_builder_end_array(json);
    }
    json_builder_end_object(json);
}

static void add_extension(JsonBuilder *json, const char *list, const char *name,
                          const char *version)
{
    json_builder_begin_object(json_builder_begin_array(json_builder_set_member_name(json, list)));
    add_string(json, "name", name);
    add_string(json, "spec_version", version);
    json_builder_end_array(json_builder_end_object(json));
}

static void add_variable(JsonBuilder *json, const char *name, const char *variable)
{
    add_string(json_builder_begin_object(json_builder_set_member_name(json, name)), variable, "1");
    json_builder_end_object(json);
}

int main(int argc, char **argv)
{
    g_return_val_if_fail(argc == 3, 1);
    g_autoptr(JsonBuilder) json = json_builder_new();
    add_string(json_builder_begin_object(json), "file_format_version", "1.2.0");
    json_builder_begin_object(json_builder_set_member_name(json, "layer"));
    g_autofree char *name = g_strconcat(DRAWTIME_LAYER_NAME, argv[2], NULL);
    add_string(json, "name", name);
    add_string(json, "type", "GLOBAL");
    add_string(json, "library_path", argv[1]);
    /* Newer commands pass through, so it need not hold a program to the headers' version. */
    add_string(json, "api_version", "1.4.0");
    add_string(json, "implementation_version", "1");
    add_string(json, "description", "Drawtime GPU profiler " DRT_VERSION);
    add_variable(json, "enable_environment", DRT_ENV_ENABLE);
    add_variable(json, "disable_environment", DRT_ENV_DISABLE);
    /* VK_EXT_layer_settings is read but not listed: loader 1.3.239 would offer it to programs and
     * then refuse those that enable it. */
    add_extension(json, "device_extensions", VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME, "1");

    json_builder_begin_object(json_builder_set_member_name(json, "features"));
    json_builder_begin_array(json_builder_set_member_name(json, "settings"));
    for (int id = 0; id < DRT_SETTING_COUNT; id++)
        add_setting(json, &drt_settings[id]);
    json_builder_end_object(json_builder_end_array(json));
    json_builder_end_object(json_builder_end_object(json));

    g_autoptr(JsonNode) root = json_builder_get_root(json);
    g_autofree char *text = json_to_string(root, TRUE);
    /* Not g_print(), which would turn a path that is not ASCII into question marks. */
    puts(text);
    return 0;
}
