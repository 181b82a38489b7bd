#include "config.h"

#include "ui/counter-checklist.h"

#include "engine/analysis/text-search.h"
#include "engine/session/language.h"
#include "ui/parts.h"
#include "ui/row-list.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

/* One of these is set. All are the survey's. */
typedef struct {
    const DrtCounter *counter;
    const char *heading;
    const char *note;
} Row;

typedef struct {
    DrtCounterChecklist *list;
    GtkListItem *item;
    GtkLabel *heading;
    GtkLabel *note;
    GtkCheckButton *check;
    GtkLabel *name;
    GtkLabel *facts;
    GtkLabel *description;
} Cell;

struct _DrtCounterChecklist {
    AdwBin parent_instance;
    DrtSurvey *survey;
    GPtrArray *chosen;
    GArray *rows;
    DrtRowList *model;
    GHashTable *bound; /* of Cell */
    gboolean updating;
};

G_DEFINE_FINAL_TYPE(DrtCounterChecklist, drt_counter_checklist, ADW_TYPE_BIN)

static guint toggled_signal;

static const Row *get_row(const Cell *cell)
{
    return &g_array_index(cell->list->rows, Row, gtk_list_item_get_position(cell->item));
}

static char *dup_facts(const DrtCounter *counter)
{
    if (counter->unavailable)
        return g_strdup(counter->id);
    const char *kind = drt_counter_is_always_on(counter)                   ? _("always on")
                       : counter->traits.sampling == DRT_SAMPLING_DISCRETE ? _("each draw")
                                                                           : _("over time");
    return g_strjoin(" · ", drt_unit_get_label(counter->traits.unit), kind, NULL);
}

static void fill_cell(const Cell *cell)
{
    const Row *row = get_row(cell);
    const DrtCounter *counter = row->counter;
    drt_label_show(cell->heading, row->heading);
    drt_label_show(cell->note, drt_translate_message(row->note));
    gtk_widget_set_visible(GTK_WIDGET(cell->check), counter != NULL);
    if (!counter)
        return;

    gboolean is_chosen = drt_ids_hold(cell->list->chosen, counter->id);
    gboolean is_fixed = drt_counter_is_always_on(counter);
    g_autofree char *facts = dup_facts(counter);
    g_autofree char *tooltip = g_strjoin(" = ", counter->id, counter->formula, NULL);
    drt_label_show(cell->name, drt_translate(counter->name));
    drt_label_show(cell->facts, facts);
    drt_label_show(cell->description, drt_translate_message(counter->unavailable)
                                          ?: drt_translate(counter->description));
    gtk_accessible_update_property(GTK_ACCESSIBLE(cell->check), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   drt_translate(counter->name), -1);
    cell->list->updating = TRUE;
    g_object_set(cell->check, "active", is_chosen || is_fixed, "sensitive",
                 !is_fixed && (is_chosen || !counter->unavailable), "tooltip-text", tooltip, NULL);
    cell->list->updating = FALSE;
}

static void on_toggled(Cell *cell)
{
    if (!cell->list->updating)
        g_signal_emit(cell->list, toggled_signal, 0, get_row(cell)->counter->id,
                      gtk_check_button_get_active(cell->check));
}

static GtkLabel *append_label(GtkWidget *box, const char *style_class)
{
    GtkWidget *label = drt_paragraph_new("", style_class);
    gtk_box_append(GTK_BOX(box), label);
    return GTK_LABEL(label);
}

static void on_setup(DrtCounterChecklist *self, GtkListItem *item)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    GtkWidget *texts = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                    "hexpand", TRUE, "margin-start", 8, NULL);
    GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    gtk_box_append(GTK_BOX(texts), line);

    Cell *cell = g_new(Cell, 1);
    *cell = (Cell){self, item};
    cell->heading = append_label(box, "heading");
    cell->note = append_label(box, "notice");
    cell->name = append_label(line, "name");
    cell->facts = append_label(line, "secondary");
    cell->description = append_label(texts, "secondary");
    cell->check = g_object_new(GTK_TYPE_CHECK_BUTTON, "child", texts, NULL);
    g_object_set(cell->name, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_END, "hexpand", TRUE,
                 NULL);
    g_object_set(cell->facts, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(cell->facts), "caption");
    gtk_widget_add_css_class(GTK_WIDGET(cell->description), "caption");
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(cell->check));
    g_signal_connect_swapped(cell->check, "toggled", G_CALLBACK(on_toggled), cell);
    g_object_set_data_full(G_OBJECT(item), "cell", cell, g_free);
    g_object_set(item, "child", box, "activatable", FALSE, NULL);
}

static void on_bind(DrtCounterChecklist *self, GObject *item)
{
    g_hash_table_add(self->bound, g_object_get_data(item, "cell"));
    fill_cell(g_object_get_data(item, "cell"));
}

static void on_unbind(DrtCounterChecklist *self, GObject *item)
{
    g_hash_table_remove(self->bound, g_object_get_data(item, "cell"));
}

void drt_counter_checklist_update(DrtCounterChecklist *self)
{
    GHashTableIter iter;
    gpointer cell;
    g_hash_table_iter_init(&iter, self->bound);
    while (g_hash_table_iter_next(&iter, &cell, NULL))
        fill_cell(cell);
}

static gboolean matches(const DrtCounter *counter, char **words)
{
    g_autofree char *text =
        g_strjoin(" ", counter->id, drt_translate(counter->name), drt_translate(counter->group),
                  drt_translate(counter->description), NULL);
    while (*words && drt_text_has(text, *words))
        words++;
    return *words == NULL;
}

static void add_notes(GArray *rows, const GPtrArray *notes, const char *but)
{
    for (guint i = 0; i < notes->len; i++) {
        if (notes->pdata[i] != but)
            g_array_append_vals(rows, &(Row){.note = notes->pdata[i]}, 1);
    }
}

static void add_group(GArray *rows, const char *heading, const GArray *members)
{
    if (members->len > 0)
        g_array_append_vals(rows, &(Row){.heading = *heading ? heading : _("Other")}, 1);
    g_array_append_vals(rows, members->data, members->len);
}

static GArray *ensure_group(GHashTable *groups, GPtrArray *names, const char *name)
{
    if (!g_hash_table_contains(groups, name)) {
        g_hash_table_insert(groups, (char *)name, g_array_new(FALSE, FALSE, sizeof(Row)));
        g_ptr_array_add(names, (char *)name);
    }
    return g_hash_table_lookup(groups, name);
}

guint drt_counter_checklist_fill(DrtCounterChecklist *self, DrtSurvey *survey, GPtrArray *chosen,
                                 const char *search, gboolean show_raw)
{
    drt_row_list_set_length(self->model, 0);
    g_array_set_size(self->rows, 0);
    G_GNUC_UNUSED g_autoptr(DrtSurvey) old_survey = self->survey;
    G_GNUC_UNUSED g_autoptr(GPtrArray) old_chosen = self->chosen;
    self->survey = drt_survey_ref(survey);
    self->chosen = g_ptr_array_ref(chosen);

    g_autofree char *folded = drt_text_dup_needle(search);
    g_auto(GStrv) words = g_strsplit(folded, " ", -1);
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) lacking = g_array_new(FALSE, FALSE, sizeof(Row));
    if (!*search) {
        add_notes(self->rows, survey->notes, survey->file_note);
        for (guint i = 0; i < survey->devices->len; i++)
            add_notes(lacking, ((DrtSurveyDevice *)survey->devices->pdata[i])->notes, NULL);
    }
    guint count = 0;
    for (uint32_t i = 0; i < drt_catalogue_get_count(survey->catalogue); i++) {
        const DrtCounter *counter = drt_catalogue_get(survey->catalogue, i);
        if (!(drt_counter_is_listed(counter, show_raw) || drt_ids_hold(chosen, counter->id)) ||
            !matches(counter, words))
            continue;
        GArray *group = counter->unavailable
                            ? lacking
                            : ensure_group(groups, names, drt_translate(counter->group));
        g_array_append_vals(group, &(Row){counter}, 1);
        count++;
    }
    for (guint i = 0; i < names->len; i++)
        add_group(self->rows, names->pdata[i], g_hash_table_lookup(groups, names->pdata[i]));
    add_group(self->rows, _("Unavailable"), lacking);
    drt_row_list_set_length(self->model, self->rows->len);
    return count;
}

static void drt_counter_checklist_finalize(GObject *object)
{
    DrtCounterChecklist *self = DRT_COUNTER_CHECKLIST(object);
    g_clear_pointer(&self->survey, drt_survey_unref);
    g_clear_pointer(&self->chosen, g_ptr_array_unref);
    g_array_unref(self->rows);
    g_hash_table_unref(self->bound);
    G_OBJECT_CLASS(drt_counter_checklist_parent_class)->finalize(object);
}

static void drt_counter_checklist_class_init(DrtCounterChecklistClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_counter_checklist_finalize;
    toggled_signal = g_signal_new("toggled", DRT_TYPE_COUNTER_CHECKLIST, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_BOOLEAN);
}

static void drt_counter_checklist_init(DrtCounterChecklist *self)
{
    self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    self->bound = g_hash_table_new(NULL, NULL);
    self->model = drt_row_list_new();
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_setup), self);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(on_bind), self);
    g_signal_connect_swapped(factory, "unbind", G_CALLBACK(on_unbind), self);
    GtkWidget *list = gtk_list_view_new(
        GTK_SELECTION_MODEL(gtk_no_selection_new(G_LIST_MODEL(self->model))), factory);
    gtk_widget_add_css_class(list, "checklist");
    gtk_accessible_update_property(GTK_ACCESSIBLE(list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Counters"), -1);
    adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                                  GTK_POLICY_NEVER, "child", list, NULL));
}
