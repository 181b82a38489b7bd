/* Usage: greedy-agent WHAT COUNT
 * Tells the recorder of one frame, and then of so many of something. */
#include "engine/agent/connection.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

static DrtConnection connection = {-1};
static int64_t now_ns;

static void send_packet(DrtPacket packet)
{
    packet.stream = packet.stream ? packet.stream : 1;
    drt_connection_send(&connection, &packet);
}

static void drain(void)
{
    for (drt_connection_flush(&connection); drt_connection_backlog_bytes(&connection);
         drt_connection_flush(&connection))
        drt_connection_wait(&connection, 100);
}

static void send_stream(uint32_t id)
{
    const DrtStreamMessage stream = {now_ns};
    send_packet((DrtPacket){DRT_MESSAGE_STREAM, id, DRT_BODY(stream),
                            .texts = {"Vulkan", "1", "GPU", "", "", ""}});
}

static void send_ended_stream(uint32_t id)
{
    send_stream(id);
    send_packet((DrtPacket){DRT_MESSAGE_STREAM_END, id});
}

/* A submit, with labels inside each other. */
static void send_tree(uint32_t track, uint32_t depths)
{
    g_autofree DrtEvent *events = g_new(DrtEvent, depths);
    for (uint32_t i = 0; i < depths; i++)
        events[i] = (DrtEvent){now_ns, 1, .kind = i ? DRT_KIND_LABEL : DRT_KIND_SUBMIT, .depth = i};
    const DrtEventsMessage submit = {track, 0, depths, 0, now_ns, now_ns + 1, {{1}}};
    send_packet((DrtPacket){DRT_MESSAGE_EVENTS, DRT_BODY(submit), events, depths * sizeof *events});
    now_ns++;
}

static void send_track(uint32_t id)
{
    const DrtTrackMessage track = {id, DRT_TRACK_QUEUE, id - 1};
    send_packet((DrtPacket){DRT_MESSAGE_TRACK, DRT_BODY(track), .texts = {"Queue"}});
    send_tree(id, 1);
}

static void send_counter(uint32_t number)
{
    char id[32];
    snprintf(id, sizeof id, "hw.c%u", number);
    const DrtCounterMessage counter = {.number = number};
    send_packet((DrtPacket){DRT_MESSAGE_COUNTER, DRT_BODY(counter), .texts = {id, "C", "", ""}});
}

static void send_note(uint32_t number)
{
    char text[32];
    snprintf(text, sizeof text, "Note %u.", number);
    send_packet((DrtPacket){DRT_MESSAGE_NOTE, .texts = {text}});
}

static void send_depths(uint32_t count)
{
    send_tree(1, count);
}

static void send_pipeline(uint32_t id)
{
    const DrtPipelineMessage pipeline = {1, id};
    send_packet((DrtPacket){DRT_MESSAGE_PIPELINE, DRT_BODY(pipeline), .texts = {"Last"}});
    const DrtEvent events[] = {{now_ns, 1},
                               {now_ns, 1, 0, id, .kind = DRT_KIND_PIPELINE, .depth = 1}};
    const DrtEventsMessage submit = {1, 0, G_N_ELEMENTS(events), 0, now_ns, now_ns + 1};
    send_packet((DrtPacket){DRT_MESSAGE_EVENTS, DRT_BODY(submit), events, sizeof events});
}

static void send_cell(uint32_t size_bytes)
{
    g_autofree void *code = g_malloc0(size_bytes);
    DrtRow row = {DRT_TABLE_SHADER_CODE, 1};
    for (unsigned i = 0; !row.present; i++) {
        if (drt_tables[row.table].columns[i].type == DRT_COLUMN_BLOB)
            drt_row_set_blob(&row, i, code, size_bytes);
    }
    send_packet((DrtPacket){DRT_MESSAGE_ROW, .row = &row});
}

/* Only the header, which must cost nothing. */
static void send_claim(uint32_t size_bytes)
{
    const DrtMessageHeader header = {size_bytes, DRT_MESSAGE_EVENTS, 1};
    drain();
    g_assert_cmpint(write(connection.fd, &header, sizeof header), ==, sizeof header);
}

static void send_long_note(uint32_t size_bytes)
{
    g_autofree char *text = g_malloc0(size_bytes);
    send_packet((DrtPacket){DRT_MESSAGE_NOTE, 1, text, size_bytes - sizeof(DrtMessageHeader)});
}

static void send_working_stream(uint32_t id)
{
    const DrtTrackMessage track = {1, DRT_TRACK_QUEUE};
    const DrtEventsMessage submit = {1, 0, 0, 0, now_ns, now_ns + 1, {{1}}};
    send_stream(id);
    send_packet((DrtPacket){DRT_MESSAGE_TRACK, id, DRT_BODY(track), .texts = {"Queue"}});
    send_packet((DrtPacket){DRT_MESSAGE_EVENTS, id, DRT_BODY(submit)});
}

/* The earlier connections stay open. */
static void connect_again(uint32_t number)
{
    drain();
    connection = (DrtConnection){-1};
    drt_connection_open(&connection);
    send_stream(1);
}

static const struct {
    const char *name;
    void (*send)(uint32_t number);
    uint32_t first; /* 0 to send only the last */
} kinds[] = {
    {"streams", send_ended_stream, 2},
    {"open", send_stream, 2},
    {"tracks", send_track, 2},
    {"counters", send_counter, 1},
    {"notes", send_note, 1},
    {"depths", send_depths},
    {"pipeline", send_pipeline},
    {"cell", send_cell},
    {"claim", send_claim},
    {"note", send_long_note},
    {"working", send_working_stream, 2},
    {"agents", connect_again, 2},
};

int main(int argc, char **argv)
{
    size_t kind = 0;
    while (argc == 3 && kind < G_N_ELEMENTS(kinds) && !g_str_equal(kinds[kind].name, argv[1]))
        kind++;
    g_assert_true(argc == 3 && kind < G_N_ELEMENTS(kinds));
    const uint32_t count = g_ascii_strtoull(argv[2], NULL, 10);
    now_ns = g_get_monotonic_time() * 1000;
    drt_connection_open(&connection);
    send_stream(1);
    send_track(1);
    const DrtFrameMessage frame = {now_ns, now_ns + 9, now_ns, now_ns + 1, 1};
    send_packet((DrtPacket){DRT_MESSAGE_FRAME, DRT_BODY(frame)});
    for (uint32_t number = kinds[kind].first ? kinds[kind].first : count; number <= count; number++)
        kinds[kind].send(number);
    drain();
    return 0;
}
