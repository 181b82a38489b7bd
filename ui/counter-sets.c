#include "config.h"

#include "ui/counter-sets.h"

#include "engine/counters/choice.h"
#include "engine/session/formula-files.h"
#include "engine/session/language.h"
#include "ui/counter-checklist.h"
#include "ui/parts.h"

#include <glib/gi18n.h>

struct _DrtCounterSets {
    AdwBin parent_instance;
    GPtrArray *checks; /* each has its set's "ids" as data */
    gboolean updating;
};

G_DEFINE_FINAL_TYPE(DrtCounterSets, drt_counter_sets, ADW_TYPE_BIN)

static guint toggled_signal;

static GPtrArray *dup_ids(const char *request, const DrtCatalogue *catalogue, gboolean keep_others)
{
    GPtrArray *ids = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    DrtChoice choice;
    drt_require_memory(drt_choice_init(&choice, catalogue, request));
    for (uint32_t i = 0; i < choice.chosen_count; i++) {
        const DrtCounter *counter = drt_catalogue_get(catalogue, choice.chosen[i]);
        if (!drt_counter_is_always_on(counter))
            g_ptr_array_add(ids, g_strdup(counter->id));
    }
    for (uint32_t i = 0; keep_others && i < choice.unavailable_count; i++)
        g_ptr_array_add(ids, g_strdup(drt_catalogue_get(catalogue, choice.unavailable[i])->id));
    for (uint32_t i = 0; keep_others && i < choice.unknown_count; i++)
        g_ptr_array_add(ids, g_strdup(choice.unknown[i]));
    drt_choice_finish(&choice);
    return ids;
}

GPtrArray *drt_request_dup_ids(const char *request, const DrtCatalogue *catalogue)
{
    return dup_ids(request, catalogue, TRUE);
}

static void on_toggled(DrtCounterSets *self, GtkCheckButton *check)
{
    if (self->updating)
        return;
    const GPtrArray *ids = g_object_get_data(G_OBJECT(check), "ids");
    g_autofree char *request = g_strjoinv(",", (GStrv)ids->pdata);
    g_signal_emit(self, toggled_signal, 0, request, gtk_check_button_get_active(check));
}

static GtkWidget *create_row(DrtCounterSets *self, const DrtCatalogue *catalogue,
                             const DrtCounterSet *set)
{
    GPtrArray *ids = dup_ids(set->counters, catalogue, FALSE);
    GtkWidget *row = g_object_new(GTK_TYPE_BOX, "margin-start", 8, "margin-end", 4, NULL);
    GtkWidget *name = g_object_new(GTK_TYPE_LABEL, "label", drt_translate(set->name), "xalign", 0.0,
                                   "ellipsize", PANGO_ELLIPSIZE_END, "margin-start", 4, NULL);
    const char *about = *set->description ? drt_translate(set->description) : set->counters;
    GtkWidget *check = g_object_new(
        GTK_TYPE_CHECK_BUTTON, "child", name, "hexpand", TRUE, "height-request", 30, "sensitive",
        ids->len > 0, "tooltip-text",
        ids->len > 0 ? about : _("Its counters are always on, or not on this machine"), NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(check), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   drt_translate(set->name), -1);
    g_object_set_data_full(G_OBJECT(check), "ids", ids, (GDestroyNotify)g_ptr_array_unref);
    g_signal_connect_swapped(check, "toggled", G_CALLBACK(on_toggled), self);
    g_ptr_array_add(self->checks, check);
    gtk_box_append(GTK_BOX(row), check);
    if (!set->shipped) {
        GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic",
                                         "tooltip-text", _("Delete Set"), "has-frame", FALSE, NULL);
        gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", set->id);
        gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "picker.delete-set");
        gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                       _("Delete Set"), -1);
        gtk_box_append(GTK_BOX(row), button);
    }
    return row;
}

void drt_counter_sets_fill(DrtCounterSets *self, const DrtCatalogue *catalogue)
{
    uint32_t count;
    const DrtCounterSet *sets = drt_catalogue_get_sets(catalogue, &count);
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
    g_ptr_array_set_size(self->checks, 0);
    for (int shipped = 1; shipped >= 0; shipped--) {
        const char *heading = shipped ? _("Presets") : _("Saved Sets");
        for (uint32_t i = 0; i < count; i++) {
            if (sets[i].shipped != shipped)
                continue;
            if (heading)
                gtk_box_append(box, drt_paragraph_new(heading, "heading"));
            heading = NULL;
            gtk_box_append(box, create_row(self, catalogue, &sets[i]));
        }
    }
    adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(box));
}

void drt_counter_sets_update(DrtCounterSets *self, GPtrArray *chosen)
{
    self->updating = TRUE;
    for (guint i = 0; i < self->checks->len; i++) {
        const GPtrArray *ids = g_object_get_data(self->checks->pdata[i], "ids");
        gboolean has_all = ids->len > 0;
        for (guint j = 0; j < ids->len && has_all; j++)
            has_all = drt_ids_hold(chosen, ids->pdata[j]);
        gtk_check_button_set_active(self->checks->pdata[i], has_all);
    }
    self->updating = FALSE;
}

static void drt_counter_sets_finalize(GObject *object)
{
    g_ptr_array_unref(DRT_COUNTER_SETS(object)->checks);
    G_OBJECT_CLASS(drt_counter_sets_parent_class)->finalize(object);
}

static void drt_counter_sets_class_init(DrtCounterSetsClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_counter_sets_finalize;
    toggled_signal = g_signal_new("toggled", DRT_TYPE_COUNTER_SETS, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_BOOLEAN);
}

static void drt_counter_sets_init(DrtCounterSets *self)
{
    self->checks = g_ptr_array_new();
    gtk_widget_add_css_class(GTK_WIDGET(self), "counter-sets");
}
