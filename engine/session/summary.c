#include "engine/session/summary.h"

#include "engine/session/database.h"

void drt_span_merge(DrtSpan *into, const DrtSpan *span)
{
    int64_t start_ns = into->start_ns;
    int64_t end_ns = MAX(into->end_ns, span->end_ns);
    uint64_t count = into->count + span->count;
    if (span->longest_ns > into->longest_ns)
        *into = *span;
    into->start_ns = start_ns;
    into->end_ns = end_ns;
    into->count = count;
}

DrtEvent drt_span_get_event(const DrtSpan *span)
{
    return (DrtEvent){
        .name = span->name,
        .pipeline = span->pipeline,
        .args = {[DRT_PASS_WIDTH] = span->width, [DRT_PASS_HEIGHT] = span->height},
        .command = span->command,
        .kind = span->kind,
    };
}

static DrtSpan span_of_event(const DrtStoredEvent *stored, uint64_t index)
{
    const DrtEvent *event = &stored->event;
    bool is_pass = event->kind == DRT_KIND_PASS;
    return (DrtSpan){
        .start_ns = event->start_ns,
        .end_ns = event->start_ns + event->duration_ns,
        .count = 1,
        .longest_ns = event->duration_ns,
        .index = index,
        .frame = stored->frame,
        .pass = stored->pass,
        .name = event->name,
        .pipeline = event->pipeline,
        .width = is_pass ? event->args[DRT_PASS_WIDTH] : 0,
        .height = is_pass ? event->args[DRT_PASS_HEIGHT] : 0,
        .command = event->command,
        .kind = event->kind,
        .depth = event->depth,
        .flags = event->flags,
    };
}

void drt_folder_init(DrtFolder *self, int64_t resolution_ns, int64_t start_ns, int64_t end_ns)
{
    *self = (DrtFolder){.resolution_ns = resolution_ns, .start_ns = start_ns, .end_ns = end_ns};
}

static inline bool is_outside(const DrtFolder *self, int64_t start_ns, int64_t end_ns)
{
    return end_ns < self->start_ns || start_ns > self->end_ns;
}

static inline bool joins(const DrtFolder *self, const DrtSpan *run, int64_t start_ns,
                         int64_t end_ns)
{
    return run && end_ns - start_ns < self->resolution_ns &&
           start_ns - run->start_ns < self->resolution_ns;
}

static void add_span(DrtFolder *self, const DrtSpan *span)
{
    DrtSpan **run = &self->runs[span->depth];
    if (joins(self, *run, span->start_ns, span->end_ns)) {
        drt_span_merge(*run, span);
        return;
    }
    GArray **spans = &self->spans[span->depth];
    if (!*spans)
        *spans = g_array_new(FALSE, FALSE, sizeof(DrtSpan));
    g_array_append_vals(*spans, span, 1);
    self->span_count++;
    bool is_small = span->end_ns - span->start_ns < self->resolution_ns;
    *run = is_small ? &g_array_index(*spans, DrtSpan, (*spans)->len - 1) : NULL;
}

void drt_folder_add_spans(DrtFolder *self, const DrtSpan *spans, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!is_outside(self, spans[i].start_ns, spans[i].end_ns))
            add_span(self, &spans[i]);
    }
}

/* Takes the first event, and the siblings that follow on and join too. Returns how many. */
static inline uint32_t lengthen_run(const DrtFolder *self, DrtSpan *run,
                                    const DrtStoredEvent *events, uint32_t count)
{
    const int64_t limit_ns = MIN(run->start_ns + self->resolution_ns - 1, self->end_ns);
    int64_t end_ns = events->event.start_ns + events->event.duration_ns;
    uint32_t taken = 1;
    for (; taken < count; taken++) {
        const DrtEvent *event = &events[taken].event;
        if (event->start_ns < end_ns || event->depth != run->depth || event->start_ns > limit_ns ||
            event->duration_ns > run->longest_ns)
            break;
        end_ns = event->start_ns + event->duration_ns;
    }
    run->end_ns = MAX(run->end_ns, end_ns);
    run->count += taken;
    return taken;
}

void drt_folder_add_events(DrtFolder *self, const DrtStoredEvent *events, uint32_t count,
                           uint64_t first_index)
{
    for (uint32_t i = 0; i < count; i++) {
        const DrtEvent *event = &events[i].event;
        if (event->start_ns == DRT_UNMEASURED)
            continue;
        int64_t end_ns = event->start_ns + event->duration_ns;
        if (is_outside(self, event->start_ns, end_ns))
            continue;
        DrtSpan *run = self->runs[event->depth];
        /* Nearly all events only lengthen a run, and need no span of their own. */
        if (joins(self, run, event->start_ns, end_ns) && event->duration_ns <= run->longest_ns) {
            i += lengthen_run(self, run, &events[i], count - i) - 1;
        } else {
            DrtSpan span = span_of_event(&events[i], first_index + i);
            add_span(self, &span);
        }
    }
}

GArray *drt_folder_finish(DrtFolder *self)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(DrtSpan));
    for (uint32_t depth = 0; depth < DRT_MAX_DEPTH; depth++) {
        g_autoptr(GArray) spans = g_steal_pointer(&self->spans[depth]);
        if (spans)
            g_array_append_vals(all, spans->data, spans->len);
    }
    return all;
}

enum {
    COLUMN_START, /* from the previous end */
    COLUMN_LONGEST,
    COLUMN_REST, /* its length, less the longest */
    COLUMN_COUNT,
    COLUMN_INDEX, /* these two from the previous span's */
    COLUMN_FRAME,
    COLUMN_PASS,
    COLUMN_NAME, /* likewise */
    COLUMN_PIPELINE,
    COLUMN_SIZE,
    COLUMN_SHAPE,
    COLUMNS
};

const GByteArray *drt_summary_pack(DrtPacker *packer, const DrtSpan *spans, uint32_t count)
{
    uint8_t *to[COLUMNS];
    drt_packer_begin(packer, to, COLUMNS);
    const DrtSpan *previous = &(DrtSpan){0};
    for (const DrtSpan *span = spans; count && span < spans + count; previous = span++) {
        drt_put_signed(&to[COLUMN_START], span->start_ns - previous->end_ns);
        drt_put_unsigned(&to[COLUMN_LONGEST], span->longest_ns);
        drt_put_signed(&to[COLUMN_REST], span->end_ns - span->start_ns - span->longest_ns);
        drt_put_unsigned(&to[COLUMN_COUNT], span->count);
        drt_put_signed(&to[COLUMN_INDEX], (int64_t)(span->index - previous->index));
        drt_put_signed(&to[COLUMN_FRAME], (int32_t)(span->frame - previous->frame));
        drt_put_unsigned(&to[COLUMN_PASS], span->pass);
        drt_put_signed(&to[COLUMN_NAME], (int32_t)(span->name - previous->name));
        drt_put_unsigned(&to[COLUMN_PIPELINE], span->pipeline);
        drt_put_unsigned(&to[COLUMN_SIZE], span->width);
        drt_put_unsigned(&to[COLUMN_SIZE], span->height);
        *to[COLUMN_SHAPE]++ = span->command;
        *to[COLUMN_SHAPE]++ = span->kind;
        *to[COLUMN_SHAPE]++ = span->depth;
        *to[COLUMN_SHAPE]++ = span->flags;
    }
    return drt_packer_end(packer, to, COLUMNS);
}

bool drt_summary_unpack(DrtUnpacker *unpacker, const void *blob, size_t size_bytes, DrtSpan *spans,
                        uint32_t count)
{
    DrtBlobColumn from[COLUMNS];
    if (!drt_unpacker_open(unpacker, blob, size_bytes, from, COLUMNS))
        return false;
    const DrtSpan *previous = &(DrtSpan){0};
    for (DrtSpan *span = spans; count && span < spans + count; previous = span++) {
        span->start_ns = drt_clamp_time(previous->end_ns + drt_take_signed(&from[COLUMN_START]));
        span->longest_ns = drt_clamp_time((int64_t)drt_take_unsigned(&from[COLUMN_LONGEST]));
        span->end_ns =
            drt_clamp_time(span->start_ns + span->longest_ns + drt_take_signed(&from[COLUMN_REST]));
        span->count = drt_take_unsigned(&from[COLUMN_COUNT]);
        span->index = previous->index + drt_take_signed(&from[COLUMN_INDEX]);
        span->frame = previous->frame + drt_take_signed(&from[COLUMN_FRAME]);
        span->pass = drt_take_unsigned(&from[COLUMN_PASS]);
        span->name = previous->name + drt_take_signed(&from[COLUMN_NAME]);
        span->pipeline = drt_take_unsigned(&from[COLUMN_PIPELINE]);
        span->width = drt_take_unsigned(&from[COLUMN_SIZE]);
        span->height = drt_take_unsigned(&from[COLUMN_SIZE]);
        span->command = drt_take_byte(&from[COLUMN_SHAPE]);
        span->kind = drt_take_byte(&from[COLUMN_SHAPE]);
        span->depth = drt_take_byte(&from[COLUMN_SHAPE]);
        span->flags = drt_take_byte(&from[COLUMN_SHAPE]);
        if (span->kind >= DRT_KIND_COUNT || span->depth >= DRT_MAX_DEPTH)
            return false;
    }
    return drt_columns_are_spent(from, COLUMNS);
}
