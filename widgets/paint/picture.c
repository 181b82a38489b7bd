#include "widgets/paint/picture.h"

#include "widgets/paint/timeline-paint.h"

#include <cairo-svg.h>
#include <glib/gi18n.h>

#define PNG_SCALE 2
#define MAX_PNG_HEIGHT (G_MAXINT16 / PNG_SCALE) /* Cairo's */

typedef struct {
    GOutputStream *out;
    GCancellable *cancellable;
    GError *error;
} Sink;

static cairo_status_t write_bytes(void *data, const unsigned char *bytes, unsigned size_bytes)
{
    Sink *sink = data;
    return !sink->error && g_output_stream_write_all(sink->out, bytes, size_bytes, NULL,
                                                     sink->cancellable, &sink->error)
               ? CAIRO_STATUS_SUCCESS
               : CAIRO_STATUS_WRITE_ERROR;
}

static cairo_surface_t *make_surface(gboolean is_svg, int height, Sink *sink)
{
    if (is_svg) {
        cairo_surface_t *svg =
            cairo_svg_surface_create_for_stream(write_bytes, sink, DRT_PICTURE_WIDTH, height);
        cairo_svg_surface_set_document_unit(svg, CAIRO_SVG_UNIT_PX);
        return svg;
    }
    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, DRT_PICTURE_WIDTH * PNG_SCALE, height * PNG_SCALE);
    cairo_surface_set_device_scale(image, PNG_SCALE, PNG_SCALE);
    return image;
}

gboolean drt_picture_write(const DrtPicture *self, GOutputStream *out, GCancellable *cancellable,
                           GError **error)
{
    g_autoptr(PangoFontMap) fonts = pango_cairo_font_map_new();
    PangoContext *context = pango_font_map_create_context(fonts);
    PangoFontDescription *font = pango_font_description_from_string(self->font);
    pango_context_set_font_description(context, font);
    pango_font_description_free(font);
    g_autoptr(DrtPainter) painter = drt_painter_new(context, self->palette);
    g_object_unref(context);
    DrtTimelineLayout layout = drt_timeline_layout(self->scene, self->range, DRT_PICTURE_WIDTH,
                                                   G_MAXINT, painter->line_height, 0);
    layout.height = layout.tracks_y + drt_timeline_layout_content_height(&layout);
    layout.figures = self->figures;
    if (!self->is_svg && layout.height > MAX_PNG_HEIGHT) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                            _("The picture has too many tracks for a PNG. Export it as SVG."));
        return FALSE;
    }

    /* Cairo writes an SVG a few bytes at a time. */
    g_autoptr(GOutputStream) buffered = g_object_new(G_TYPE_BUFFERED_OUTPUT_STREAM, "base-stream",
                                                     out, "close-base-stream", FALSE, NULL);
    Sink sink = {buffered, cancellable};
    cairo_surface_t *surface = make_surface(self->is_svg, layout.height, &sink);
    cairo_t *cr = cairo_create(surface);
    drt_color_use(cr, self->palette.background, 1);
    cairo_paint(cr);
    drt_paint_timeline(painter, cr, &layout, (DrtTimeRange){0});
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (!self->is_svg && !status)
        status = cairo_surface_write_to_png_stream(surface, write_bytes, &sink);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
    if (sink.error)
        g_propagate_error(error, sink.error);
    else if (status)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    _("Cannot draw the picture: %s. Choose a single graph."),
                    cairo_status_to_string(status));
    return !sink.error && !status && g_output_stream_flush(buffered, cancellable, error);
}
