#include "engine/session/frame-writer.h"

#include "engine/session/block.h"
#include "engine/session/hitch-rule.h"
#include "engine/session/schema.h"
#include "engine/wire/each.h"

/* More open frames than this wait for their ends before they get rows. */
#define MAX_UNFINISHED_ROWS 16384u

#define UNJUDGED_FRAMES (DRT_HITCH_REACH + 4)

/* Starting a statement costs as much as a row. */
#define ROWS_AT_ONCE 32
#define ROW "(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"
#define TWICE(rows) rows "," rows

struct DrtFrameWriter {
    DrtDatabase *database;
    DrtPacker *packer;
    uint32_t stream;

    GHashTable *open; /* DrtFrame by number: those with events and no end yet */
    uint32_t open_limit;
    uint32_t ended;
    GArray *block;                      /* the DrtFrameTime of those that are in no block yet */
    DrtFrameSums block_sums;            /* of the same */
    DrtFrameTime last;                  /* that has ended */
    int64_t starts_ns[UNJUDGED_FRAMES]; /* by number, in a ring */
    DrtFrame unwritten[ROWS_AT_ONCE];
    uint32_t unwritten_count;

    int64_t end_ns;
    int64_t gpu_busy_ns;
    uint64_t dropped_events;
    DrtTotals counts;
};

DrtFrameWriter *drt_frame_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream,
                                     int64_t start_ns)
{
    DrtFrameWriter *self = g_new(DrtFrameWriter, 1);
    *self = (DrtFrameWriter){
        .database = database,
        .packer = packer,
        .stream = stream,
        .open = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .block = g_array_new(FALSE, FALSE, sizeof(DrtFrameTime)),
        .last = {.start_ns = INT64_MIN, .end_ns = start_ns},
        .end_ns = start_ns,
    };
    return self;
}

void drt_frame_writer_free(DrtFrameWriter *self)
{
    g_hash_table_unref(self->open);
    g_array_unref(self->block);
    g_free(self);
}

int64_t drt_frame_writer_get_boundary(const DrtFrameWriter *self)
{
    return self->last.end_ns;
}

DrtStretch drt_frame_writer_get_unjudged(const DrtFrameWriter *self)
{
    uint32_t oldest = self->ended < UNJUDGED_FRAMES ? 0 : self->ended % UNJUDGED_FRAMES;
    return self->ended ? (DrtStretch){self->starts_ns[oldest], self->last.end_ns}
                       : (DrtStretch){DRT_UNMEASURED, DRT_UNMEASURED};
}

static void add_counts(DrtTotals *totals, const DrtCounts *counts)
{
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        totals->of[i] += counts->of[i];
}

static void add_sums(DrtFrameSums *sums, const DrtTotals *counts, uint64_t dropped_events)
{
    sums->dropped_events += dropped_events;
    for (uint32_t i = 0; i < DRT_COMMAND_KINDS; i++)
        sums->counts.of[i] += counts->of[i];
}

static void write_rows(DrtFrameWriter *self, const char *sql, const DrtFrame *frames,
                       uint32_t count)
{
    DrtQuery query = DRT_QUERY(self->database, sql);
    DRT_FOR_EACH (const DrtFrame, frame, frames, count) {
        const int64_t values[] = {
            self->stream,       frame->number,           frame->time.start_ns,
            frame->time.end_ns, frame->time.gpu_busy_ns, frame->time.flags,
            frame->time.mode,   frame->gpu_start_ns,     frame->gpu_end_ns,
            frame->submits,     frame->dropped_events,   DRT_COUNTS_VALUES(frame->counts),
        };
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
            drt_query_bind_integer(&query, values[i]);
    }
    DRT_RUN(query);
}

static void flush_frames(DrtFrameWriter *self)
{
    for (uint32_t i = 0; i < self->unwritten_count; i++)
        write_rows(self, "REPLACE INTO frames VALUES " ROW, &self->unwritten[i], 1);
    self->unwritten_count = 0;
}

static void write_frame(DrtFrameWriter *self, const DrtFrame *frame)
{
    self->unwritten[self->unwritten_count++] = *frame;
    if (self->unwritten_count < ROWS_AT_ONCE)
        return;
    write_rows(self, "REPLACE INTO frames VALUES " TWICE(TWICE(TWICE(TWICE(TWICE(ROW))))),
               self->unwritten, ROWS_AT_ONCE);
    self->unwritten_count = 0;
}

#define ADD_COUNTS                                                                                 \
    "dropped_events + ?, draws + ?, dispatches + ?, raytraces + ?, builds + ?, transfers + ?,"     \
    " barriers + ?, others + ?) WHERE stream = ? AND number = ?"

static void count_late(DrtFrameWriter *self, const DrtEventsMessage *message, bool is_submit)
{
    if (!is_submit && !message->dropped_events)
        return;
    flush_frames(self);
    DRT_RUN(DRT_QUERY(self->database,
                      "UPDATE frames SET (submits, dropped_events, " DRT_SQL_COUNTS ") ="
                      " (submits + ?, " ADD_COUNTS,
                      is_submit, message->dropped_events, DRT_COUNTS_VALUES(message->counts),
                      self->stream, message->frame));
    if (message->frame >= self->ended - self->block->len) {
        self->block_sums.dropped_events += message->dropped_events;
        add_counts(&self->block_sums.counts, &message->counts);
        return;
    }
    DRT_RUN(DRT_QUERY(self->database,
                      "UPDATE frame_totals SET (dropped_events, " DRT_SQL_COUNTS ") = (" ADD_COUNTS,
                      message->dropped_events, DRT_COUNTS_VALUES(message->counts), self->stream,
                      message->frame / DRT_BLOCK_FRAMES));
}

void drt_frame_writer_count(DrtFrameWriter *self, const DrtEventsMessage *message, bool is_submit,
                            int64_t end_ns)
{
    self->end_ns = MAX(self->end_ns, end_ns);
    self->dropped_events += message->dropped_events;
    add_counts(&self->counts, &message->counts);
    if (message->frame < self->ended) {
        count_late(self, message, is_submit);
        return;
    }

    DrtFrame *frame = g_hash_table_lookup(self->open, GUINT_TO_POINTER(message->frame));
    if (!frame) {
        frame = g_new0(DrtFrame, 1);
        frame->time.end_ns = DRT_UNMEASURED;
        g_hash_table_insert(self->open, GUINT_TO_POINTER(message->frame), frame);
        self->open_limit = MAX(self->open_limit, message->frame + 1);
    }
    frame->time.end_ns = MAX(frame->time.end_ns, end_ns);
    frame->submits += is_submit;
    frame->dropped_events += message->dropped_events;
    add_counts(&frame->counts, &message->counts);
}

static DrtFrame get_open_frame(const DrtFrameWriter *self, uint32_t number)
{
    const DrtFrame *open = g_hash_table_lookup(self->open, GUINT_TO_POINTER(number));
    DrtFrame frame = open ? *open : (DrtFrame){.time.end_ns = DRT_UNMEASURED};
    frame.number = number;
    return frame;
}

uint32_t drt_frame_writer_count_ended(const DrtFrameWriter *self)
{
    return self->ended;
}

static void end_block(DrtFrameWriter *self, uint32_t number)
{
    const GByteArray *blob =
        drt_block_pack_frames(self->packer, (const DrtFrameTime *)self->block->data);
    DrtQuery query = DRT_QUERY(self->database, "INSERT INTO frame_blocks VALUES (?, ?, ?)",
                               self->stream, number);
    drt_query_bind_blob(&query, blob->data, blob->len);
    DRT_RUN(query);
    DRT_RUN(DRT_QUERY(self->database, "INSERT INTO frame_totals VALUES (?,?,?,?,?,?,?,?,?,?)",
                      self->stream, number, self->block_sums.dropped_events,
                      DRT_COUNTS_VALUES(self->block_sums.counts)));
    g_array_set_size(self->block, 0);
    self->block_sums = (DrtFrameSums){0};
}

DrtFrame drt_frame_writer_end_frame(DrtFrameWriter *self, const DrtFrameMessage *message)
{
    g_return_val_if_fail(message->number == self->ended, (DrtFrame){0});

    DrtFrame frame = get_open_frame(self, message->number);
    g_hash_table_remove(self->open, GUINT_TO_POINTER(message->number));
    int64_t start_ns = MAX(message->start_ns, self->last.start_ns);
    bool has_gpu_time = message->gpu_busy_ns >= 0 && !(message->flags & DRT_FRAME_INCOMPLETE);
    frame.time = (DrtFrameTime){
        .start_ns = start_ns,
        .end_ns = MAX(message->end_ns, start_ns),
        .gpu_busy_ns = has_gpu_time ? message->gpu_busy_ns : DRT_UNMEASURED,
        .flags = message->flags & ~DRT_FRAME_STARTUP,
        .mode = message->mode,
    };
    frame.gpu_start_ns = message->gpu_start_ns;
    frame.gpu_end_ns = message->gpu_end_ns;
    write_frame(self, &frame);

    self->last = frame.time;
    self->end_ns = MAX(self->end_ns, MAX(frame.time.end_ns, frame.gpu_end_ns));
    self->gpu_busy_ns += has_gpu_time ? message->gpu_busy_ns : 0;
    self->starts_ns[self->ended++ % UNJUDGED_FRAMES] = start_ns;

    g_array_append_val(self->block, frame.time);
    add_sums(&self->block_sums, &frame.counts, frame.dropped_events);
    if (self->block->len == DRT_BLOCK_FRAMES)
        end_block(self, message->number / DRT_BLOCK_FRAMES);
    return frame;
}

void drt_frame_writer_save(DrtFrameWriter *self, int64_t sample_end_ns)
{
    int64_t end_ns =
        self->ended || self->open_limit ? self->end_ns : MAX(self->end_ns, sample_end_ns);
    int64_t start_ns = self->last.end_ns;
    for (uint32_t number = self->ended;
         number < self->open_limit && number - self->ended < MAX_UNFINISHED_ROWS; number++) {
        DrtFrame frame = get_open_frame(self, number);
        frame.time = (DrtFrameTime){
            .start_ns = start_ns,
            .end_ns = MAX(frame.time.end_ns, start_ns),
            .gpu_busy_ns = DRT_UNMEASURED,
            .flags = DRT_FRAME_UNFINISHED | DRT_FRAME_INCOMPLETE,
            .mode = self->last.mode,
        };
        frame.gpu_start_ns = frame.gpu_end_ns = DRT_UNMEASURED;
        write_frame(self, &frame);
        start_ns = frame.time.end_ns;
    }
    flush_frames(self);
    DRT_RUN(DRT_QUERY(self->database,
                      "UPDATE streams SET (end_ns, gpu_busy_ns, dropped_events, " DRT_SQL_COUNTS
                      ") = (?,?,?,?,?,?,?,?,?,?) WHERE id = ?",
                      end_ns, self->gpu_busy_ns, self->dropped_events,
                      DRT_COUNTS_VALUES(self->counts), self->stream));
}
