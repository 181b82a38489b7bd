#include "widgets/paint/timeline-paint.h"

#include "widgets/paint/graph-paint.h"
#include "widgets/paint/strip-paint.h"

#include <math.h>

#define TICK_SPACING 84
#define TEXT_PADDING 5
#define MIN_TEXT_WIDTH 30
/* So narrow a box has no pixel to spare for a gap. */
#define SLIVER_WIDTH 3
#define MIN_BOUNDARY_SPACING 12
#define HATCH_SPACING 7
#define GUTTER_PADDING 12
#define MIN_ARROW_SPACING 10
#define ARROW_HEAD 6
#define MARK_INDENT 13
#define MAX_MARK_WIDTH 180
#define LINE_ALPHA 0.12
#define DIM_ALPHA 0.6

typedef struct {
    DrtPainter *painter;
    const DrtPalette *palette;
    cairo_t *cr;
    const DrtTimelineLayout *layout;
    const DrtAxis *axis;
    int right;
    DrtTimeRange selected_frames;
} Picture;

/* Whole pixels: Cairo fills them much faster, and edges stay sharp. */
static int to_x(const Picture *picture, int64_t time_ns)
{
    return (int)round(drt_axis_to_x(picture->axis, time_ns));
}

static void shade(const Picture *picture, double alpha, int x, int y, int width, int height)
{
    drt_color_fill_rectangle(picture->cr, picture->palette->foreground, alpha, x, y, width, height);
}

static void clip(const Picture *picture, int x, int y)
{
    cairo_save(picture->cr);
    cairo_rectangle(picture->cr, x, y, picture->right - x, picture->layout->height - y);
    cairo_clip(picture->cr);
}

static void format_tick(const Picture *picture, int64_t time_ns, int64_t step_ns,
                        int64_t magnitude_ns, char *text, size_t size_bytes)
{
    if (picture->layout->scene->cycles_name)
        g_snprintf(text, size_bytes, "%'" G_GINT64_FORMAT, time_ns);
    else
        drt_axis_format(time_ns, step_ns, magnitude_ns, text, size_bytes);
}

/* Deep in a session, full times would be too long to read: the gutter shows a round base, and the
 * ticks count from it. */
static void paint_ruler(const Picture *picture)
{
    DrtTimeRange view = picture->axis->range;
    int64_t span_ns = view.end_ns - view.start_ns;
    int64_t step_ns = drt_axis_round_step((double)span_ns * TICK_SPACING / picture->axis->width);
    int64_t base_step_ns = 1;
    while (base_step_ns < MAX(span_ns, step_ns))
        base_step_ns *= 10;
    int64_t base_ns = MAX(view.start_ns, 0) / base_step_ns * base_step_ns;
    int height = picture->layout->lane_height;
    char text[48] = "+";

    const char *name = picture->layout->scene->cycles_name;
    if (base_ns > 0)
        format_tick(picture, base_ns, base_step_ns, base_ns, text + 1, sizeof text - 1);
    g_autofree char *title = g_strjoin(" ", name ?: text + 1, name ? text + 1 : NULL, NULL);
    if (*title)
        drt_painter_text(picture->painter, picture->cr, title, DIM_ALPHA, GUTTER_PADDING,
                         height / 2 + 1, picture->axis->x - GUTTER_PADDING);
    clip(picture, picture->axis->x, 0);
    for (int64_t time_ns = MAX(view.start_ns, 0) / step_ns * step_ns; time_ns <= view.end_ns;
         time_ns += step_ns) {
        if (time_ns < view.start_ns)
            continue;
        int x = to_x(picture, time_ns);
        format_tick(picture, time_ns - base_ns, step_ns, view.end_ns - base_ns, text + 1,
                    sizeof text - 1);
        shade(picture, 0.3, x, 5, 1, height - 7);
        drt_painter_text(picture->painter, picture->cr, text + (base_ns == 0), DIM_ALPHA,
                         x + TEXT_PADDING, height / 2 + 1, G_MAXINT);
    }
    cairo_restore(picture->cr);
}

static void paint_label(const Picture *picture, const DrtSpan *span, int left, int right,
                        int middle_y)
{
    int x = MAX(left, picture->axis->x) + TEXT_PADDING;
    int end = MIN(right, picture->right) - 2;
    if (!span->label || end - x < MIN_TEXT_WIDTH - TEXT_PADDING)
        return;
    x += drt_painter_text(picture->painter, picture->cr, span->label, span->count > 1 ? 0.7 : 0.95,
                          x, middle_y, end - x);
    x += TEXT_PADDING + 2;
    if (span->detail && end - x > MIN_TEXT_WIDTH &&
        drt_painter_measure(picture->painter, span->detail) <= end - x)
        drt_painter_text(picture->painter, picture->cr, span->detail, DIM_ALPHA, x, middle_y,
                         end - x);
}

/* A run is lower than a single span, so that it is never taken for one long event. */
static void paint_box(const Picture *picture, const DrtSpan *span, gboolean is_run, int left,
                      int right, int y)
{
    int height = picture->layout->lane_height - 1;
    int inset = is_run ? height / 5 : 0;
    int width = MAX(right - left - (right - left > SLIVER_WIDTH && !is_run), 1);
    DrtTone tone = is_run ? MAX(span->tone, DRT_TONE_SOFT) : span->tone;
    drt_color_fill_rectangle(picture->cr, drt_palette_fill(picture->palette, span->hue, tone), 1,
                             left, y + inset, width, height - 2 * inset);
    if (picture->palette->is_high_contrast) {
        cairo_rectangle(picture->cr, left + 0.5, y + inset + 0.5, width - 1,
                        height - 2 * inset - 1);
        cairo_set_line_width(picture->cr, 1);
        drt_color_use(picture->cr, picture->palette->foreground, 0.7);
        cairo_stroke(picture->cr);
    }
}

/* The selected frames have this in their row, and so has their GPU work, which may run frames
 * later. */
static void paint_selected(const Picture *picture, int x, int y, int width)
{
    int height = picture->layout->lane_height - 1;
    drt_color_fill_rectangle(picture->cr, picture->palette->accent, 0.14, x, y, width, height);
    drt_color_fill_rectangle(picture->cr, picture->palette->accent, 1, x, y + height - 2, width, 2);
}

static void paint_lane(const Picture *picture, const GArray *lane, int y)
{
    DrtTimeRange view = picture->axis->range;
    int middle_y = y + picture->layout->lane_height / 2;
    int painted_x = G_MININT;
    guint i = drt_lane_find(lane, view.start_ns);

    while (i < lane->len && g_array_index(lane, DrtSpan, i).time.start_ns <= view.end_ns) {
        const DrtSpan *span = &g_array_index(lane, DrtSpan, i++);
        int left = to_x(picture, span->time.start_ns);
        int right = MAX(to_x(picture, span->time.end_ns), left + 1);
        if (right > painted_x) {
            paint_box(picture, span, span->count > 1, left, right, y);
            if (span->frame_end_ns > MAX(picture->selected_frames.start_ns, 0) &&
                span->frame_end_ns <= picture->selected_frames.end_ns)
                paint_selected(picture, left, y, right - left);
            if (span->count == 1)
                paint_label(picture, span, left, right, middle_y);
            painted_x = right;
        }
        /* Skip whatever else ends within the pixels already filled. */
        if (right - left < SLIVER_WIDTH)
            i = MAX(i, drt_lane_find(lane, drt_axis_to_time(picture->axis, painted_x)));
    }
}

static void paint_gaps(const Picture *picture, const GArray *gaps, int y, int height)
{
    cairo_t *cr = picture->cr;
    for (guint i = drt_lane_find(gaps, picture->axis->range.start_ns); i < gaps->len; i++) {
        const DrtSpan *gap = &g_array_index(gaps, DrtSpan, i);
        if (gap->time.start_ns > picture->axis->range.end_ns)
            break;
        int left = to_x(picture, gap->time.start_ns);
        int right = MAX(to_x(picture, gap->time.end_ns), left + 2);
        drt_color_fill_rectangle(cr, picture->palette->warning, 0.12, left, y, right - left,
                                 height);
        drt_color_fill_rectangle(cr, picture->palette->warning, 0.8, left, y, right - left, 2);
        if (right - left < HATCH_SPACING)
            continue;

        cairo_save(cr);
        cairo_rectangle(cr, left, y, right - left, height);
        cairo_clip(cr);
        for (int x = left - height; x < right; x += HATCH_SPACING) {
            cairo_move_to(cr, x, y + height);
            cairo_rel_line_to(cr, height, -height);
        }
        drt_color_use(cr, picture->palette->warning, 0.2);
        cairo_stroke(cr);
        cairo_restore(cr);
        paint_label(picture, gap, left, right, y + height / 2);
    }
}

static void paint_track_name(const Picture *picture, const DrtSceneTrack *track, int y)
{
    int width = picture->axis->x - GUTTER_PADDING - TEXT_PADDING;
    int middle_y =
        drt_timeline_layout_lane_y(picture->layout, y, 0) + picture->layout->lane_height / 2;
    for (guint i = 0; i < track->lane_names->len; i++)
        drt_painter_text(picture->painter, picture->cr, track->lane_names->pdata[i], 0.8,
                         GUTTER_PADDING, middle_y + (int)i * picture->layout->lane_height, width);
    drt_painter_text(picture->painter, picture->cr, track->name, 0.95, GUTTER_PADDING, middle_y,
                     width);
    if (track->caption)
        drt_painter_text(picture->painter, picture->cr, track->caption, DIM_ALPHA, GUTTER_PADDING,
                         middle_y + picture->painter->line_height, width);
}

static void paint_track(const Picture *picture, const DrtSceneTrack *track, int y, int height)
{
    const DrtTimelineLayout *layout = picture->layout;
    int title_height = track->graph ? layout->lane_height : 0;
    if (track->graph)
        drt_paint_graph(picture->painter, picture->cr, layout, track, y);
    else
        paint_track_name(picture, track, y);
    shade(picture, LINE_ALPHA, 0, y + height - 1, picture->right, 1);

    clip(picture, picture->axis->x, layout->tracks_y);
    paint_gaps(picture, track->gaps, y + title_height, height - title_height - 1);
    for (guint lane = 0; lane < track->lanes->len; lane++) {
        int lane_y = drt_timeline_layout_lane_y(layout, y, lane);
        if (lane_y + layout->lane_height > layout->tracks_y && lane_y < layout->height)
            paint_lane(picture, track->lanes->pdata[lane], lane_y);
    }
    cairo_restore(picture->cr);
}

static void paint_frames(const Picture *picture)
{
    const DrtTimeRange selected = picture->selected_frames;
    const DrtTimelineLayout *layout = picture->layout;
    const GArray *frames = layout->scene->frames;
    int below = layout->height - layout->tracks_y;
    cairo_rectangle_int_t box;
    drt_timeline_layout_locate(layout, &(DrtTimelinePlace){DRT_FRAMES_TRACK, 0, selected}, &box);

    if (layout->scene->frames_name)
        drt_painter_text(picture->painter, picture->cr, layout->scene->frames_name, 0.95,
                         GUTTER_PADDING, box.y + layout->lane_height / 2,
                         picture->axis->x - GUTTER_PADDING);
    clip(picture, picture->axis->x, 0);
    paint_lane(picture, frames, box.y);
    if (selected.end_ns > selected.start_ns) {
        paint_selected(picture, box.x, box.y, box.width);
        drt_color_fill_rectangle(picture->cr, picture->palette->accent, 0.035, box.x,
                                 layout->tracks_y, box.width, below);
    }
    for (guint i = drt_lane_find(frames, picture->axis->range.start_ns); i < frames->len; i++) {
        const DrtSpan *frame = &g_array_index(frames, DrtSpan, i);
        int right = to_x(picture, frame->time.end_ns);
        if (right > picture->right)
            break;
        if (frame->count == 1 &&
            right - to_x(picture, frame->time.start_ns) >= MIN_BOUNDARY_SPACING)
            shade(picture, LINE_ALPHA, right - 1, layout->tracks_y, 1, below);
    }
    cairo_restore(picture->cr);
}

static void paint_arrows(const Picture *picture)
{
    const DrtTimelineLayout *layout = picture->layout;
    cairo_t *cr = picture->cr;
    cairo_rectangle_int_t last = {G_MININT / 2};

    clip(picture, picture->axis->x, layout->tracks_y);
    drt_color_use(cr, picture->palette->foreground, 0.7);
    for (guint i = 0; i < layout->scene->arrows->len; i++) {
        const DrtArrow *arrow = &g_array_index(layout->scene->arrows, DrtArrow, i);
        DrtTimelinePlace source = {arrow->from_track, 0, {arrow->from_ns, arrow->from_ns}};
        DrtTimelinePlace target = {arrow->to_track, 0, {arrow->to_ns, arrow->to_ns}};
        cairo_rectangle_int_t from;
        cairo_rectangle_int_t to;
        if (!drt_timeline_layout_locate(layout, &source, &from) ||
            !drt_timeline_layout_locate(layout, &target, &to) || to.x < picture->axis->x ||
            from.x > picture->right || (to.y == last.y && ABS(to.x - last.x) < MIN_ARROW_SPACING))
            continue;
        last = to;

        double from_y = from.y + from.height / 2.0;
        double to_y = to.y + to.height / 2.0;
        double bend = CLAMP((to.x - from.x) / 2.0, 16, 48);
        cairo_move_to(cr, from.x, from_y);
        cairo_curve_to(cr, from.x + bend, from_y, to.x - ARROW_HEAD - bend, to_y, to.x - ARROW_HEAD,
                       to_y);
        cairo_stroke(cr);
        cairo_move_to(cr, to.x, to_y);
        cairo_rel_line_to(cr, -ARROW_HEAD, -ARROW_HEAD * 0.6);
        cairo_rel_line_to(cr, 0, ARROW_HEAD * 1.2);
        cairo_fill(cr);
    }
    cairo_restore(cr);
}

static void paint_trims(const Picture *picture)
{
    const DrtTimelineLayout *layout = picture->layout;
    const GArray *trims = layout->scene->trims;
    clip(picture, picture->axis->x, layout->tracks_y);
    for (guint i = drt_lane_find(trims, picture->axis->range.start_ns); i < trims->len; i++) {
        const DrtSpan *trim = &g_array_index(trims, DrtSpan, i);
        int left = to_x(picture, trim->time.start_ns);
        int right = to_x(picture, trim->time.end_ns);
        if (left > picture->right)
            break;
        shade(picture, 0.06, left, layout->tracks_y, right - left, layout->height);
        paint_label(picture, trim, left, right, layout->tracks_y + layout->lane_height / 2 + 5);
    }
    cairo_restore(picture->cr);
}

/* Each has its name in the ruler, up to the next. */
static void paint_marks(const Picture *picture)
{
    const GArray *marks = picture->layout->scene->marks;
    int height = picture->layout->lane_height;
    clip(picture, picture->axis->x, 0);
    for (guint i = drt_lane_find(marks, picture->axis->range.start_ns); i < marks->len; i++) {
        const DrtSpan *mark = &g_array_index(marks, DrtSpan, i);
        int x = to_x(picture, mark->time.start_ns);
        if (x > picture->right)
            break;
        int room = (i + 1 < marks->len ? to_x(picture, mark[1].time.start_ns) : picture->right) - x;
        int width = MIN(drt_painter_measure(picture->painter, mark->label),
                        MIN(room - MARK_INDENT - TEXT_PADDING, MAX_MARK_WIDTH));
        if (width > 0 && room > MIN_TEXT_WIDTH) {
            drt_color_fill_rectangle(
                picture->cr, drt_palette_fill(picture->palette, DRT_HUE_MARK, DRT_TONE_FAINT), 1, x,
                1, width + MARK_INDENT + TEXT_PADDING, height - 1);
            drt_painter_text(picture->painter, picture->cr, mark->label, 0.95, x + MARK_INDENT,
                             height / 2 + 1, width);
        }
        drt_paint_mark(picture->palette, picture->cr, x, 1, picture->layout->height);
    }
    cairo_restore(picture->cr);
}

void drt_paint_timeline(DrtPainter *painter, cairo_t *cr, const DrtTimelineLayout *layout,
                        DrtTimeRange selected_frames)
{
    const Picture picture = {
        .painter = painter,
        .palette = &painter->palette,
        .cr = cr,
        .layout = layout,
        .axis = &layout->axis,
        .right = layout->axis.x + layout->axis.width,
        .selected_frames = selected_frames,
    };
    cairo_set_line_width(cr, 1);
    shade(&picture, LINE_ALPHA, layout->axis.x - 1, 0, 1, layout->height);
    shade(&picture, LINE_ALPHA, 0, layout->tracks_y - 1, picture.right, 1);
    paint_ruler(&picture);
    paint_frames(&picture);
    paint_trims(&picture);

    clip(&picture, 0, layout->tracks_y);
    int y = layout->tracks_y - layout->scroll_y;
    for (guint i = 0; i < layout->scene->tracks->len && y < layout->height; i++) {
        const DrtSceneTrack *track = layout->scene->tracks->pdata[i];
        int height = drt_timeline_layout_track_height(layout, track);
        if (y + height > layout->tracks_y)
            paint_track(&picture, track, y, height);
        y += height;
    }
    cairo_restore(cr);
    paint_arrows(&picture);
    paint_marks(&picture);
}
