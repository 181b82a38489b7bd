#include "app/counter-list.h"

#include "engine/counters/naming.h"
#include "engine/formats/json-text.h"

static void add_texts(JsonBuilder *json, const char *name, const GPtrArray *texts)
{
    drt_json_begin_array(json, name);
    for (guint i = 0; texts && i < texts->len; i++)
        json_builder_add_string_value(json, texts->pdata[i]);
    json_builder_end_array(json);
}

static void add_counter(JsonBuilder *json, const DrtCounter *counter)
{
    const DrtCounterTraits *traits = &counter->traits;
    char uuid[DRT_UUID_TEXT_BYTES];
    drt_uuid_format(traits->uuid, uuid);
    json_builder_begin_object(json);
    drt_json_add_text(json, "id", counter->id);
    drt_json_add_text(json, "name", counter->name);
    drt_json_add_text(json, "group", counter->group);
    drt_json_add_text(json, "description", counter->description);
    drt_json_add_text(json, "uuid", uuid);
    drt_json_add_text(json, "unit", drt_unit_name(traits->unit));
    drt_json_add_text(json, "type", drt_counter_type_name(traits->type));
    drt_json_add_text(json, "sampling", drt_sampling_name(traits->sampling));
    drt_json_add_text(json, "aggregation", drt_aggregation_name(traits->aggregation));
    drt_json_add_text(json, "source", counter->source);
    drt_json_add_text(json, "formula", counter->formula);
    drt_json_add_text(json, "reason", counter->unavailable);
    drt_json_add_boolean(json, "raw", traits->flags & DRT_COUNTER_RAW);
    drt_json_add_boolean(json, "default", traits->flags & DRT_COUNTER_DEFAULT);
    drt_json_add_integer(json, "period_ns", counter->period_ns ?: DRT_UNMEASURED);
    json_builder_end_object(json);
}

static void add_counters(JsonBuilder *json, const char *name, const DrtListedDevice *device,
                         bool available)
{
    drt_json_begin_array(json, name);
    for (guint i = 0; i < device->counters->len; i++) {
        const DrtCounter *counter = drt_listed_device_get(device, i);
        if ((counter->unavailable == NULL) == available)
            add_counter(json, counter);
    }
    json_builder_end_array(json);
}

static void add_device(JsonBuilder *json, const DrtListedDevice *device)
{
    json_builder_begin_object(json);
    drt_json_add_text(json, "name", device->name);
    drt_json_add_text(json, "driver", device->driver);
    if (device->plan) {
        drt_json_add_integer(json, "passes", device->plan->pass_count);
        add_texts(json, "left_out", device->plan->left_out);
    }
    add_counters(json, "counters", device, true);
    add_counters(json, "unavailable", device, false);
    add_texts(json, "notes", device->notes);
    json_builder_end_object(json);
}

static void add_sets(JsonBuilder *json, const DrtCatalogue *catalogue)
{
    uint32_t count = 0;
    const DrtCounterSet *sets = drt_catalogue_get_sets(catalogue, &count);
    drt_json_begin_array(json, "sets");
    for (uint32_t i = 0; i < count; i++) {
        json_builder_begin_object(json);
        drt_json_add_text(json, "id", sets[i].id);
        drt_json_add_text(json, "name", sets[i].name);
        drt_json_add_text(json, "description", sets[i].description);
        drt_json_add_text(json, "counters", sets[i].counters);
        drt_json_add_boolean(json, "shipped", sets[i].shipped);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

char *drt_counter_listing_dup_json(const DrtCounterListing *listing)
{
    g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
    drt_json_begin_array(json, "devices");
    for (guint i = 0; i < listing->devices->len; i++)
        add_device(json, &g_array_index(listing->devices, DrtListedDevice, i));
    json_builder_end_array(json);
    add_sets(json, listing->survey->catalogue);
    add_texts(json, "notes", listing->survey->notes);
    return drt_json_dup_text(json_builder_end_object(json));
}
