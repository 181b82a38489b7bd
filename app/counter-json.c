#include "app/counter-list.h"

#include "engine/counters/naming.h"
#include "engine/formats/json-text.h"

static JsonNode *make_text(const char *text)
{
    return text ? json_node_init_string(json_node_alloc(), text) : json_node_new(JSON_NODE_NULL);
}

static void set_text(JsonObject *object, const char *name, const char *text)
{
    json_object_set_member(object, name, make_text(text));
}

static void set_texts(JsonObject *object, const char *name, const GPtrArray *texts)
{
    JsonArray *array = json_array_new();
    for (guint i = 0; texts && i < texts->len; i++)
        json_array_add_element(array, make_text(texts->pdata[i]));
    json_object_set_array_member(object, name, array);
}

static JsonObject *describe_counter(const DrtCounter *counter)
{
    const DrtCounterTraits *traits = &counter->traits;
    char uuid[DRT_UUID_TEXT_BYTES];
    drt_uuid_format(traits->uuid, uuid);
    const char *const texts[][2] = {
        {"id", counter->id},
        {"name", counter->name},
        {"group", counter->group},
        {"description", counter->description},
        {"uuid", uuid},
        {"unit", drt_unit_name(traits->unit)},
        {"type", drt_counter_type_name(traits->type)},
        {"sampling", drt_sampling_name(traits->sampling)},
        {"aggregation", drt_aggregation_name(traits->aggregation)},
        {"source", counter->source},
        {"formula", counter->formula},
        {"reason", counter->unavailable},
    };
    JsonObject *object = json_object_new();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        set_text(object, texts[i][0], texts[i][1]);
    json_object_set_boolean_member(object, "raw", (traits->flags & DRT_COUNTER_RAW) != 0);
    json_object_set_boolean_member(object, "default", (traits->flags & DRT_COUNTER_DEFAULT) != 0);
    if (counter->period_ns)
        json_object_set_int_member(object, "period_ns", counter->period_ns);
    else
        json_object_set_null_member(object, "period_ns");
    return object;
}

static JsonObject *describe_device(const DrtListedDevice *device)
{
    JsonObject *object = json_object_new();
    set_text(object, "name", device->name);
    set_text(object, "driver", device->driver);
    if (device->plan) {
        json_object_set_int_member(object, "passes", device->plan->pass_count);
        set_texts(object, "left_out", device->plan->left_out);
    }
    JsonArray *available = json_array_new(), *unavailable = json_array_new();
    for (guint i = 0; i < device->counters->len; i++) {
        const DrtCounter *counter = drt_listed_device_get(device, i);
        json_array_add_object_element(counter->unavailable ? unavailable : available,
                                      describe_counter(counter));
    }
    json_object_set_array_member(object, "counters", available);
    json_object_set_array_member(object, "unavailable", unavailable);
    set_texts(object, "notes", device->notes);
    return object;
}

static JsonArray *describe_sets(const DrtCatalogue *catalogue)
{
    uint32_t count = 0;
    const DrtCounterSet *sets = drt_catalogue_get_sets(catalogue, &count);
    JsonArray *array = json_array_new();
    for (const DrtCounterSet *set = sets; set < sets + count; set++) {
        JsonObject *object = json_object_new();
        set_text(object, "id", set->id);
        set_text(object, "name", set->name);
        set_text(object, "description", set->description);
        set_text(object, "counters", set->counters);
        json_object_set_boolean_member(object, "shipped", set->shipped);
        json_array_add_object_element(array, object);
    }
    return array;
}

char *drt_listing_dup_json(const DrtListing *listing)
{
    JsonArray *devices = json_array_new();
    for (guint i = 0; i < listing->devices->len; i++)
        json_array_add_object_element(
            devices, describe_device(&g_array_index(listing->devices, DrtListedDevice, i)));
    JsonObject *root = json_object_new();
    json_object_set_array_member(root, "devices", devices);
    json_object_set_array_member(root, "sets", describe_sets(listing->survey->catalogue));
    set_texts(root, "notes", listing->survey->notes);

    g_autoptr(JsonNode) node = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(node, root);
    return drt_json_dup_text(node);
}
