/* Perfetto's native trace: one sequence of TracePacket messages, with track events and interned
 * names. The numbers of the fields are those of its perfetto_trace.proto. */
#include "engine/counters/naming.h"
#include "engine/formats/trace.h"

enum {
    TRACE_PACKET = 1
};
enum {
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,
};
enum {
    FLAG_STATE_CLEARED = 1,
    FLAG_NEEDS_STATE = 2
};
enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8
};
enum {
    PROCESS_PID = 1,
    PROCESS_NAME = 6
};
enum {
    COUNTER_UNIT = 3,
    COUNTER_UNIT_NAME = 6
};
enum {
    UNIT_NANOSECONDS = 1,
    UNIT_COUNT = 2,
    UNIT_BYTES = 3
};
enum {
    EVENT_CATEGORY = 3,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME = 10,
    EVENT_TRACK = 11,
    EVENT_VALUE = 44,
    EVENT_FLOW = 47,
    EVENT_FLOW_END = 48,
};
enum {
    TYPE_BEGIN = 1,
    TYPE_END,
    TYPE_INSTANT,
    TYPE_COUNTER
};
enum {
    ANNOTATION_NAME = 1,
    ANNOTATION_INTEGER = 4,
    ANNOTATION_REAL = 5,
    ANNOTATION_TEXT = 17
};
enum {
    ENTRY_ID = 1,
    ENTRY_TEXT = 2
};
enum {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_SIZED = 2
};

typedef enum {
    CATEGORIES,
    EVENT_NAMES,
    VALUE_NAMES,
    VALUE_TEXTS,
    TABLES
} Table;
static const unsigned interned_fields[TABLES] = {1, 2, 3, 29};

#define FIELD_BYTES 16 /* the most that a number takes, or the head of a message */
#define PACKET_BYTES (12 * FIELD_BYTES)

typedef struct {
    DrtExportJob *job;
    GHashTable *ids[TABLES]; /* by the address of the text */
} Writer;

static inline char *put_varint(char *at, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at = (char)value;
    return at + 1;
}

static inline char *put_number(char *at, unsigned field, uint64_t value)
{
    return put_varint(put_varint(at, field << 3 | WIRE_VARINT), value);
}

static inline char *put_fixed(char *at, unsigned field, const void *value)
{
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    bits = GUINT64_TO_LE(bits);
    return mempcpy(put_varint(at, field << 3 | WIRE_FIXED64), &bits, sizeof bits);
}

static char *put_text(char *at, unsigned field, const char *text)
{
    size_t length = strlen(text);
    return mempcpy(put_varint(put_varint(at, field << 3 | WIRE_SIZED), length), text, length);
}

/* Leaves one byte for the size, which nearly always does. */
static inline char *begin_message(char *at, unsigned field)
{
    return put_varint(at, field << 3 | WIRE_SIZED) + 1;
}

static inline char *end_message(char *body, char *end)
{
    size_t size_bytes = end - body;
    size_t extra_bytes = size_bytes < 0x80 ? 0 : (g_bit_storage(size_bytes) - 1) / 7;
    if (extra_bytes)
        memmove(body + extra_bytes, body, size_bytes);
    put_varint(body - 1, size_bytes);
    return end + extra_bytes;
}

static inline char *begin_packet(Writer *self, size_t more_bytes)
{
    return begin_message(drt_export_reserve(self->job, PACKET_BYTES + more_bytes), TRACE_PACKET);
}

static inline void end_packet(Writer *self, char *packet, char *at)
{
    drt_export_advance(self->job, end_message(packet, put_number(at, PACKET_SEQUENCE, 1)));
}

static void forget_texts(void *data)
{
    Writer *self = data;
    for (Table table = 0; table < TABLES; table++)
        g_hash_table_remove_all(self->ids[table]);
    char *packet = begin_packet(self, 0);
    end_packet(self, packet, put_number(packet, PACKET_FLAGS, FLAG_STATE_CLEARED));
}

/* It may write a packet, so it is not for the middle of one. */
static uint32_t intern(Writer *self, Table table, const char *text)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(self->ids[table], text));
    if (id)
        return id;
    id = g_hash_table_size(self->ids[table]) + 1;
    g_hash_table_insert(self->ids[table], (void *)text, GUINT_TO_POINTER(id));
    char *packet = begin_packet(self, strlen(text));
    char *interned = begin_message(packet, PACKET_INTERNED);
    char *entry = begin_message(interned, interned_fields[table]);
    char *at = put_text(put_number(entry, ENTRY_ID, id), ENTRY_TEXT, text);
    end_packet(self, packet, end_message(interned, end_message(entry, at)));
    return id;
}

static uint64_t get_process_uuid(uint32_t process)
{
    return (uint64_t)process << 32;
}

static void add_process(void *self, uint32_t process, const char *name)
{
    char *packet = begin_packet(self, strlen(name));
    char *track = begin_message(packet, PACKET_TRACK);
    char *about =
        begin_message(put_number(track, TRACK_UUID, get_process_uuid(process)), TRACK_PROCESS);
    char *at = put_text(put_number(about, PROCESS_PID, process), PROCESS_NAME, name);
    end_packet(self, packet, end_message(track, end_message(about, at)));
}

static void add_track(void *self, const DrtTraceTrack *track)
{
    static const uint8_t units[DRT_UNITS] = {[DRT_UNIT_NANOSECONDS] = UNIT_NANOSECONDS,
                                             [DRT_UNIT_COUNT] = UNIT_COUNT,
                                             [DRT_UNIT_BYTES] = UNIT_BYTES};
    char *packet = begin_packet(self, strlen(track->name));
    char *about = begin_message(packet, PACKET_TRACK);
    char *at = put_number(about, TRACK_UUID, track->id);
    at = put_number(at, TRACK_PARENT, get_process_uuid(track->process));
    at = put_text(at, TRACK_NAME, track->name);
    if (track->is_counter) {
        char *counter = begin_message(at, TRACK_COUNTER);
        at = end_message(counter,
                         units[track->unit]
                             ? put_number(counter, COUNTER_UNIT, units[track->unit])
                             : put_text(counter, COUNTER_UNIT_NAME, drt_unit_name(track->unit)));
    }
    end_packet(self, packet, end_message(about, at));
}

static inline char *begin_event(char *packet, int64_t time_ns)
{
    return begin_message(put_number(packet, PACKET_TIMESTAMP, time_ns), PACKET_EVENT);
}

static inline char *put_type(char *event, const DrtTraceTrack *track, unsigned type)
{
    return put_number(put_number(event, EVENT_TYPE, type), EVENT_TRACK, track->id);
}

static char *put_annotation(char *at, const DrtTraceValue *value, const uint32_t *ids)
{
    char *annotation = begin_message(at, EVENT_ANNOTATION);
    at = put_number(annotation, ANNOTATION_NAME, ids[0]);
    if (value->text)
        at = put_number(at, ANNOTATION_TEXT, ids[1]);
    else if (fabs(value->number) < 0x1p53 && value->number == (double)(int64_t)value->number)
        at = put_number(at, ANNOTATION_INTEGER, (int64_t)value->number);
    else
        at = put_fixed(at, ANNOTATION_REAL, &value->number);
    return end_message(annotation, at);
}

static void begin_slice(void *self, const DrtTraceSlice *slice)
{
    uint32_t name = intern(self, EVENT_NAMES, slice->name);
    uint32_t category = intern(self, CATEGORIES, slice->category);
    uint32_t *ids = g_newa(uint32_t, 2 * slice->value_count + 1);
    for (size_t i = 0; i < slice->value_count; i++) {
        const DrtTraceValue *value = &slice->values[i];
        ids[2 * i] = intern(self, VALUE_NAMES, value->name);
        ids[2 * i + 1] = value->text ? intern(self, VALUE_TEXTS, value->text) : 0;
    }
    char *packet = begin_packet(self, 2 * FIELD_BYTES * (size_t)slice->value_count);
    char *event = begin_event(packet, slice->start_ns);
    char *at = put_type(event, slice->track, slice->is_instant ? TYPE_INSTANT : TYPE_BEGIN);
    at = put_number(put_number(at, EVENT_NAME, name), EVENT_CATEGORY, category);
    for (size_t i = 0; i < slice->value_count; i++)
        at = put_annotation(at, &slice->values[i], ids + 2 * i);
    if (slice->flow)
        at = put_fixed(at, slice->ends_flow ? EVENT_FLOW_END : EVENT_FLOW, &slice->flow);
    end_packet(self, packet, put_number(end_message(event, at), PACKET_FLAGS, FLAG_NEEDS_STATE));
}

static void end_slice(void *self, const DrtTraceTrack *track, int64_t time_ns)
{
    char *packet = begin_packet(self, 0);
    char *event = begin_event(packet, time_ns);
    end_packet(self, packet, end_message(event, put_type(event, track, TYPE_END)));
}

static void add_sample(void *self, const DrtTraceTrack *track, int64_t time_ns, double value)
{
    char *packet = begin_packet(self, 0);
    char *event = begin_event(packet, time_ns);
    char *at = put_fixed(put_type(event, track, TYPE_COUNTER), EVENT_VALUE, &value);
    end_packet(self, packet, end_message(event, at));
}

void drt_perfetto_write(DrtExportJob *job)
{
    static const DrtTraceFormat format = {add_process, add_track,  begin_slice,
                                          end_slice,   add_sample, forget_texts};
    Writer self = {job};
    for (Table table = 0; table < TABLES; table++)
        self.ids[table] = g_hash_table_new(NULL, NULL);
    forget_texts(&self);
    drt_trace_write(job, &format, &self);
    for (Table table = 0; table < TABLES; table++)
        g_hash_table_unref(self.ids[table]);
}
