#include "config.h"

#include "ui/shown-counters-pane.h"

#include "engine/session/language.h"
#include "ui/parts.h"

#include <glib/gi18n.h>

struct _DrtShownCountersPane {
    DrtPane parent_instance;
    gboolean for_columns;
    DrtCounters *counters; /* those listed, or NULL */
    GPtrArray *switches;   /* the check boxes and pins */
};

G_DEFINE_FINAL_TYPE(DrtShownCountersPane, drt_shown_counters_pane, DRT_TYPE_PANE)

enum {
    PROP_FOR_COLUMNS = 1
};

/* A switch is named by its counter's id. */
static DrtShown get_place(DrtShownCountersPane *self, GtkWidget *button)
{
    if (GTK_IS_TOGGLE_BUTTON(button))
        return DRT_SHOWN_PINNED;
    return self->for_columns ? DRT_SHOWN_AS_COLUMN : DRT_SHOWN_AS_GRAPH;
}

static void on_toggled(DrtShownCountersPane *self, GtkWidget *button)
{
    gboolean active;
    g_object_get(button, "active", &active, NULL);
    drt_document_show_counter(drt_pane_get_document(self), gtk_widget_get_name(button),
                              get_place(self, button), active);
}

static void add_switch(DrtShownCountersPane *self, GtkWidget *row, GtkWidget *button,
                       const char *id, const char *label)
{
    gtk_widget_set_name(button, id);
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                   -1);
    g_signal_connect_object(button, "toggled", G_CALLBACK(on_toggled), self, G_CONNECT_SWAPPED);
    g_ptr_array_add(self->switches, button);
    gtk_box_append(GTK_BOX(row), button);
}

static GtkWidget *create_row(DrtShownCountersPane *self, const DrtCounter *counter)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    GtkWidget *name = g_object_new(GTK_TYPE_LABEL, "label", drt_translate(counter->name), "xalign",
                                   0.0, "ellipsize", PANGO_ELLIPSIZE_END, "margin-start", 4, NULL);
    g_autofree char *tooltip = g_strdup_printf("%s (%s)%s%s", drt_translate(counter->name),
                                               counter->id, *counter->description ? "\n" : "",
                                               drt_translate_message(counter->description));
    add_switch(self, row,
               g_object_new(GTK_TYPE_CHECK_BUTTON, "child", name, "hexpand", TRUE, "tooltip-text",
                            tooltip, NULL),
               counter->id, drt_translate(counter->name));
    if (!self->for_columns) {
        g_autofree char *label =
            g_strdup_printf(_("Pin %s to the Timeline"), drt_translate(counter->name));
        GtkWidget *pin = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "icon-name", "view-pin-symbolic",
                                      "tooltip-text", _("Pin to the Timeline"), NULL);
        gtk_widget_add_css_class(pin, "flat");
        gtk_widget_add_css_class(pin, "pin");
        add_switch(self, row, pin, counter->id, label);
    }
    return row;
}

static void fill(DrtShownCountersPane *self, const DrtCounterBoard *board)
{
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
    gtk_widget_add_css_class(GTK_WIDGET(box), "shown-counters");
    g_ptr_array_set_size(self->switches, 0);
    for (guint i = 0; i < board->count; i++) {
        const DrtCounter *counter = board->entries[i].counter;
        if (i == 0 || !g_str_equal(counter->group, board->entries[i - 1].counter->group))
            gtk_box_append(
                box, drt_paragraph_new(*counter->group ? drt_translate(counter->group) : _("Other"),
                                       "heading"));
        gtk_box_append(box, create_row(self, counter));
    }
    if (board->count == 0)
        gtk_box_append(box,
                       drt_paragraph_new(
                           _("No counter has values. Choose counters before or while recording."),
                           "secondary"));
    for (uint32_t i = 0; i < board->counters->gap_count && !self->for_columns; i++) {
        const DrtCounterGap *gap = &board->counters->gaps[i];
        g_autofree char *text =
            g_strdup_printf(_("No counters from %s. %s"), drt_translate(gap->source),
                            drt_translate_message(gap->reason));
        if (gap->start_ns == DRT_UNMEASURED)
            gtk_box_append(box, drt_paragraph_new(text, "notice"));
    }
    adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(box));
}

static void update(DrtPane *pane)
{
    DrtShownCountersPane *self = DRT_SHOWN_COUNTERS_PANE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtCounterBoard *board = document ? drt_document_get_board(document) : NULL;
    if (!board)
        return;
    if (board->counters != self->counters) {
        g_clear_pointer(&self->counters, drt_counters_unref);
        self->counters = drt_counters_ref(board->counters);
        fill(self, board);
    }
    for (guint i = 0; i < self->switches->len; i++) {
        GtkWidget *button = self->switches->pdata[i];
        DrtShown shown = board->entries[self->for_columns ? i : i / 2].shown;
        g_signal_handlers_block_by_func(button, on_toggled, self);
        g_object_set(button, "active", (shown & get_place(self, button)) != 0, NULL);
        g_signal_handlers_unblock_by_func(button, on_toggled, self);
    }
}

static void drt_shown_counters_pane_set_property(GObject *object, guint id, const GValue *value,
                                                 GParamSpec *spec)
{
    DRT_SHOWN_COUNTERS_PANE(object)->for_columns = g_value_get_boolean(value);
}

static void drt_shown_counters_pane_finalize(GObject *object)
{
    DrtShownCountersPane *self = DRT_SHOWN_COUNTERS_PANE(object);
    g_clear_pointer(&self->counters, drt_counters_unref);
    g_ptr_array_unref(self->switches);
    G_OBJECT_CLASS(drt_shown_counters_pane_parent_class)->finalize(object);
}

static void drt_shown_counters_pane_class_init(DrtShownCountersPaneClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = drt_shown_counters_pane_set_property;
    object_class->finalize = drt_shown_counters_pane_finalize;
    DRT_PANE_CLASS(klass)->counters_changed = update;
    g_object_class_install_property(
        object_class, PROP_FOR_COLUMNS,
        g_param_spec_boolean("for-columns", NULL, NULL, FALSE,
                             G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS));
}

static void drt_shown_counters_pane_init(DrtShownCountersPane *self)
{
    self->switches = g_ptr_array_new();
}
