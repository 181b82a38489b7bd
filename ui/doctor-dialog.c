#include "config.h"

#include "ui/doctor-dialog.h"

#include "ui/chore.h"
#include "ui/install-button.h"
#include "ui/pane.h"
#include "ui/parts.h"

#include <glib/gi18n.h>

typedef struct {
    DrtMachine *machine;
    GPtrArray *checks;
} Examination;

struct _DrtDoctorDialog {
    AdwWindow parent_instance;
    AdwWindowTitle *title;
    GtkWidget *again_button;
    GtkStack *stack;
    GtkImage *icon;
    GtkLabel *verdict;
    AdwBin *groups;
    DrtMachine *machine;
    GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE(DrtDoctorDialog, drt_doctor_dialog, ADW_TYPE_WINDOW)

static const struct {
    const char *icon;
    const char *style_class;
    const char *label;
} healths[DRT_HEALTH_COUNT] = {
    [DRT_HEALTH_WORKS] = {"emblem-ok-symbolic", "success", N_("Works")},
    [DRT_HEALTH_LIMITED] = {"dialog-warning-symbolic", "warning", N_("Limited")},
    [DRT_HEALTH_BROKEN] = {"dialog-error-symbolic", "error", N_("Does not work")},
};

static void show_health(GtkImage *image, DrtHealth health)
{
    gtk_image_set_from_icon_name(image, healths[health].icon);
    gtk_widget_set_css_classes(GTK_WIDGET(image),
                               (const char *[]){healths[health].style_class, NULL});
    gtk_accessible_update_property(GTK_ACCESSIBLE(image), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _(healths[health].label), -1);
}

static void examine(DrtDoctorDialog *self);

static void on_installed(gpointer owner, const char *sentence, const GError *error)
{
    if (!error) {
        examine(owner);
        return;
    }
    GtkWidget *dialog = adw_message_dialog_new(owner, _("Nothing Was Installed"), error->message);
    adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
    gtk_window_present(GTK_WINDOW(dialog));
}

static GtkWidget *make_row(DrtDoctorDialog *self, const DrtCheck *check)
{
    g_autoptr(GString) text = g_string_new(check->detail);
    if (*check->remedy)
        g_string_append_printf(text, "\n%s", check->remedy);
    if (*check->command)
        g_string_append_printf(text, "\n$ %s", check->command);
    AdwActionRow *row = drt_row_new(check->title, text->str);
    if (*check->remedy)
        gtk_widget_add_css_class(GTK_WIDGET(row), "remedy");
    GtkWidget *icon = gtk_image_new();
    show_health(GTK_IMAGE(icon), check->health);
    adw_action_row_add_prefix(row, icon);
    if (*check->command)
        adw_action_row_add_suffix(row, drt_copy_button_new(check->command, _("Copy the Command")));
    if (!self->machine && g_str_equal(check->id, DRT_CHECK_NEEDS_FILE)) {
        adw_action_row_add_suffix(row, drt_copy_button_new(check->remedy, _("Copy the Remedy")));
        adw_action_row_add_suffix(row, drt_install_button_new(self, on_installed));
    }
    return GTK_WIDGET(row);
}

static GtkWidget *make_groups(DrtDoctorDialog *self, const GPtrArray *checks)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 18);
    AdwPreferencesGroup *group = NULL;
    for (guint i = 0; i < checks->len; i++) {
        const DrtCheck *check = checks->pdata[i];
        if (i == 0 || !g_str_equal(check->group, ((DrtCheck *)checks->pdata[i - 1])->group)) {
            g_autofree char *title = g_markup_escape_text(check->group, -1);
            group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);
            gtk_box_append(GTK_BOX(box), GTK_WIDGET(group));
        }
        adw_preferences_group_add(group, make_row(self, check));
    }
    return box;
}

static gboolean run_examination(gpointer data, GCancellable *cancellable, GError **error)
{
    Examination *job = data;
    job->checks = drt_machine_examine(job->machine, cancellable, error);
    return job->checks != NULL;
}

static void on_examined(gpointer owner, gpointer data, const GError *error)
{
    DrtDoctorDialog *self = owner;
    const GPtrArray *checks = ((Examination *)data)->checks;
    show_health(self->icon, error ? DRT_HEALTH_BROKEN : drt_checks_get_health(checks));
    gtk_label_set_text(self->verdict, error ? error->message : drt_checks_get_verdict(checks));
    adw_bin_set_child(self->groups, error ? NULL : make_groups(self, checks));
    gtk_stack_set_visible_child_name(self->stack, "checks");
    gtk_widget_set_sensitive(self->again_button, TRUE);
}

static void examination_free(gpointer data)
{
    drt_machine_unref(((Examination *)data)->machine);
    g_clear_pointer(&((Examination *)data)->checks, g_ptr_array_unref);
    g_free(data);
}

static const DrtChoreType examination = {run_examination, on_examined, examination_free};

static void examine(DrtDoctorDialog *self)
{
    Examination job = {drt_machine_ref(self->machine)};
    gtk_stack_set_visible_child_name(self->stack, "waiting");
    gtk_widget_set_sensitive(self->again_button, FALSE);
    drt_chore_start(&examination, self, g_memdup2(&job, sizeof job), self->cancellable);
}

void drt_doctor_dialog_present(GtkWidget *parent, DrtMachine *machine)
{
    DrtDoctorDialog *self = drt_dialog_present(DRT_TYPE_DOCTOR_DIALOG, parent);
    self->machine = drt_machine_ref(machine);
    adw_window_title_set_subtitle(self->title,
                                  machine ? drt_machine_get_host(machine) : _("This Computer"));
    examine(self);
}

static void drt_doctor_dialog_dispose(GObject *object)
{
    DrtDoctorDialog *self = DRT_DOCTOR_DIALOG(object);
    g_cancellable_cancel(self->cancellable);
    g_clear_object(&self->cancellable);
    g_clear_pointer(&self->machine, drt_machine_unref);
    G_OBJECT_CLASS(drt_doctor_dialog_parent_class)->dispose(object);
}

static void drt_doctor_dialog_class_init(DrtDoctorDialogClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_doctor_dialog_dispose;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/doctor-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtDoctorDialog, title);
    gtk_widget_class_bind_template_child(widget_class, DrtDoctorDialog, again_button);
    gtk_widget_class_bind_template_child(widget_class, DrtDoctorDialog, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtDoctorDialog, icon);
    gtk_widget_class_bind_template_child(widget_class, DrtDoctorDialog, verdict);
    gtk_widget_class_bind_template_child(widget_class, DrtDoctorDialog, groups);
    gtk_widget_class_bind_template_callback(widget_class, examine);
}

static void drt_doctor_dialog_init(DrtDoctorDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->cancellable = g_cancellable_new();
}
