/* What an agent reads inside someone else's process: a settings file, a visitor's greeting, and the
 * messages of its profiler. */
#include "tests/fuzz/agent.h"
#include "engine/agent/config.h"
#include "engine/agent/door.h"

#include <sys/socket.h>
#include <unistd.h>

enum {
    SETTINGS,
    GREETING,
    MESSAGES,
    PARSERS
};

static bool read_settings(const uint8_t *bytes, size_t size_bytes)
{
    DrtConfig config;
    drt_config_init(&config);
    drt_config_read_file(&config, fuzz_write("vk_layer_settings.txt", bytes, size_bytes));
    for (uint32_t id = 0; id < DRT_SETTING_COUNT; id++)
        g_assert_true(drt_setting_is_valid(id, config.values[id]));
    return config.values[DRT_SETTING_SAMPLING_MODE] == DRT_MODE_RENDERPASS;
}

/* The bytes can be read from it, and then it ends. */
static int open_socket(const uint8_t *bytes, size_t size_bytes)
{
    int fds[2];
    g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds));
    send(fds[1], bytes, size_bytes, 0);
    close(fds[1]);
    return fds[0];
}

static bool read_greeting(const uint8_t *bytes, size_t size_bytes)
{
    DrtDoor door = {-1, .visitors = {{open_socket(bytes, size_bytes)}}, .visitor_count = 1};
    DrtPurpose purpose;
    const int fd = drt_door_admit(&door, &purpose);
    drt_door_close(&door);
    g_assert_true(fd < 0 || (purpose <= DRT_PURPOSE_RECORD && close(fd) == 0));
    return fd >= 0;
}

static bool read_messages(const uint8_t *bytes, size_t size_bytes)
{
    DrtConnection connection = {open_socket(bytes, size_bytes)};
    size_t taken_bytes = 0;
    for (const DrtMessageHeader *header; (header = drt_connection_receive(&connection));) {
        const size_t body_bytes = header->size_bytes - sizeof *header;
        const DrtSettingMessage *setting = (const void *)(header + 1);
        const DrtPictureMessage *picture = (const void *)(header + 1);
        if (header->type == DRT_MESSAGE_SETTING)
            g_assert_true(drt_setting_is_valid(setting->setting, setting->value));
        if (header->type == DRT_MESSAGE_CHOOSE_COUNTERS)
            g_assert_cmpuint(strlen((const char *)(header + 1)), <, body_bytes);
        if (header->type == DRT_MESSAGE_PICTURE)
            g_assert_true(picture->width && picture->height &&
                          sizeof *picture + (size_t)4 * picture->width * picture->height <=
                              body_bytes);
        taken_bytes += header->size_bytes;
    }
    g_assert_false(drt_connection_is_open(&connection));
    return taken_bytes == size_bytes;
}

static bool run(const uint8_t *bytes, size_t size_bytes)
{
    static bool (*const parsers[])(const uint8_t *, size_t) = {read_settings, read_greeting,
                                                               read_messages};
    return size_bytes && parsers[*bytes % PARSERS](bytes + 1, size_bytes - 1);
}

static void add_packets(GPtrArray *seeds, uint8_t tag, const DrtPacket *packets)
{
    DrtBytes bytes = {0};
    for (; packets->type; packets++)
        g_assert_true(drt_packet_append(&bytes, packets));
    fuzz_add_tagged_seed(seeds, tag, bytes.at, bytes.count);
    drt_array_finish(&bytes);
}

static void prepare(GPtrArray *seeds)
{
    g_autoptr(GString) text = g_string_new("\xef\xbb\xbf# Settings\r\n");
    for (DrtSettingId id = 0; id < DRT_SETTING_COUNT; id++) {
        char value[64];
        drt_setting_format(id, drt_settings[id].default_value, value, sizeof value);
        g_string_append_printf(text, "drawtime.%s = \"%s\" // why\n", drt_settings[id].name, value);
    }
    g_string_append(text, "profiler_unified.sync_mode 1\nsampling_mode: RenderPass\n");
    fuzz_add_tagged_seed(seeds, SETTINGS, text->str, text->len);

    const DrtGreetingMessage greeting = {DRT_WIRE_MAGIC, DRT_WIRE_VERSION, DRT_PURPOSE_RECORD};
    add_packets(seeds, GREETING, (DrtPacket[]){{DRT_MESSAGE_GREETING, DRT_BODY(greeting)}, {0}});

    const DrtSettingMessage setting = {DRT_SETTING_SAMPLING_MODE, DRT_MODE_SUBMIT};
    const DrtPictureMessage picture = {8, 8, 3, 2};
    const uint32_t pixels[6] = {0};
    add_packets(seeds, MESSAGES,
                (DrtPacket[]){{DRT_MESSAGE_SETTING, DRT_BODY(setting)},
                              {DRT_MESSAGE_CHOOSE_COUNTERS, .texts = {"hw.a+hw.b,pipeline.*"}},
                              {DRT_MESSAGE_TAKE_DETAIL},
                              {DRT_MESSAGE_PICTURE, 1, DRT_BODY(picture), pixels, sizeof pixels},
                              {DRT_MESSAGE_YIELD, 1},
                              {0}});
}

const FuzzTarget *const fuzz_targets[] = {&(const FuzzTarget){"agent", prepare, run, 1000},
                                          &fuzz_host, NULL};
