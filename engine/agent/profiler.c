#include "engine/agent/profiler.h"

#define YIELDED (1u << DRT_SETTING_SAMPLING_MODE | DRT_PINNED_COUNTERS)

void drt_profiler_open(DrtProfiler *profiler)
{
    /* Whoever was connected for an earlier device may have left since. */
    drt_profiler_follow(profiler, NULL);
    if (!drt_connection_is_open(&profiler->connection)) {
        profiler->stream_count = 0;
        drt_connection_open(&profiler->connection);
    }
    drt_door_open(&profiler->door);
}

static void take_message(DrtProfiler *profiler, DrtPump *pumps, const DrtMessageHeader *header)
{
    const DrtSettingMessage *setting = (const void *)(header + 1);
    switch (header->type) {
    case DRT_MESSAGE_SETTING:
        profiler->values[setting->setting] = setting->value;
        profiler->pinned |= 1u << setting->setting;
        break;
    case DRT_MESSAGE_CHOOSE_COUNTERS:
        free(profiler->choice);
        profiler->choice = strdup((const char *)(header + 1));
        profiler->choice_serial++;
        profiler->pinned |= DRT_PINNED_COUNTERS;
        break;
    case DRT_MESSAGE_TAKE_DETAIL:
        for (DrtPump *pump = pumps; pump; pump = pump->next)
            drt_detail_request(&pump->stream->detail, 1);
        break;
    case DRT_MESSAGE_YIELD:
        for (DrtPump *pump = pumps; pump; pump = pump->next) {
            if (pump->id == header->stream) {
                pump->yields = true;
                pump->choice_serial = profiler->choice_serial - 1;
            }
        }
        break;
    case DRT_MESSAGE_PICTURE:
        for (DrtPump *pump = pumps; pump; pump = pump->next) {
            if (pump->id == header->stream && pump->canvas.width && !pump->has_ended)
                pump->stream->backend->show(pump->stream, (const void *)(header + 1));
        }
        break;
    }
}

static void listen_to(DrtProfiler *profiler, DrtPump *pumps)
{
    for (const DrtMessageHeader *header; (header = drt_connection_receive(&profiler->connection));)
        take_message(profiler, pumps, header);
    if (!drt_connection_is_open(&profiler->connection)) {
        free(profiler->choice);
        profiler->choice = NULL;
        profiler->pinned = 0;
        for (DrtPump *pump = pumps; pump; pump = pump->next)
            pump->yields = false;
    }
}

static void follow_choice(const DrtProfiler *profiler, DrtPump *pump)
{
    DrtStream *stream = pump->stream;
    bool was_pinned = stream->pinned & DRT_PINNED_COUNTERS;
    const char *choice = pump->yields ? "" : profiler->choice;
    if (choice && !was_pinned)
        pump->own_plan = stream->counting->plan;
    if (choice && pump->choice_serial != profiler->choice_serial) {
        drt_counting_choose(stream->counting, choice, false);
        /* Or draws would have no values of the new counters until the next regular one. */
        drt_detail_request(&stream->detail, DRT_OPENING_FRAMES);
    } else if (!choice && was_pinned) {
        stream->counting->plan = pump->own_plan;
    }
    pump->choice_serial = profiler->choice_serial;
}

/* The program's threads read these all the time, so leave their cache line be. */
static void follow_settings(const DrtProfiler *profiler, DrtPump *pump)
{
    DrtStream *stream = pump->stream;
    if (!pump->has_ended)
        follow_choice(profiler, pump);
    uint32_t pinned = profiler->pinned | (pump->yields ? YIELDED : 0);
    for (int id = 0; id < DRT_SETTING_COUNT; id++) {
        uint32_t value =
            profiler->pinned >> id & 1 ? profiler->values[id] : stream->own_settings[id];
        if (pump->yields && id == DRT_SETTING_SAMPLING_MODE && value != DRT_MODE_FRAME)
            value = DRT_MODE_SUBMIT;
        if ((pinned | stream->pinned) >> id & 1 && stream->settings[id] != value)
            stream->settings[id] = value;
    }
    if (stream->pinned != pinned)
        stream->pinned = pinned;
}

static void follow_connection(const DrtProfiler *profiler, DrtPump *pumps)
{
    bool is_connected = drt_connection_is_open(&profiler->connection);
    for (DrtPump *pump = pumps; pump; pump = pump->next) {
        follow_settings(profiler, pump);
        if (pump->stream->has_recorder != is_connected)
            pump->stream->has_recorder = is_connected;
    }
}

static void answer_list(int fd, DrtPump *pumps)
{
    DrtConnection visitor = {fd};
    drt_connection_say_hello(&visitor);
    uint32_t id = 0;
    for (DrtPump *pump = pumps; pump; pump = pump->next) {
        DrtPresenceMessage presence = drt_stream_get_presence(pump->stream);
        presence.serves = pump->info.serves;
        drt_connection_send(&visitor, &(DrtPacket){DRT_MESSAGE_PRESENCE, ++id, DRT_BODY(presence),
                                                   .texts = {pump->info.api, pump->info.device}});
    }
    drt_connection_flush(&visitor);
    drt_connection_close(&visitor);
}

static void attach(DrtProfiler *profiler, int fd, DrtPump *pumps)
{
    /* Whatever waits in the inboxes is from before, and goes only to the ledgers. */
    for (DrtPump *pump = pumps; pump; pump = pump->next)
        drt_pump_run(pump);

    profiler->connection.fd = fd;
    profiler->stream_count = 0;
    drt_connection_say_hello(&profiler->connection);
    listen_to(profiler, pumps);
    for (DrtPump *pump = pumps; pump; pump = pump->next) {
        follow_settings(profiler, pump);
        drt_pump_introduce(pump, ++profiler->stream_count, true);
    }
}

static void serve_visitors(DrtProfiler *profiler, DrtPump *pumps)
{
    DrtPurpose purpose;
    for (int fd, i = 0;
         i < DRT_DOOR_VISITORS && (fd = drt_door_admit(&profiler->door, &purpose)) >= 0; i++) {
        /* The last profiler may have left only a moment before this one came. */
        listen_to(profiler, pumps);
        follow_connection(profiler, pumps);
        if (purpose == DRT_PURPOSE_LIST)
            answer_list(fd, pumps);
        else if (drt_connection_is_open(&profiler->connection))
            drt_connection_refuse(&(DrtConnection){fd}, DRT_REFUSED_BUSY);
        else
            attach(profiler, fd, pumps);
    }
}

void drt_profiler_follow(DrtProfiler *profiler, DrtPump *pumps)
{
    listen_to(profiler, pumps);
    if (profiler->has_visitors)
        serve_visitors(profiler, pumps);
    profiler->has_visitors = false;
    follow_connection(profiler, pumps);
}
