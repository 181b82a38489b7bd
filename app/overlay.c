#include "config.h"

#include "app/overlay.h"

#include "engine/analysis/glance.h"
#include "engine/session/language.h"
#include "widgets/paint/overlay-paint.h"

#include <glib/gi18n.h>
#include <math.h>

/* The graph moves with every picture, but numbers that did could not be read. */
#define FIGURES_INTERVAL_US (450 * G_TIME_SPAN_MILLISECOND)
#define PASS_ROWS 5

typedef struct {
    DrtSession *session;
    uint32_t stream;
    DrtOverlayPaint *paint;
    DrtGlance glance;
    gint64 figures_at_us;
    DrtCanvas canvas; /* these two are of the last picture */
    uint32_t frame_count;
} View;

static void *open_view(const char *session_path, uint32_t stream)
{
    DrtSession *session = drt_session_open(session_path, NULL);
    if (!session)
        return NULL;
    View *self = g_new(View, 1);
    *self = (View){session, stream, drt_overlay_paint_new()};
    return self;
}

static void close_view(void *view)
{
    View *self = view;
    drt_glance_finish(&self->glance);
    drt_overlay_paint_free(self->paint);
    drt_session_free(self->session);
    g_free(self);
}

static const char *keep_duration(GStringChunk *pool, int64_t duration_ns)
{
    return g_string_chunk_insert(pool, drt_format_duration(duration_ns).text);
}

static DrtOverlayContent describe(const DrtGlance *glance, GStringChunk *pool)
{
    const DrtDistribution *frame_time = &glance->statistics.frame_time;
    DrtOverlayContent content = {
        .rate = g_string_chunk_insert(pool, drt_format_rate(frame_time->mean_ns).text),
        .frame_time = keep_duration(pool, frame_time->mean_ns),
        .times = {{_("GPU"), keep_duration(pool, glance->statistics.gpu_busy.mean_ns)},
                  {_("CPU"), keep_duration(pool, glance->cpu_ns)},
                  {C_("of frames", "Longest"), keep_duration(pool, frame_time->max_ns)}},
        .pass_count = MIN(glance->pass_count, PASS_ROWS),
        .counter_count = MIN(glance->counter_count, DRT_OVERLAY_ROWS),
    };
    for (guint i = 0; i < content.pass_count; i++) {
        const DrtCost *pass = &glance->passes[i];
        content.passes[i] = (DrtOverlayRow){pass->name, keep_duration(pool, pass->mean_ns),
                                            pass->colour % DRT_HUE_COUNT + 1, pass->share};
    }
    for (guint i = 0; i < content.counter_count; i++) {
        const DrtCounter *counter = glance->counters[i].counter;
        const DrtText value = drt_format_counter(glance->counters[i].value, counter->traits.unit);
        content.counters[i] =
            (DrtOverlayRow){drt_translate(counter->name), g_string_chunk_insert(pool, value.text)};
    }
    return content;
}

static guint fill_columns(const DrtFrameList *frames, DrtStripColumn *columns)
{
    DrtGlanceSlice slices[DRT_OVERLAY_COLUMNS];
    const guint count = drt_glance_fill_slices(frames, slices, G_N_ELEMENTS(slices));
    for (guint i = 0; i < count; i++)
        columns[i] = (DrtStripColumn){.frame_ns = slices[i].frame_ns, .gpu_ns = slices[i].gpu_ns};
    return count;
}

/* Cairo's pixels are the wire's, so it draws straight into the message. */
static DrtMessageHeader *new_picture(View *self, const DrtOverlayContent *content, DrtCanvas canvas)
{
    const DrtOverlayLayout layout = drt_overlay_layout(content, canvas.width, canvas.height);
    /* One clear pixel takes the last picture away. */
    const DrtPictureMessage picture = {layout.box.x, layout.box.y, MAX(layout.box.width, 1),
                                       MAX(layout.box.height, 1)};
    const uint32_t size_bytes = drt_picture_get_message_bytes(picture.width, picture.height);
    DrtMessageHeader *header = g_malloc0(size_bytes);
    *header = (DrtMessageHeader){size_bytes, DRT_MESSAGE_PICTURE};
    guchar *pixels = mempcpy(header + 1, &picture, sizeof picture);
    if (!layout.box.width)
        return header;

    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        pixels, CAIRO_FORMAT_ARGB32, picture.width, picture.height, picture.width * 4);
    cairo_t *cr = cairo_create(surface);
    drt_paint_overlay(self->paint, cr, &layout, content);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return header;
}

static DrtMessageHeader *paint_view(void *view, DrtCanvas canvas)
{
    View *self = view;
    const DrtStream *stream = drt_session_refresh(self->session, NULL)
                                  ? drt_session_get_stream(self->session, self->stream, NULL)
                                  : NULL;
    const uint32_t frame_count = stream ? drt_frame_list_get_length(stream->frames) : 0;
    if (!frame_count || (frame_count == self->frame_count && canvas.width == self->canvas.width &&
                         canvas.height == self->canvas.height))
        return NULL;

    const gint64 now_us = g_get_monotonic_time();
    if (now_us >= self->figures_at_us) {
        if (!drt_glance_update(&self->glance, self->session, stream, NULL))
            return NULL;
        self->figures_at_us = now_us + FIGURES_INTERVAL_US;
    }
    self->frame_count = frame_count;
    self->canvas = canvas;

    g_autoptr(GStringChunk) pool = g_string_chunk_new(512);
    DrtStripColumn columns[DRT_OVERLAY_COLUMNS];
    DrtOverlayContent content = describe(&self->glance, pool);
    content.columns = columns;
    content.column_count = fill_columns(stream->frames, columns);
    return new_picture(self, &content, canvas);
}

const DrtOverlayPainter drt_app_overlay_painter = {open_view, paint_view, close_view};
