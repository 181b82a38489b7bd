/* A program that speaks the agent's protocol by a script, well or badly. Each argument is a step,
 * "NAME" or "NAME=VALUE"; the table at the end lists them. */
#include "tests/engine/record/fake-agent.h"

#include "engine/wire/attach.h"
#include "engine/wire/settings.h"
#include "engine/wire/tables.h"

#include <gio/gio.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#define BATCH_BYTES (64 << 10)
#define SOCKET_BUFFER_BYTES (4 << 20) /* as the real agent asks for */
#define PIPELINES 50

enum {
    QUEUE = 1,
    THREAD,
    SECOND_QUEUE,
};

enum {
    COMMAND_PASS = 1,
    COMMAND_DRAW,
};

typedef struct {
    uint32_t frame;
    int64_t start_ns; /* of that frame */
} Stream;

static GSocket *peer;
static GSocket *door;
static uint32_t version = DRT_WIRE_VERSION;
static uint32_t attached_flag;
static int64_t hitch_ns;
static int64_t period_ns = FAKE_FRAME_NS;
static uint64_t jitter; /* a random state, or 0 */
static Stream streams[8];
static uint32_t stream_count;
static uint32_t current;
static uint32_t draws = FAKE_DRAWS;
static size_t piece_bytes = SIZE_MAX;
static gboolean cut_short;
static GByteArray *batch; /* or NULL, to send each message by itself */
static uint32_t submits = 1;
static uint32_t draws_a_bind; /* or 0 */
static GRand *fuzz;
static gboolean sends_values;
static DrtDeviceAddress address_of_next;
static uint32_t vendor_id = 1;
static const char *driver = "Fake driver";
static struct {
    gint64 type, offset, size_bytes, value;
} poke;

static gint64 to_number(const char *text)
{
    return g_ascii_strtoll(text, NULL, 10);
}

/* Like the real agent, it carries on when the recorder has gone. */
static void send_bytes(const guint8 *bytes, size_t size_bytes)
{
    while (size_bytes > 0) {
        gssize sent =
            g_socket_send(peer, (const char *)bytes, MIN(size_bytes, piece_bytes), NULL, NULL);
        if (sent <= 0)
            return;
        bytes += sent;
        size_bytes -= sent;
    }
}

static void flush_batch(void)
{
    send_bytes(batch->data, batch->len);
    g_byte_array_set_size(batch, 0);
}

static void send_message(DrtMessageType type, const void *body, size_t body_bytes, const void *tail,
                         size_t tail_bytes)
{
    static GByteArray *message;
    if (!message)
        message = g_byte_array_new();
    const guint64 zeros = 0;
    const size_t padding_bytes = -tail_bytes % 8;
    const DrtMessageHeader header = {sizeof header + body_bytes + tail_bytes + padding_bytes, type,
                                     current};
    g_byte_array_set_size(message, 0);
    g_byte_array_append(message, (const guint8 *)&header, sizeof header);
    g_byte_array_append(message, body ? body : &zeros, body_bytes);
    g_byte_array_append(message, tail ? tail : &zeros, tail_bytes);
    g_byte_array_append(message, (const guint8 *)&zeros, padding_bytes);

    if (poke.type == type) {
        g_assert_cmpint(poke.offset + poke.size_bytes, <=, message->len);
        memcpy(message->data + poke.offset, &poke.value, poke.size_bytes);
        poke.type = 0;
    }
    if (fuzz && g_rand_int_range(fuzz, 0, 3) == 0)
        message->data[g_rand_int_range(fuzz, 0, (int)message->len)] ^=
            1 << g_rand_int_range(fuzz, 0, 8);
    if (batch && g_byte_array_append(batch, message->data, message->len)->len >= BATCH_BYTES)
        flush_batch();
    if (!batch)
        send_bytes(message->data, cut_short ? message->len / 2 : message->len);
}

#define SEND(type, body, text) send_message(type, &(body), sizeof(body), text, sizeof(text))

static void say_hello(void)
{
    stream_count = current = 0;
    const DrtHelloMessage hello = {DRT_WIRE_MAGIC, version, getpid(), 64};
    SEND(DRT_MESSAGE_HELLO, hello, "fake\xff");
}

static void step_connect(const char *how)
{
    g_autoptr(GSocketAddress) address =
        g_str_equal(how, "path")
            ? g_unix_socket_address_new(g_getenv(DRT_ENV_SOCKET_PATH))
            : g_unix_socket_address_new_with_type(g_getenv(DRT_ENV_SOCKET), -1,
                                                  G_UNIX_SOCKET_ADDRESS_ABSTRACT);
    g_clear_object(&peer);
    peer = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
    g_socket_set_option(peer, SOL_SOCKET, SO_SNDBUF, SOCKET_BUFFER_BYTES, NULL);
    g_assert_true(g_socket_connect(peer, address, NULL, NULL));
    say_hello();
}

static void step_stream(const char *kind)
{
    if (!peer)
        step_connect("");
    current = ++stream_count;
    streams[current] = (Stream){.start_ns = g_get_monotonic_time() * 1000};
    const DrtStreamMessage stream = {
        streams[current].start_ns,
        vendor_id,
        2,
        attached_flag | (g_str_equal(kind, "present") ? DRT_STREAM_MAY_PRESENT : 0),
        0,
        address_of_next};
    g_autofree char *texts = g_strconcat("Vulkan|v1|Fake GPU|", driver, "|Script|None", NULL);
    const size_t texts_bytes = strlen(texts) + 1;
    for (size_t i = 0; i < texts_bytes; i++)
        texts[i] = texts[i] == '|' ? '\0' : texts[i];
    send_message(DRT_MESSAGE_STREAM, &stream, sizeof stream, texts, texts_bytes);
    SEND(DRT_MESSAGE_TRACK, ((DrtTrackMessage){QUEUE, DRT_TRACK_QUEUE, 0}), "Graphics");
    SEND(DRT_MESSAGE_TRACK, ((DrtTrackMessage){THREAD, DRT_TRACK_THREAD, getpid()}), "Main");
    SEND(DRT_MESSAGE_TRACK, ((DrtTrackMessage){SECOND_QUEUE, DRT_TRACK_QUEUE, 1}), "Compute");
    SEND(DRT_MESSAGE_STRING, ((DrtStringMessage){1}), "Scene");
    SEND(DRT_MESSAGE_PIPELINE, ((DrtPipelineMessage){7, 1, DRT_PIPELINE_GRAPHICS}), "Opaque");
    SEND(DRT_MESSAGE_COMMAND, ((DrtCommandMessage){COMMAND_PASS}),
         "Render pass\0u:width,u:height,s:attachments,u:commands,p:first pipeline");
    SEND(DRT_MESSAGE_COMMAND, ((DrtCommandMessage){COMMAND_DRAW}), "vkCmdDraw\0u:count,s:target");
}

static void step_use(const char *id)
{
    current = to_number(id);
}

static int64_t get_frame_ns(void)
{
    return period_ns * (1 + (int64_t)submits * draws * FAKE_DRAW_NS / period_ns);
}

static void step_rate(const char *frames_per_s)
{
    period_ns = 1000000000 / to_number(frames_per_s);
}

static void step_node(const char *minor)
{
    address_of_next.render_minor = to_number(minor);
}

static void step_nvidia(const char *value)
{
    vendor_id = 0x10de;
    address_of_next.uuid[0] = 1;
}

static void step_driver(const char *name)
{
    driver = g_intern_string(name);
}

static void step_counters(const char *value)
{
    const DrtCounterTraits traits = {.aggregation = DRT_AGGREGATE_SUM};
    SEND(DRT_MESSAGE_COUNTER, ((DrtCounterMessage){traits, 1}), "pipeline.input_vertices\0V\0G\0D");
    SEND(DRT_MESSAGE_COUNTER, ((DrtCounterMessage){traits, 2}), "hw.waves\0Waves\0G\0D");
}

static void step_plan(const char *passes)
{
    const DrtCounterPlanMessage plan = {to_number(passes), to_number(passes)};
    const DrtPlannedCounter planned[] = {{1, 0}, {2, 1}};
    send_message(DRT_MESSAGE_COUNTER_PLAN, &plan, sizeof plan, planned,
                 plan.count * sizeof *planned);
    sends_values = plan.count > 0;
}

static void send_values(uint32_t frame)
{
    const DrtValuesMessage message = {1, FAKE_FIRST_DRAW + draws};
    g_autofree double *tail = g_new0(double, 1 + message.row_count);
    memcpy(tail, &(uint32_t){1}, sizeof(uint32_t));
    for (uint32_t row = 0; row < message.row_count; row++)
        tail[1 + row] = FAKE_VERTICES(frame) * (row < FAKE_FIRST_DRAW ? draws : 1);
    send_message(DRT_MESSAGE_VALUES, &message, sizeof message, tail,
                 (1 + message.row_count) * sizeof *tail);
}

static void send_submit(uint32_t track, uint32_t frame, int64_t start_ns)
{
    const uint32_t binds = draws_a_bind ? (draws + draws_a_bind - 1) / draws_a_bind : 0;
    const uint32_t count = FAKE_FIRST_DRAW + draws + binds;
    const int64_t busy_ns = draws * (int64_t)FAKE_DRAW_NS;
    g_autofree DrtEvent *events = g_new(DrtEvent, count);
    events[0] = (DrtEvent){start_ns, busy_ns, .kind = DRT_KIND_SUBMIT};
    events[1] = (DrtEvent){start_ns, busy_ns, .kind = DRT_KIND_COMMAND_BUFFER, .depth = 1};
    events[2] =
        (DrtEvent){start_ns, busy_ns, 1, 0, {64, 64, 0, draws, 1}, COMMAND_PASS, DRT_KIND_PASS, 2};
    DrtEvent *next = events + FAKE_FIRST_DRAW;
    for (uint32_t i = 0; i < draws; i++) {
        const int64_t draw_ns = start_ns + i * (int64_t)FAKE_DRAW_NS;
        const uint32_t pipeline = 1 + (draws_a_bind ? i / draws_a_bind % PIPELINES : 0);
        if (draws_a_bind && i % draws_a_bind == 0)
            *next++ = (DrtEvent){draw_ns,
                                 MIN(draws_a_bind, draws - i) * (int64_t)FAKE_DRAW_NS,
                                 0,
                                 pipeline,
                                 .kind = DRT_KIND_PIPELINE,
                                 .depth = 3};
        jitter *= UINT64_C(6364136223846793005);
        *next++ = (DrtEvent){
            .start_ns = draw_ns,
            .duration_ns = FAKE_DRAW_NS - (int64_t)(jitter >> 56),
            .pipeline = pipeline,
            .args = {3 * (i % 100 + 1)},
            .command = COMMAND_DRAW,
            .kind = DRT_KIND_DRAW,
            .depth = draws_a_bind ? 4 : 3,
        };
    }
    const DrtEventsMessage message = {track,    frame, count, 0, start_ns, start_ns + busy_ns,
                                      {{draws}}};
    if (sends_values)
        send_values(frame);
    send_message(DRT_MESSAGE_EVENTS, &message, sizeof message, events, count * sizeof *events);
}

static void send_frame(uint8_t flags)
{
    Stream *stream = &streams[current];
    const int64_t start_ns = stream->start_ns;
    const int64_t busy_ns = (int64_t)submits * draws * FAKE_DRAW_NS;
    stream->start_ns += get_frame_ns() + hitch_ns;
    hitch_ns = 0;
    for (uint32_t i = 0; i < submits; i++)
        send_submit(QUEUE, stream->frame, start_ns + (int64_t)i * draws * FAKE_DRAW_NS);
    const DrtFrameMessage frame = {
        start_ns,
        stream->start_ns,
        start_ns,
        start_ns + busy_ns,
        busy_ns,
        stream->frame,
        flags | (stream->frame == 0 ? DRT_FRAME_FIRST : 0),
    };
    send_message(DRT_MESSAGE_FRAME, &frame, sizeof frame, NULL, 0);

    /* A thread's spans may come after their frame. */
    const DrtEventsMessage spans = {THREAD, stream->frame++, 1, 0, DRT_UNMEASURED, DRT_UNMEASURED};
    const DrtEvent span = {start_ns, FAKE_DRAW_NS, .kind = DRT_KIND_CPU_SUBMIT};
    send_message(DRT_MESSAGE_EVENTS, &spans, sizeof spans, &span, sizeof span);
}

static void step_frames(const char *count)
{
    for (gint64 left = to_number(count); left > 0; left--)
        send_frame(0);
}

static void step_unfinished(const char *value)
{
    send_frame(DRT_FRAME_UNFINISHED);
}

static void step_endless(const char *value)
{
    for (int64_t due_us = g_get_monotonic_time();;) {
        send_frame(0);
        due_us = MAX(due_us + get_frame_ns() / 1000, g_get_monotonic_time());
        g_usleep(MAX(due_us - g_get_monotonic_time(), 0));
    }
}

static void step_ahead(const char *value)
{
    const Stream *stream = &streams[current];
    const gint64 frames = to_number(value);
    send_submit(SECOND_QUEUE, stream->frame + frames, stream->start_ns + frames * get_frame_ns());
}

static void step_link(const char *value)
{
    const int64_t now_ns = streams[current].start_ns;
    const DrtLinkMessage link = {now_ns - 1, now_ns, QUEUE, SECOND_QUEUE};
    send_message(DRT_MESSAGE_LINK, &link, sizeof link, NULL, 0);
}

/* In two halves, from 100 ns before the stream began to 100 ns after. */
static void step_row(const char *value)
{
    for (int half = 0; half < 2; half++) {
        DrtRow row = {DRT_TABLE_OVERHEAD, to_number(value)};
        drt_row_set(&row, half ? DRT_OVERHEAD_END : DRT_OVERHEAD_START,
                    streams[current].start_ns + (half ? 100 : -100));
        uint64_t body[3];
        drt_row_pack(&row, body);
        send_message(DRT_MESSAGE_ROW, body, sizeof body, NULL, 0);
    }
}

static void step_swapchain(const char *value)
{
    const DrtDelimiterMessage message = {streams[current].frame, DRT_DELIMITER_PRESENT};
    send_message(DRT_MESSAGE_DELIMITER, &message, sizeof message, NULL, 0);
}

static void step_note(const char *text)
{
    send_message(DRT_MESSAGE_NOTE, NULL, 0, text, strlen(text) + 1);
}

static void step_end(const char *value)
{
    send_message(DRT_MESSAGE_STREAM_END, NULL, 0, NULL, 0);
}

static void step_draws(const char *count)
{
    draws = to_number(count);
}

static void step_pieces(const char *size)
{
    piece_bytes = to_number(size);
}

static void step_half(const char *value)
{
    cut_short = TRUE;
    send_submit(QUEUE, streams[current].frame, streams[current].start_ns);
}

static void step_poke(const char *value)
{
    g_auto(GStrv) numbers = g_strsplit(value, ",", 4);
    poke.type = to_number(numbers[0]);
    poke.offset = to_number(numbers[1]);
    poke.size_bytes = to_number(numbers[2]);
    poke.value = to_number(numbers[3]);
}

static void step_fuzz(const char *seed)
{
    fuzz = g_rand_new_with_seed(to_number(seed));
}

static void step_setting(const char *value)
{
    struct {
        DrtMessageHeader header;
        DrtSettingMessage body;
    } message;
    g_assert_cmpint(g_socket_receive(peer, (char *)&message, sizeof message, NULL, NULL), ==,
                    sizeof message);
    g_assert_cmpuint(message.header.size_bytes, ==, sizeof message);
    g_assert_cmpuint(message.header.type, ==, DRT_MESSAGE_SETTING);
    const DrtSetting *setting = &drt_settings[message.body.setting];
    printf("%s=%s\n", setting->name, setting->choices[message.body.value].name);
    fflush(stdout);
}

static void receive(void *bytes, size_t size_bytes)
{
    for (size_t at = 0; at < size_bytes;) {
        gssize count = g_socket_receive(peer, (char *)bytes + at, size_bytes - at, NULL, NULL);
        g_assert_cmpint(count, >, 0);
        at += count;
    }
}

static void step_choice(const char *path)
{
    DrtMessageHeader header = {0};
    receive(&header, sizeof header);
    g_assert_cmpuint(header.type, ==, DRT_MESSAGE_CHOOSE_COUNTERS);
    g_assert_cmpuint(header.size_bytes % 8, ==, 0);
    g_autofree char *text = g_malloc(header.size_bytes);
    receive(text, header.size_bytes - sizeof header);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void step_version(const char *number)
{
    version = to_number(number);
}

static void step_jitter(const char *value)
{
    jitter = 1;
}

static void step_batch(const char *value)
{
    batch = g_byte_array_new();
    atexit(flush_batch);
}

static void step_submits(const char *count)
{
    submits = to_number(count);
}

static void step_binds(const char *count)
{
    draws_a_bind = to_number(count);
    for (uint32_t id = 2; id <= PIPELINES; id++)
        SEND(DRT_MESSAGE_PIPELINE, ((DrtPipelineMessage){id, id, DRT_PIPELINE_GRAPHICS}), "");
}

static void step_hitch(const char *ms)
{
    hitch_ns = to_number(ms) * 1000000;
    send_frame(0);
}

static void step_door(const char *value)
{
    g_autofree char *name = g_strdup_printf(DRT_AGENT_SOCKET_PREFIX "%08x", g_random_int());
    g_autoptr(GSocketAddress) address =
        g_unix_socket_address_new_with_type(name, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
    door = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
    g_assert_true(g_socket_bind(door, address, FALSE, NULL) && g_socket_listen(door, NULL));
}

static DrtPurpose receive_greeting(void)
{
    struct {
        DrtMessageHeader header;
        DrtGreetingMessage body;
    } greeting;
    do {
        g_clear_object(&peer);
        peer = g_socket_accept(door, NULL, NULL);
    } while (g_socket_receive(peer, (char *)&greeting, sizeof greeting, NULL, NULL) !=
             sizeof greeting);
    g_assert_cmpuint(greeting.header.type, ==, DRT_MESSAGE_GREETING);
    return greeting.body.purpose;
}

static void step_admit(const char *value)
{
    attached_flag = DRT_STREAM_ATTACHED;
    for (DrtPurpose purpose = DRT_PURPOSE_LIST; purpose == DRT_PURPOSE_LIST;) {
        purpose = receive_greeting();
        say_hello();
        if (purpose == DRT_PURPOSE_LIST) {
            SEND(DRT_MESSAGE_PRESENCE, ((DrtPresenceMessage){1000000000, 900}),
                 "Compute\0Other GPU");
            SEND(DRT_MESSAGE_PRESENCE, ((DrtPresenceMessage){2000000000, 120, .presents = 1}),
                 "Vulkan\0Fake GPU");
        }
    }
}

static void step_refuse(const char *reason)
{
    for (;;) {
        receive_greeting();
        const DrtRefusalMessage refusal = {DRT_WIRE_MAGIC, version, to_number(reason)};
        send_message(DRT_MESSAGE_REFUSAL, &refusal, sizeof refusal, NULL, 0);
    }
}

static void step_babble(const char *seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(to_number(seed));
    for (;;) {
        receive_greeting();
        guint32 words[100];
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
            words[i] = g_rand_int(random);
        send_bytes((const guint8 *)words, sizeof words);
    }
}

static void step_detail(const char *value)
{
    DrtMessageHeader header = {0};
    receive(&header, sizeof header);
    g_assert_cmpuint(header.type, ==, DRT_MESSAGE_TAKE_DETAIL);
    send_frame(DRT_FRAME_DETAIL);
}

static void step_shader(const char *value)
{
    DrtRow row = {DRT_TABLE_SHADER_CODE, 1};
    uint64_t body[2];
    drt_row_pack(&row, body);
    send_message(DRT_MESSAGE_ROW, body, sizeof body, NULL, 0);
}

static void step_touch(const char *path)
{
    g_autofree char *pid = g_strdup_printf("%d", getpid());
    g_assert_true(g_file_set_contents(path, pid, -1, NULL));
}

static void step_await(const char *path)
{
    while (!g_file_test(path, G_FILE_TEST_EXISTS))
        g_usleep(2 * G_TIME_SPAN_MILLISECOND);
}

static void step_hang(const char *value)
{
    pause();
}

static void step_ignore(const char *number)
{
    signal((int)to_number(number), SIG_IGN);
}

static void step_raise(const char *number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal((int)to_number(number), SIG_DFL);
    raise((int)to_number(number));
}

static void step_exit(const char *status)
{
    exit((int)to_number(status));
}

static const struct {
    const char *name;
    void (*run)(const char *value);
} steps[] = {
    {"connect", step_connect},       /* and say HELLO; =path uses the socket's path */
    {"stream", step_stream},         /* connecting if need be; =present may present */
    {"use", step_use},               /* =ID: an earlier stream */
    {"frames", step_frames},         /* =N */
    {"unfinished", step_unfinished}, /* work after the last frame */
    {"endless", step_endless},       /* frames in real time */
    {"rate", step_rate},             /* =N frames a second from now on */
    {"ahead", step_ahead},           /* =N: a submit that belongs N frames later */
    {"link", step_link},
    {"row", step_row},             /* =ID */
    {"swapchain", step_swapchain}, /* all frames so far are start-up */
    {"note", step_note},           /* =TEXT */
    {"end", step_end},             /* the stream */
    {"draws", step_draws},         /* =N in each frame from now on */
    {"pieces", step_pieces},       /* =BYTES: write no more at once */
    {"half", step_half},           /* of a message */
    {"poke", step_poke},           /* =TYPE,OFFSET,BYTES,VALUE into the next such message */
    {"fuzz", step_fuzz},           /* =SEED: flip bits from now on */
    {"setting", step_setting},     /* wait for one, and print it */
    {"choice", step_choice},       /* =PATH: wait for one, and write it there */
    {"node", step_node},           /* =MINOR: the render node of later streams */
    {"nvidia", step_nvidia},       /* later streams are on the first GPU of fake-nvidia.h */
    {"driver", step_driver},       /* =NAME of later streams */
    {"counters", step_counters},   /* offer two */
    {"plan", step_plan},           /* =N: that many counters, a pass each; the first has values */
    {"touch", step_touch},         /* =PATH: write our pid there */
    {"await", step_await},         /* =PATH */
    {"version", step_version},     /* =N of the protocol, from now on */
    {"hitch", step_hitch},         /* =MS: a frame that is so much longer */
    {"jitter", step_jitter},       /* draws vary in length, so that they take room */
    {"batch", step_batch},         /* many messages in a write, as from a real agent */
    {"submits", step_submits},     /* =N in each frame from now on */
    {"binds", step_binds},         /* =N draws in each pipeline run; it must divide the draws */
    {"door", step_door},           /* listen as a dormant agent does */
    {"admit", step_admit},         /* answer those who list, until one records; say HELLO */
    {"refuse", step_refuse},       /* =REASON: to all, for ever */
    {"babble", step_babble},       /* =SEED: likewise, with garbage */
    {"detail", step_detail},       /* wait for the request, and send such a frame */
    {"shader", step_shader},       /* a row of code */
    {"hang", step_hang},
    {"ignore", step_ignore}, /* =SIGNAL */
    {"raise", step_raise},   /* =SIGNAL */
    {"exit", step_exit},     /* =STATUS */
};

int main(int argc, char **argv)
{
    /* A test that fails must not leave us behind for good. */
    alarm(300);
    for (int i = 1; i < argc; i++) {
        g_auto(GStrv) parts = g_strsplit(argv[i], "=", 2);
        size_t step = 0;
        while (step < G_N_ELEMENTS(steps) && !g_str_equal(steps[step].name, parts[0]))
            step++;
        g_assert_cmpuint(step, <, G_N_ELEMENTS(steps));
        steps[step].run(parts[1] ? parts[1] : "");
    }
    return 0;
}
