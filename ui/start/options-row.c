#include "config.h"

#include "ui/start/options-row.h"

#include "ui/parts.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

#define NS_PER_S INT64_C(1000000000)

struct _DrtOptionsRow {
    AdwExpanderRow parent_instance;
    GtkSwitch *overlay;
    GtkSwitch *flight;
    GtkWidget *keep_row;
    GtkSpinButton *keep;
    GtkSwitch *on_request;
    GtkWidget *delay_row;
    GtkSpinButton *delay;
    GtkSpinButton *budget;
    AdwComboRow *shaders;
    GtkSwitch *indirect;
    GtkSwitch *traces;
};

G_DEFINE_FINAL_TYPE(DrtOptionsRow, drt_options_row, ADW_TYPE_EXPANDER_ROW)

/* With what has been typed, but not yet confirmed. */
static int get_number(GtkSpinButton *button)
{
    gtk_spin_button_update(button);
    return gtk_spin_button_get_value_as_int(button);
}

static void apply_setting(DrtLaunch *launch, DrtSettingId id, int value)
{
    launch->settings[id] = value == (int)drt_settings[id].default_value ? DRT_SETTING_UNSET : value;
}

void drt_options_row_apply_settings(DrtOptionsRow *self, DrtLaunch *launch)
{
    apply_setting(launch, DRT_SETTING_OVERLAY, gtk_switch_get_active(self->overlay));
    apply_setting(launch, DRT_SETTING_BUDGET, get_number(self->budget));
    apply_setting(launch, DRT_SETTING_SHADERS, (int)adw_combo_row_get_selected(self->shaders));
    apply_setting(launch, DRT_SETTING_INDIRECT_ARGUMENTS, gtk_switch_get_active(self->indirect));
    launch->thread_traces = gtk_switch_get_active(self->traces);
}

void drt_options_row_apply_times(DrtOptionsRow *self, DrtRecipe *recipe)
{
    recipe->keep_ns = gtk_switch_get_active(self->flight) ? get_number(self->keep) * NS_PER_S : 0;
    recipe->delay_ns = gtk_switch_get_active(self->on_request) ? DRT_DELAY_UNTIL_START
                                                               : get_number(self->delay) * NS_PER_S;
}

void drt_options_row_fill(DrtOptionsRow *self, const DrtLaunch *launch)
{
    gtk_switch_set_active(self->overlay, drt_launch_get_setting(launch, DRT_SETTING_OVERLAY) != 0);
    gtk_spin_button_set_value(self->budget, drt_launch_get_setting(launch, DRT_SETTING_BUDGET));
    adw_combo_row_set_selected(self->shaders, drt_launch_get_setting(launch, DRT_SETTING_SHADERS));
    gtk_switch_set_active(self->indirect,
                          drt_launch_get_setting(launch, DRT_SETTING_INDIRECT_ARGUMENTS) != 0);
    gtk_switch_set_active(self->traces, launch->thread_traces);
}

G_GNUC_PRINTF(3, 4) static void add_part(GString *text, gboolean applies, const char *format, ...)
{
    if (!applies)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_string_append(text, text->len ? " · " : "");
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}

static void update(DrtOptionsRow *self)
{
    gboolean is_flight = gtk_switch_get_active(self->flight);
    gboolean on_request = gtk_switch_get_active(self->on_request);
    int delay_s = gtk_spin_button_get_value_as_int(self->delay);
    int budget = gtk_spin_button_get_value_as_int(self->budget);
    const DrtSetting *shaders = &drt_settings[DRT_SETTING_SHADERS];
    guint choice = MIN(adw_combo_row_get_selected(self->shaders), shaders->choice_count - 1);
    drt_row_set_words(self->shaders, _("Shaders"), _(shaders->choices[choice].description));
    gtk_widget_set_sensitive(self->keep_row, is_flight);
    gtk_widget_set_sensitive(self->delay_row, !on_request);

    g_autoptr(GString) text = g_string_new(NULL);
    add_part(text, gtk_switch_get_active(self->overlay), "%s", _("Overlay"));
    add_part(text, is_flight, _("Keep the last %d s"),
             gtk_spin_button_get_value_as_int(self->keep));
    add_part(text, on_request, "%s", _("Start on request"));
    add_part(text, !on_request && delay_s > 0, _("Start after %d s"), delay_s);
    add_part(text, budget != (int)drt_settings[DRT_SETTING_BUDGET].default_value,
             _("Budget of %d %%"), budget);
    add_part(text, choice != shaders->default_value, _("Shaders: %s"),
             _(shaders->choices[choice].label));
    add_part(text, gtk_switch_get_active(self->indirect), "%s", _("Indirect arguments"));
    add_part(text, gtk_switch_get_active(self->traces), "%s", _("Thread traces"));
    add_part(text, text->len == 0, "%s", _("Overlay, flight recorder, delay and more"));
    g_autofree char *markup = g_markup_escape_text(text->str, -1);
    adw_expander_row_set_subtitle(ADW_EXPANDER_ROW(self), markup);
}

static void drt_options_row_class_init(DrtOptionsRowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/options-row.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, overlay);
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, flight);
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, keep_row);
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, keep);
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, on_request);
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, delay_row);
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, delay);
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, budget);
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, shaders);
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, indirect);
    gtk_widget_class_bind_template_child(widget_class, DrtOptionsRow, traces);
    gtk_widget_class_bind_template_callback(widget_class, update);
}

static void drt_options_row_init(DrtOptionsRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GListModel) choices = drt_choice_list_new(DRT_SETTING_SHADERS);
    g_autoptr(DrtLaunch) defaults = drt_launch_new("", NULL);
    adw_combo_row_set_model(self->shaders, choices);
    drt_options_row_fill(self, defaults);
    update(self);
}
