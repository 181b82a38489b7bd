/* Chrome's Trace Event format, an event on each line. JSON-GLib would hold them all in memory. */
#include "engine/counters/naming.h"
#include "engine/formats/trace.h"

#define EVENT_BYTES 256 /* without its texts and values */

typedef struct {
    DrtExportJob *job;
    GHashTable *quoted; /* GString by the address of the text */
    bool has_events;
} Writer;

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

/* The escapes also keep it safe on a terminal. */
static const GString *quote(Writer *self, const char *text)
{
    GString *quoted = g_hash_table_lookup(self->quoted, text);
    if (quoted)
        return quoted;
    quoted = g_string_new("\"");
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '"' || character == '\\')
            g_string_append_c(quoted, '\\');
        if (g_unichar_iscntrl(character))
            g_string_append_printf(quoted, "\\u%04x", character);
        else
            g_string_append_unichar(quoted, character);
    }
    g_hash_table_insert(self->quoted, (void *)text, g_string_append_c(quoted, '"'));
    return quoted;
}

static inline char *put_quoted(char *at, const GString *quoted)
{
    return mempcpy(at, quoted->str, quoted->len);
}

/* A hundredth of a nanosecond is added, or a reader that multiplies and cuts off would lose one. */
static inline char *put_microseconds(char *at, int64_t time_ns)
{
    at = drt_put_integer(at, time_ns / 1000);
    char *end = drt_put_integer(at, 1000 + time_ns % 1000);
    *at = '.';
    return stpcpy(end, "01");
}

/* Leaves the event open, with room for more_bytes. */
static inline char *begin_event(Writer *self, char phase, const char *name, uint32_t process,
                                uint32_t track, size_t more_bytes)
{
    const GString *quoted = quote(self, name);
    char *at = drt_export_reserve(self->job, EVENT_BYTES + quoted->len + more_bytes);
    if (self->has_events)
        *at++ = ',';
    self->has_events = true;
    at = stpcpy(at, "\n{\"ph\":\"");
    *at++ = phase;
    at = put_quoted(stpcpy(at, "\",\"name\":"), quoted);
    at = drt_put_integer(stpcpy(at, ",\"pid\":"), process);
    return drt_put_integer(stpcpy(at, ",\"tid\":"), track);
}

static void add_name(Writer *self, const char *what, uint32_t process, uint32_t track,
                     const char *name)
{
    const GString *quoted = quote(self, name);
    char *at = begin_event(self, 'M', what, process, track, quoted->len);
    at = put_quoted(stpcpy(at, ",\"args\":{\"name\":"), quoted);
    drt_export_advance(self->job, stpcpy(at, "}}"));
}

/* A thread whose id is its process's would be taken for the main thread. */
static uint32_t get_thread(const DrtTraceTrack *track)
{
    return track->id + 100000;
}

static void add_process(void *self, uint32_t process, const char *name)
{
    add_name(self, "process_name", process, 0, name);
}

static void add_track(void *self, const DrtTraceTrack *track)
{
    if (!track->is_counter)
        add_name(self, "thread_name", track->process, get_thread(track), track->name);
}

static inline char *begin_timed(Writer *self, char phase, const char *name,
                                const DrtTraceSlice *slice, size_t more_bytes)
{
    char *at =
        begin_event(self, phase, name, slice->track->process, get_thread(slice->track), more_bytes);
    at = stpcpy(stpcpy(at, ",\"cat\":\""), slice->category);
    return put_microseconds(stpcpy(at, "\",\"ts\":"), slice->start_ns);
}

static void add_value(Writer *self, const DrtTraceValue *value, const char *before)
{
    const GString *name = quote(self, value->name);
    const GString *text = value->text ? quote(self, value->text) : NULL;
    char *at = drt_export_reserve(self->job, EVENT_BYTES + name->len + (text ? text->len : 0));
    at = put_quoted(stpcpy(at, before), name);
    *at++ = ':';
    drt_export_advance(self->job, text ? put_quoted(at, text) : drt_put_real(at, value->number));
}

static void end_event(Writer *self, const DrtTraceValue *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_value(self, &values[i], i ? "," : ",\"args\":{");
    drt_export_advance(self->job,
                       stpcpy(drt_export_reserve(self->job, EVENT_BYTES), count ? "}}" : "}"));
}

static void begin_slice(void *data, const DrtTraceSlice *slice)
{
    Writer *self = data;
    /* A flow binds only to a slice, be it one without length. */
    bool is_instant = slice->is_instant && !slice->flow;
    char *at = begin_timed(self, is_instant ? 'i' : 'X', slice->name, slice, 0);
    at = is_instant ? stpcpy(at, ",\"s\":\"t\"")
                    : put_microseconds(stpcpy(at, ",\"dur\":"), slice->end_ns - slice->start_ns);
    if (slice->flow) {
        at = drt_put_integer(stpcpy(at, ",\"bind_id\":\""), (int64_t)slice->flow);
        at = stpcpy(at, slice->ends_flow ? "\",\"flow_in\":true" : "\",\"flow_out\":true");
    }
    drt_export_advance(self->job, at);
    end_event(self, slice->values, slice->value_count);
}

static void add_sample(void *data, const DrtTraceTrack *track, int64_t time_ns, double value)
{
    Writer *self = data;
    char *at = begin_event(self, 'C', track->name, track->process, 0, 0);
    drt_export_advance(self->job, put_microseconds(stpcpy(at, ",\"ts\":"), time_ns));
    end_event(self, &(DrtTraceValue){drt_unit_name(track->unit), NULL, value}, 1);
}

static void forget_texts(void *self)
{
    g_hash_table_remove_all(((Writer *)self)->quoted);
}

void drt_chrome_write(DrtExportJob *job)
{
    static const DrtTraceFormat format = {add_process, add_track,  begin_slice,
                                          NULL,        add_sample, forget_texts};
    g_autoptr(GHashTable) quoted = g_hash_table_new_full(NULL, NULL, NULL, free_string);
    g_string_append(job->buffer, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    drt_trace_write(job, &format, &(Writer){job, quoted});
    g_string_append(job->buffer, "\n]}\n");
}
