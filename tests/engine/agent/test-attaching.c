/* What one profiler after another is told by a stream, and what a stalled one is spared. The test
 * is the worker too, so nothing depends on timing. */
#include "engine/agent/inventory.h"
#include "engine/agent/profiler.h"

#include <glib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MIB (1 << 20)

typedef struct {
    DrtStream stream;
    DrtCounting counting;
    DrtInventory inventory;
    DrtProfiler profiler;

    int fd; /* the profiler's end, and what has come out of it */
    GString *notes;
    GString *rows;
} Rig;

static void sample(DrtStream *stream, int64_t now_ns)
{
    DrtInventory *inventory = &((Rig *)stream)->inventory;
    if (drt_inventory_is_due(inventory, now_ns))
        drt_inventory_sample(inventory, now_ns, &(DrtBudget){0});
}

static void set_up(Rig *rig, gconstpointer data)
{
    static const DrtBackend backend = {.sample = sample};
    *rig = (Rig){
        {&backend, .counting = &rig->counting, .lock = PTHREAD_MUTEX_INITIALIZER},
        .profiler = DRT_PROFILER_INIT,
        .notes = g_string_new(NULL),
        .rows = g_string_new(NULL),
    };
    g_assert_true(drt_counting_init(&rig->counting));
    g_assert_true(drt_door_open(&rig->profiler.door));
    const DrtStreamInfo info = {"", "", "", "", "", "", .counting = &rig->counting};
    rig->stream.pump =
        drt_pump_new(&rig->stream, &info, &rig->profiler.connection, CLOCK_THREAD_CPUTIME_ID);
    drt_pump_introduce(rig->stream.pump, 1, false);
    drt_inventory_init(&rig->inventory, &rig->stream);
    drt_inventory_add_heap(&rig->inventory, MIB, 0);
}

static void run_round(Rig *rig)
{
    drt_profiler_follow(&rig->profiler, rig->stream.pump);
    drt_pump_run(rig->stream.pump);
    drt_connection_flush(&rig->profiler.connection);
}

static void attach(Rig *rig)
{
    const struct {
        DrtMessageHeader header;
        DrtGreetingMessage body;
    } greeting = {{sizeof greeting, DRT_MESSAGE_GREETING},
                  {DRT_WIRE_MAGIC, DRT_WIRE_VERSION, DRT_PURPOSE_RECORD}};
    struct sockaddr_un address;
    socklen_t address_bytes = sizeof address;
    rig->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    g_assert_no_errno(
        getsockname(rig->profiler.door.fd, (struct sockaddr *)&address, &address_bytes));
    g_assert_no_errno(connect(rig->fd, (struct sockaddr *)&address, address_bytes));
    g_assert_cmpint(write(rig->fd, &greeting, sizeof greeting), ==, sizeof greeting);
    rig->profiler.has_visitors = true;
    run_round(rig);
    g_assert_true(rig->stream.has_recorder);
}

static void detach(Rig *rig)
{
    close(rig->fd);
    run_round(rig);
    g_assert_false(rig->stream.has_recorder);
}

static void tear_down(Rig *rig, gconstpointer data)
{
    detach(rig);
    drt_door_close(&rig->profiler.door);
    drt_pump_free(rig->stream.pump);
    drt_inventory_finish(&rig->inventory);
    drt_counting_finish(&rig->counting);
    drt_array_finish(&rig->stream.inbox);
    for (size_t i = 0; i < DRT_COUNT(rig->stream.notes); i++)
        free(rig->stream.notes[i]);
    g_string_free(rig->notes, TRUE);
    g_string_free(rig->rows, TRUE);
}

static void hear_row(Rig *rig, const DrtMessageHeader *header)
{
    DrtRow row;
    g_assert_true(drt_row_unpack(&row, header + 1, header->size_bytes - sizeof *header));
    if (row.table == DRT_TABLE_HEAP_SAMPLES)
        g_string_append_printf(rig->rows, "peak %d; ", (int)row.cells[DRT_HEAP_SAMPLE_PEAK].number);
    else if (row.table == DRT_TABLE_RESOURCES && drt_row_has(&row, DRT_RESOURCE_SIZE))
        g_string_append_printf(rig->rows, "made %d; ", (int)row.cells[DRT_RESOURCE_SIZE].number);
    else if (row.table == DRT_TABLE_RESOURCES)
        g_string_append(rig->rows, "changed; ");
}

/* Reads until the agent has no more to say. */
static void catch_up(Rig *rig)
{
    g_autoptr(GByteArray) heard = g_byte_array_new();
    guint8 piece[1 << 16];
    do {
        run_round(rig);
        for (ssize_t size_bytes; (size_bytes = read(rig->fd, piece, sizeof piece)) > 0;)
            g_byte_array_append(heard, piece, size_bytes);
    } while (drt_connection_backlog_bytes(&rig->profiler.connection));

    g_string_truncate(rig->notes, 0);
    g_string_truncate(rig->rows, 0);
    for (size_t offset = 0; offset < heard->len;) {
        const DrtMessageHeader *header = (const DrtMessageHeader *)(heard->data + offset);
        offset += header->size_bytes;
        if (header->type == DRT_MESSAGE_NOTE)
            g_string_append(rig->notes, (const char *)(header + 1));
        else if (header->type == DRT_MESSAGE_ROW)
            hear_row(rig, header);
    }
}

static void test_notes(Rig *rig, gconstpointer data)
{
    attach(rig);
    drt_stream_note_incident(&rig->stream, "Once. ");
    drt_stream_note(&rig->stream, "Always. ");
    drt_stream_note_incident(&rig->stream, "Again. ");
    catch_up(rig);
    g_assert_cmpstr(rig->notes->str, ==, "Once. Always. Again. ");
    detach(rig);

    attach(rig);
    for (int i = 0; i < 2; i++) {
        drt_stream_note_incident(&rig->stream, "Again. ");
        run_round(rig);
    }
    catch_up(rig);
    g_assert_cmpstr(rig->notes->str, ==, "Always. Again. ");
}

static void test_heaps(Rig *rig, gconstpointer data)
{
    drt_inventory_charge(&rig->inventory, 0, 100);
    attach(rig);
    drt_inventory_charge(&rig->inventory, 0, 5000);
    drt_inventory_charge(&rig->inventory, 0, -5000);
    detach(rig);

    attach(rig);
    catch_up(rig);
    g_assert_true(g_str_has_prefix(rig->rows->str, "peak 100; "));
}

static void keep_shaders(Rig *rig, uint32_t size_mib)
{
    g_autofree char *code = g_malloc0(MIB);
    for (uint32_t i = 1; i <= size_mib; i++) {
        DrtRow row = {DRT_TABLE_SHADER_CODE, i};
        drt_row_set_blob(&row, DRT_CODE_SPIRV, code, MIB);
        drt_stream_keep_row(&rig->stream, &row);
        run_round(rig);
    }
}

static uint64_t add(Rig *rig, DrtResourceKind kind, int64_t size_bytes)
{
    DrtRow row = {DRT_TABLE_RESOURCES};
    drt_row_set(&row, DRT_RESOURCE_SIZE, size_bytes);
    return drt_inventory_add(&rig->inventory, kind, 1, &row);
}

static void test_far_behind(Rig *rig, gconstpointer data)
{
    attach(rig);
    uint64_t early = add(rig, DRT_RESOURCE_BUFFER, 1);
    keep_shaders(rig, 28);
    uint64_t memory = add(rig, DRT_RESOURCE_ALLOCATION, 2);
    uint64_t left_out = add(rig, DRT_RESOURCE_IMAGE, 3);
    drt_inventory_name(&rig->inventory, left_out, "Left out");
    drt_inventory_bind(&rig->inventory, left_out, memory, 0, 0);
    drt_inventory_remove(&rig->inventory, left_out);
    drt_inventory_remove(&rig->inventory, early);
    catch_up(rig);
    g_string_replace(rig->rows, "peak 0; ", "", 0);
    g_assert_cmpstr(rig->rows->str, ==, "made 1; made 2; changed; ");
    g_assert_nonnull(strstr(rig->notes->str, "are not listed"));
    g_assert_cmpuint(rig->profiler.connection.out.capacity, <, MIB);

    run_round(rig);
    add(rig, DRT_RESOURCE_IMAGE, 4);
    catch_up(rig);
    g_assert_nonnull(strstr(rig->rows->str, "made 4; "));
}

/* As much as may be kept, which is also as much as a recorder may leave unread. */
static void test_full_shelf(Rig *rig, gconstpointer data)
{
    keep_shaders(rig, 512);
    attach(rig);
    run_round(rig);
    g_assert_true(rig->stream.has_recorder);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/attaching/notes", Rig, NULL, set_up, test_notes, tear_down);
    g_test_add("/attaching/heaps", Rig, NULL, set_up, test_heaps, tear_down);
    g_test_add("/attaching/far-behind", Rig, NULL, set_up, test_far_behind, tear_down);
    if (g_test_thorough())
        g_test_add("/attaching/full-shelf", Rig, NULL, set_up, test_full_shelf, tear_down);
    return g_test_run();
}
