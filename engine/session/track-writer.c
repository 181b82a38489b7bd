#include "engine/session/track-writer.h"

#include "engine/session/block.h"
#include "engine/session/large-memory.h"
#include "engine/session/summary.h"

typedef struct {
    int64_t start_ns;
    int64_t last_start_ns;
    int64_t end_ns;
} Extent;

static const Extent no_extent = {INT64_MAX, DRT_UNMEASURED, DRT_UNMEASURED};

/* What the next summary of a level will be made of. */
typedef struct {
    GArray *spans;
    Extent extent;
    uint64_t summaries; /* written at this level */
} Level;

struct DrtTrackWriter {
    DrtDatabase *database;
    DrtPacker *packer;
    uint32_t stream;
    DrtTrackMessage about;
    uint32_t depths;
    uint64_t event_count;
    uint64_t dropped_events;
    int64_t end_ns;
    int64_t gap_end_ns;
    bool changed;

    DrtStoredEvent *events; /* of the block that is filling */
    uint32_t count;
    uint32_t room;
    Extent extent;
    uint64_t full_blocks;
    Level levels[DRT_SUMMARY_LEVELS];
};

DrtTrackWriter *drt_track_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream,
                                     const DrtTrackMessage *track)
{
    DrtTrackWriter *self = g_new(DrtTrackWriter, 1);
    *self = (DrtTrackWriter){
        .database = database,
        .packer = packer,
        .stream = stream,
        .about = *track,
        .end_ns = DRT_UNMEASURED,
        .gap_end_ns = DRT_UNMEASURED,
        .extent = no_extent,
    };
    DRT_RUN(DRT_QUERY(database,
                      "INSERT INTO tracks (stream, id, kind, number, depths, events)"
                      " VALUES (?, ?, ?, ?, 0, 0)",
                      stream, track->id, track->kind, track->number));
    return self;
}

void drt_track_writer_free(DrtTrackWriter *self)
{
    for (uint32_t i = 0; i < DRT_SUMMARY_LEVELS; i++)
        g_clear_pointer(&self->levels[i].spans, g_array_unref);
    g_aligned_free(self->events);
    g_free(self);
}

DrtTrackKind drt_track_writer_get_kind(const DrtTrackWriter *self)
{
    return self->about.kind;
}

uint64_t drt_track_writer_get_index(const DrtTrackWriter *self)
{
    return self->full_blocks * drt_block_get_capacity(self->about.kind) + self->count;
}

void drt_track_writer_set_name(DrtTrackWriter *self, const char *name)
{
    DRT_RUN(DRT_QUERY(self->database, "UPDATE tracks SET name = ?3 WHERE stream = ?1 AND id = ?2",
                      self->stream, self->about.id),
            name);
}

static int64_t get_start(Extent extent)
{
    return extent.end_ns == DRT_UNMEASURED ? DRT_UNMEASURED : extent.start_ns;
}

static inline Extent join_extents(Extent a, Extent b)
{
    return (Extent){MIN(a.start_ns, b.start_ns), MAX(a.last_start_ns, b.last_start_ns),
                    MAX(a.end_ns, b.end_ns)};
}

/* From the starts alone: a submit may go on for many blocks after its own. */
static int64_t get_resolution(Extent extent)
{
    return extent.end_ns == DRT_UNMEASURED
               ? 1
               : MAX(extent.last_start_ns - extent.start_ns, 0) / DRT_SUMMARY_STEPS + 1;
}

static GArray *fold_again(GArray *spans, int64_t resolution_ns)
{
    DrtFolder folder;
    drt_folder_init(&folder, resolution_ns, INT64_MIN, INT64_MAX);
    drt_folder_add_spans(&folder, (const DrtSpan *)spans->data, spans->len);
    g_array_unref(spans);
    return drt_folder_finish(&folder);
}

static void write_summary(DrtTrackWriter *self, uint32_t level, Extent extent, GArray **spans)
{
    int64_t resolution_ns = get_resolution(extent);
    /* Only events that overlap, against the rules, fold this badly. */
    while ((*spans)->len > DRT_SUMMARY_MAX_SPANS) {
        resolution_ns = resolution_ns < INT64_MAX / 4 ? resolution_ns * 4 : INT64_MAX;
        *spans = fold_again(*spans, resolution_ns);
    }
    const GByteArray *blob =
        drt_summary_pack(self->packer, (const DrtSpan *)(*spans)->data, (*spans)->len);
    DrtQuery query = DRT_QUERY(self->database, "INSERT INTO summaries VALUES (?,?,?,?,?,?,?,?,?)",
                               self->stream, self->about.id, level, self->levels[level].summaries,
                               get_start(extent), extent.end_ns, resolution_ns, (*spans)->len);
    drt_query_bind_blob(&query, blob->data, blob->len);
    DRT_RUN(query);
    self->levels[level].summaries++;
}

static void summarise_block(DrtTrackWriter *self)
{
    Extent extent = self->extent;
    DrtFolder folder;
    drt_folder_init(&folder, get_resolution(extent), INT64_MIN, INT64_MAX);
    drt_folder_add_events(&folder, self->events, self->count,
                          self->full_blocks * drt_block_get_capacity(self->about.kind));
    GArray *spans = drt_folder_finish(&folder);

    for (uint32_t level = 0;; level++) {
        write_summary(self, level, extent, &spans);
        if (level + 1 == DRT_SUMMARY_LEVELS) {
            g_array_unref(spans);
            return;
        }
        Level *above = &self->levels[level + 1];
        if (above->spans) {
            g_array_append_vals(above->spans, spans->data, spans->len);
            g_array_unref(spans);
            extent = join_extents(extent, above->extent);
        } else {
            above->spans = spans;
        }
        above->extent = extent;
        if (self->levels[level].summaries % DRT_SUMMARY_FANOUT)
            return;
        spans = fold_again(g_steal_pointer(&above->spans), get_resolution(extent));
    }
}

static void write_block(DrtTrackWriter *self)
{
    const DrtStoredEvent *events = self->events;
    uint32_t count = self->count;
    const GByteArray *blob = drt_block_pack_events(self->packer, events, count);
    DrtQuery query =
        DRT_QUERY(self->database, "REPLACE INTO event_blocks VALUES (?,?,?,?,?,?,?,?,?)",
                  self->stream, self->about.id, self->full_blocks, events[0].frame,
                  events[count - 1].frame, get_start(self->extent), self->extent.end_ns, count);
    drt_query_bind_blob(&query, blob->data, blob->len);
    DRT_RUN(query);
}

static void end_block(DrtTrackWriter *self)
{
    write_block(self);
    summarise_block(self);
    self->count = 0;
    self->extent = no_extent;
    self->full_blocks++;
}

void drt_track_writer_close(DrtTrackWriter *self, int64_t before_ns, int64_t fallback_ns)
{
    if (!self->count)
        return;
    if (self->extent.end_ns == DRT_UNMEASURED)
        self->extent = (Extent){fallback_ns, fallback_ns, fallback_ns};
    if (self->extent.start_ns < before_ns)
        end_block(self);
}

/* Most tracks never have many events. */
static DrtStoredEvent *extend_block(DrtTrackWriter *self, uint32_t count)
{
    if (self->count + count > self->room) {
        self->room = 1u << g_bit_storage(self->count + count - 1);
        DrtStoredEvent *events = drt_alloc_large(self->room * sizeof *events);
        if (self->count)
            memcpy(events, self->events, self->count * sizeof *events);
        g_aligned_free(self->events);
        self->events = events;
    }
    self->count += count;
    return self->events + self->count - count;
}

static Extent copy_events(DrtTrackWriter *self, DrtStoredEvent *to, uint32_t frame,
                          const DrtEvent *events, const uint32_t *passes, uint32_t count)
{
    Extent extent = no_extent;
    uint64_t depths = 0; /* a bit for each */
    for (uint32_t i = 0; i < count; i++) {
        const DrtEvent *event = &events[i];
        const Extent own = {event->start_ns, event->start_ns, event->start_ns + event->duration_ns};
        if (own.start_ns != DRT_UNMEASURED) {
            extent = join_extents(extent, own);
            depths |= UINT64_C(1) << event->depth;
        }
        to[i].event = *event;
        to[i].frame = frame;
        to[i].pass = passes[i];
    }
    if (depths)
        self->depths = MAX(self->depths, 64u - __builtin_clzll(depths));
    return extent;
}

int64_t drt_track_writer_add(DrtTrackWriter *self, uint32_t frame, const DrtEvent *events,
                             const uint32_t *passes, uint32_t count)
{
    uint32_t capacity = drt_block_get_capacity(self->about.kind);
    int64_t latest_ns = DRT_UNMEASURED;
    for (uint32_t done = 0; done < count;) {
        uint32_t taken = MIN(count - done, capacity - self->count);
        DrtStoredEvent *to = extend_block(self, taken);

        Extent extent = copy_events(self, to, frame, events + done, passes + done, taken);
        done += taken;
        self->extent = join_extents(self->extent, extent);
        latest_ns = MAX(latest_ns, extent.end_ns);
        self->changed = true;

        if (self->count == capacity)
            end_block(self);
    }
    self->event_count += count;
    self->end_ns = MAX(self->end_ns, latest_ns);
    return latest_ns;
}

void drt_track_writer_add_gap(DrtTrackWriter *self, const DrtEventsMessage *message,
                              int64_t fallback_ns)
{
    int64_t start_ns = message->start_ns;
    int64_t end_ns = message->end_ns;
    if (start_ns == DRT_UNMEASURED || end_ns == DRT_UNMEASURED)
        start_ns = end_ns = MAX(self->end_ns, fallback_ns);
    /* In order, so that the running count gives the drops in any range from two rows. */
    self->gap_end_ns = MAX(self->gap_end_ns, end_ns);
    DRT_RUN(DRT_QUERY(self->database, "INSERT INTO gaps VALUES (?,?,?,?,?,?,?)", self->stream,
                      self->about.id, self->gap_end_ns, self->dropped_events, start_ns,
                      message->frame, message->dropped_events));
    self->dropped_events += message->dropped_events;
}

void drt_track_writer_save(DrtTrackWriter *self)
{
    if (!self->changed)
        return;
    self->changed = false;
    if (self->count)
        write_block(self);
    DRT_RUN(DRT_QUERY(self->database,
                      "UPDATE tracks SET depths = ?, events = ? WHERE stream = ? AND id = ?",
                      self->depths, self->event_count, self->stream, self->about.id));
}
