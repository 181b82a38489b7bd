#include "ui/live-options.h"

struct _DrtLiveOptions {
    DrtPane parent_instance;
    GtkSwitch *overlay;
    GtkSpinButton *budget;
};

G_DEFINE_FINAL_TYPE(DrtLiveOptions, drt_live_options, DRT_TYPE_PANE)

static uint32_t get_setting(DrtLiveOptions *self, DrtSettingId id)
{
    return drt_launch_get_setting(drt_document_get_recipe(drt_pane_get_document(self))->launch, id);
}

static void set_setting(DrtLiveOptions *self, DrtSettingId id, uint32_t value)
{
    if (value != get_setting(self, id))
        drt_document_set_setting(drt_pane_get_document(self), id, value);
}

static void on_overlay(DrtLiveOptions *self)
{
    set_setting(self, DRT_SETTING_OVERLAY, gtk_switch_get_active(self->overlay));
}

/* The row takes the clicks. A GtkSwitch loses one that slips on its handle, and changes only after
 * its animation, which closing the popover can cut short. */
static void toggle_overlay(DrtLiveOptions *self)
{
    gtk_switch_set_active(self->overlay, !gtk_switch_get_active(self->overlay));
}

static void on_budget(DrtLiveOptions *self)
{
    if (drt_pane_get_document(self))
        set_setting(self, DRT_SETTING_BUDGET, gtk_spin_button_get_value_as_int(self->budget));
}

/* Not at every change, which would undo typing. */
static void on_map(DrtLiveOptions *self)
{
    gtk_switch_set_active(self->overlay, (gboolean)get_setting(self, DRT_SETTING_OVERLAY));
    gtk_spin_button_set_value(self->budget, get_setting(self, DRT_SETTING_BUDGET));
    gtk_widget_set_sensitive(GTK_WIDGET(self->budget),
                             get_setting(self, DRT_SETTING_SAMPLING_MODE) == DRT_MODE_AUTO);
}

static void drt_live_options_class_init(DrtLiveOptionsClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/live-options.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtLiveOptions, overlay);
    gtk_widget_class_bind_template_child(widget_class, DrtLiveOptions, budget);
    gtk_widget_class_bind_template_callback(widget_class, on_overlay);
    gtk_widget_class_bind_template_callback(widget_class, toggle_overlay);
    gtk_widget_class_bind_template_callback(widget_class, on_budget);
    gtk_widget_class_bind_template_callback(widget_class, on_map);
}

static void drt_live_options_init(DrtLiveOptions *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_spin_button_set_range(self->budget, 0, drt_settings[DRT_SETTING_BUDGET].choice_count - 1);
}
