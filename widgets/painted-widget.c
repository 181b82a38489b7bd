#include "widgets/painted-widget.h"

typedef struct {
    DrtPainter *painter;
    guint font_serial;
    GskRenderNode *picture;
    int picture_scale;
} DrtPaintedWidgetPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(DrtPaintedWidget, drt_painted_widget, GTK_TYPE_WIDGET)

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
    palette.is_high_contrast =
        gtk_style_context_lookup_color(style, "drawtime_high_contrast", &color);
    return palette;
}

void drt_snapshot_fill(GtkSnapshot *snapshot, DrtColor color, double alpha, double x, double y,
                       double width, double height)
{
    gtk_snapshot_append_color(snapshot, &(GdkRGBA){color.red, color.green, color.blue, alpha},
                              &GRAPHENE_RECT_INIT(x, y, width, height));
}

DrtPainter *drt_painted_widget_get_painter(DrtPaintedWidget *self)
{
    DrtPaintedWidgetPrivate *priv = drt_painted_widget_get_instance_private(self);
    PangoContext *context = gtk_widget_get_pango_context(GTK_WIDGET(self));
    DrtPalette palette = drt_widget_get_palette(GTK_WIDGET(self));

    if (!priv->painter || priv->font_serial != pango_context_get_serial(context) ||
        !colors_equal(priv->painter->palette.foreground, palette.foreground) ||
        !colors_equal(priv->painter->palette.accent, palette.accent) ||
        priv->painter->palette.is_high_contrast != palette.is_high_contrast) {
        g_clear_pointer(&priv->painter, drt_painter_free);
        g_clear_pointer(&priv->picture, gsk_render_node_unref);
        priv->painter = drt_painter_new(context, palette);
        priv->font_serial = pango_context_get_serial(context);
    }
    return priv->painter;
}

void drt_painted_widget_describe(gpointer self, const char *text)
{
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                   -1);
}

void drt_painted_widget_invalidate(DrtPaintedWidget *self)
{
    DrtPaintedWidgetPrivate *priv = drt_painted_widget_get_instance_private(self);
    g_clear_pointer(&priv->picture, gsk_render_node_unref);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* Not a texture: drawing on the CPU, GTK would convert all its pixels at every redraw. */
static GskRenderNode *paint_picture(DrtPaintedWidget *self, DrtPainter *painter, int width,
                                    int height, int scale)
{
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width * scale, height * scale);
    cairo_surface_set_device_scale(image, scale, scale);
    cairo_t *cr = cairo_create(image);
    DRT_PAINTED_WIDGET_GET_CLASS(self)->paint(self, painter, cr);
    cairo_destroy(cr);

    GskRenderNode *node = gsk_cairo_node_new(&GRAPHENE_RECT_INIT(0, 0, width, height));
    cr = gsk_cairo_node_get_draw_context(node);
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_paint(cr);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    return node;
}

static void drt_painted_widget_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DrtPaintedWidget *self = DRT_PAINTED_WIDGET(widget);
    DrtPaintedWidgetPrivate *priv = drt_painted_widget_get_instance_private(self);
    DrtPainter *painter = drt_painted_widget_get_painter(self);
    int width = gtk_widget_get_width(widget);
    int height = gtk_widget_get_height(widget);
    int scale = gtk_widget_get_scale_factor(widget);
    if (width <= 0 || height <= 0)
        return;

    graphene_rect_t bounds = {0};
    if (priv->picture)
        gsk_render_node_get_bounds(priv->picture, &bounds);
    if (!graphene_rect_equal(&bounds, &GRAPHENE_RECT_INIT(0, 0, width, height)) ||
        scale != priv->picture_scale) {
        g_clear_pointer(&priv->picture, gsk_render_node_unref);
        priv->picture = paint_picture(self, painter, width, height, scale);
        priv->picture_scale = scale;
    }
    gtk_snapshot_append_node(snapshot, priv->picture);
}

static void drt_painted_widget_finalize(GObject *object)
{
    DrtPaintedWidgetPrivate *priv =
        drt_painted_widget_get_instance_private(DRT_PAINTED_WIDGET(object));
    g_clear_pointer(&priv->painter, drt_painter_free);
    g_clear_pointer(&priv->picture, gsk_render_node_unref);
    G_OBJECT_CLASS(drt_painted_widget_parent_class)->finalize(object);
}

static void drt_painted_widget_class_init(DrtPaintedWidgetClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_painted_widget_finalize;
    GTK_WIDGET_CLASS(klass)->snapshot = drt_painted_widget_snapshot;
}

static void drt_painted_widget_init(DrtPaintedWidget *self)
{
    gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
    gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
    gtk_widget_add_css_class(GTK_WIDGET(self), "painted");
}
