#include "widgets/canvas.h"

typedef struct {
    DrtPainter *painter;
    guint font_serial;
    GdkTexture *picture;
} DrtCanvasPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(DrtCanvas, drt_canvas, GTK_TYPE_WIDGET)

static gboolean colors_equal(DrtColor a, DrtColor b)
{
    return a.red == b.red && a.green == b.green && a.blue == b.blue;
}

DrtPalette drt_widget_get_palette(GtkWidget *widget)
{
    GtkStyleContext *style = gtk_widget_get_style_context(widget);
    GdkRGBA color;
    gtk_style_context_get_color(style, &color);
    DrtPalette palette = drt_palette_new(color.green > 0.5);
    if (gtk_style_context_lookup_color(style, "accent_color", &color))
        palette.accent = (DrtColor){color.red, color.green, color.blue};
    return palette;
}

void drt_snapshot_fill(GtkSnapshot *snapshot, DrtColor color, double alpha, double x, double y,
                       double width, double height)
{
    gtk_snapshot_append_color(snapshot, &(GdkRGBA){color.red, color.green, color.blue, alpha},
                              &GRAPHENE_RECT_INIT(x, y, width, height));
}

DrtPainter *drt_canvas_get_painter(DrtCanvas *self)
{
    DrtCanvasPrivate *priv = drt_canvas_get_instance_private(self);
    PangoContext *context = gtk_widget_get_pango_context(GTK_WIDGET(self));
    DrtPalette palette = drt_widget_get_palette(GTK_WIDGET(self));

    if (!priv->painter || priv->font_serial != pango_context_get_serial(context) ||
        !colors_equal(priv->painter->palette.foreground, palette.foreground) ||
        !colors_equal(priv->painter->palette.accent, palette.accent)) {
        g_clear_pointer(&priv->painter, drt_painter_free);
        g_clear_object(&priv->picture);
        priv->painter = drt_painter_new(context, palette);
        priv->font_serial = pango_context_get_serial(context);
    }
    return priv->painter;
}

void drt_canvas_invalidate(DrtCanvas *self)
{
    DrtCanvasPrivate *priv = drt_canvas_get_instance_private(self);
    g_clear_object(&priv->picture);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static GdkTexture *paint_picture(DrtCanvas *self, DrtPainter *painter, int width, int height,
                                 int scale)
{
    int stride = cairo_format_stride_for_width(CAIRO_FORMAT_ARGB32, width);
    guchar *pixels = g_malloc0_n(height, stride);
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width, height, stride);
    cairo_surface_set_device_scale(surface, scale, scale);
    cairo_t *cr = cairo_create(surface);
    DRT_CANVAS_GET_CLASS(self)->paint(self, painter, cr);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);

    g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, (gsize)height * stride);
    return gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, bytes, stride);
}

static void drt_canvas_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DrtCanvas *self = DRT_CANVAS(widget);
    DrtCanvasPrivate *priv = drt_canvas_get_instance_private(self);
    DrtPainter *painter = drt_canvas_get_painter(self);
    int width = gtk_widget_get_width(widget);
    int height = gtk_widget_get_height(widget);
    int scale = gtk_widget_get_scale_factor(widget);
    if (width <= 0 || height <= 0)
        return;

    if (!priv->picture || gdk_texture_get_width(priv->picture) != width * scale ||
        gdk_texture_get_height(priv->picture) != height * scale) {
        g_clear_object(&priv->picture);
        priv->picture = paint_picture(self, painter, width * scale, height * scale, scale);
    }
    gtk_snapshot_append_texture(snapshot, priv->picture, &GRAPHENE_RECT_INIT(0, 0, width, height));
}

static void drt_canvas_finalize(GObject *object)
{
    DrtCanvasPrivate *priv = drt_canvas_get_instance_private(DRT_CANVAS(object));
    g_clear_pointer(&priv->painter, drt_painter_free);
    g_clear_object(&priv->picture);
    G_OBJECT_CLASS(drt_canvas_parent_class)->finalize(object);
}

static void drt_canvas_class_init(DrtCanvasClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_canvas_finalize;
    GTK_WIDGET_CLASS(klass)->snapshot = drt_canvas_snapshot;
}

static void drt_canvas_init(DrtCanvas *self)
{
    gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
    gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
}
