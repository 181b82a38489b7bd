#include "engine/agent/api.h"

#include "engine/agent/pump.h"
#include "engine/counters/naming.h"

bool drt_api_open(DrtStream *stream, uint32_t version)
{
    if (version > DRAWTIME_API_VERSION)
        return false;
    stream->has_reader = true;
    return true;
}

bool drt_api_set_setting(DrtStream *stream, const char *name, const char *text)
{
    DrtSettingId id = name && text ? drt_config_find(name) : DRT_SETTING_COUNT;
    uint32_t value;
    if (id == DRT_SETTING_COUNT || !drt_setting_parse(id, text, &value)) {
        drt_stream_note(stream,
                        "Ignoring \"%.100s\" for \"%.100s\" in set_setting(): there is no such "
                        "setting or value.",
                        text ? text : "", name ? name : "");
        return false;
    }
    if (drt_stream_is_pinned(stream, 1u << id))
        return false;
    stream->settings[id] = stream->own_settings[id] = value;
    return true;
}

DrawtimeFrame *drt_api_get_frame(DrtStream *stream)
{
    return drt_reader_copy_frame(&stream->pump->reader);
}

void drt_api_free_frame(DrawtimeFrame *frame)
{
    free(frame);
}

void drt_api_mark_frame(DrtStream *stream)
{
    drt_stream_offer_delimiter(stream, DRT_DELIMITER_BOUNDARY);
    drt_stream_add_boundary(stream, DRT_DELIMITER_BOUNDARY);
}

uint32_t drt_api_list_counters(DrtStream *stream, uint32_t capacity, DrawtimeCounter *counters)
{
    const DrtCatalogue *catalogue = drt_counting_get_catalogue(stream->counting);
    uint32_t count = 0;
    for (uint32_t i = 0; i < drt_catalogue_get_count(catalogue); i++) {
        const DrtCounter *counter = drt_catalogue_get(catalogue, i);
        if (!counter->unavailable && count++ < capacity)
            counters[count - 1] =
                (DrawtimeCounter){counter->id, counter->name, counter->group, counter->description,
                                  drt_unit_name(counter->traits.unit)};
    }
    return count;
}

bool drt_api_enable_counters(DrtStream *stream, const char *request)
{
    if (drt_stream_is_pinned(stream, DRT_PINNED_COUNTERS))
        return false;
    if (drt_counting_choose(stream->counting, request ? request : "", true))
        return true;
    drt_stream_note(stream,
                    "Ignoring \"%.200s\" in enable_counters(): the device lacks one of them. "
                    "See list_counters().",
                    request ? request : "");
    return false;
}

uint32_t drt_api_get_pass_count(DrtStream *stream)
{
    const DrtPlan *plan = stream->counting->plan;
    return plan ? plan->passes.count : 0;
}
