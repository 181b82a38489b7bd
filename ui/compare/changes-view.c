#include "config.h"

#include "ui/compare/changes-view.h"

#include "engine/analysis/compare/outline.h"
#include "engine/analysis/compare/words.h"
#include "ui/compare/visit.h"
#include "ui/counter-graphs.h"
#include "ui/pane-sizes.h"
#include "ui/parts.h"
#include "ui/tab-order.h"
#include "ui/table-view.h"
#include "widgets/duo-chart.h"

#include <math.h>

/* In a lower window the charts would leave the table only a few rows. */
#define MIN_HEIGHT_FOR_CHARTS_PX 700

struct _DrtChangesView {
    AdwBin parent_instance;
    GtkSearchEntry *search;
    GtkCheckButton *only_news;
    GtkToggleButton *charts_button;
    DrtTableView *table;
    GtkLabel *spread_title;
    DrtDuoChart *spread;
    GtkLabel *course_title;
    DrtDuoChart *course;

    DrtComparison *comparison; /* these two are NULL at first */
    GArray *nodes;
    GPtrArray *rows;     /* the nodes that are not folded away */
    GHashTable *toggled; /* the keys of those that the user folded or unfolded */
};

G_DEFINE_FINAL_TYPE(DrtChangesView, drt_changes_view, ADW_TYPE_BIN)

enum {
    COLUMN_NAME,
    COLUMN_BASELINE,
    COLUMN_CANDIDATE,
    COLUMN_DIFFERENCE,
    COLUMN_SHARE,
    COLUMN_INTERVAL,
    COLUMN_FINDING,
    COLUMNS
};

#define FIGURE (DRT_CELLS_NUMBER | DRT_CELLS_FIXED)
static const DrtTableColumn columns[COLUMNS] = {
    [COLUMN_NAME] = {N_("Name"), 160, DRT_CELLS_EXPAND | DRT_CELLS_FIXED},
    [COLUMN_BASELINE] = {N_("Baseline"), 84, FIGURE},
    [COLUMN_CANDIDATE] = {N_("Candidate"), 84, FIGURE},
    [COLUMN_DIFFERENCE] = {N_("Change"), 88, FIGURE},
    [COLUMN_SHARE] = {"%", 76, FIGURE},
    [COLUMN_INTERVAL] = {N_("Interval"), 156, FIGURE | DRT_CELLS_DIM},
    [COLUMN_FINDING] = {N_("Finding"), 118, DRT_CELLS_FIXED},
};

static gpointer get_node_key(const DrtOutlineNode *node)
{
    return node->change ? (gpointer)node->change : GUINT_TO_POINTER(node->kind + 1);
}

/* A pass shows its pipelines by itself only if they have something to tell. */
static gboolean is_unfolded(DrtChangesView *self, const DrtOutlineNode *node)
{
    gboolean is_open =
        !node->change || node->holds_news || *gtk_editable_get_text(GTK_EDITABLE(self->search));
    return is_open != g_hash_table_contains(self->toggled, get_node_key(node));
}

static void fill_cell(gpointer data, guint row, guint column, DrtTableCell *cell)
{
    DrtChangesView *self = data;
    const DrtOutlineNode *node = self->rows->pdata[row];
    const DrtChange *change = node->change;
    if (column == COLUMN_NAME) {
        for (uint32_t i = 0; i < node->depth + !node->descendants; i++)
            g_string_append(cell->text, "\u2003");
        if (node->descendants)
            g_string_append(cell->text, is_unfolded(self, node) ? "▾\u2002" : "▸\u2002");
        g_string_append(cell->text, drt_outline_node_get_title(node));
    }
    if (!change || column == COLUMN_NAME)
        return;
    const DrtText texts[COLUMNS] = {
        [COLUMN_BASELINE] = drt_change_format_value(change, change->values[DRT_BASELINE]),
        [COLUMN_CANDIDATE] = drt_change_format_value(change, change->values[DRT_CANDIDATE]),
        [COLUMN_DIFFERENCE] = drt_change_format_difference(change),
        [COLUMN_SHARE] = drt_change_format_share(change),
        [COLUMN_INTERVAL] = drt_change_format_interval(change),
    };
    g_string_assign(cell->text,
                    column == COLUMN_FINDING ? drt_change_get_finding(change) : texts[column].text);
    cell->warns = change->is_significant && change->difference > 0 &&
                  change->kind != DRT_CHANGE_COUNTER && column >= COLUMN_DIFFERENCE &&
                  column != COLUMN_INTERVAL;
}

static uint64_t get_key(gpointer data, guint row)
{
    return GPOINTER_TO_SIZE(get_node_key(DRT_CHANGES_VIEW(data)->rows->pdata[row]));
}

static const DrtTableSource source = {columns, COLUMNS, fill_cell, get_key};

static void list_rows(DrtChangesView *self)
{
    g_ptr_array_set_size(self->rows, 0);
    for (guint i = 0; i < self->nodes->len; i++) {
        DrtOutlineNode *node = &g_array_index(self->nodes, DrtOutlineNode, i);
        g_ptr_array_add(self->rows, node);
        i += is_unfolded(self, node) ? 0 : node->descendants;
    }
    drt_table_view_set_rows(self->table, self->rows->len);
}

static void on_filter_changed(DrtChangesView *self)
{
    if (!self->comparison)
        return;
    g_clear_pointer(&self->nodes, g_array_unref);
    self->nodes = drt_outline_new(self->comparison, gtk_check_button_get_active(self->only_news),
                                  gtk_editable_get_text(GTK_EDITABLE(self->search)));
    list_rows(self);
}

static const DrtChange *get_selected(DrtChangesView *self)
{
    guint row = drt_table_view_get_selected(self->table);
    return row < self->rows->len ? ((DrtOutlineNode *)self->rows->pdata[row])->change : NULL;
}

static void show_spread(DrtChangesView *self, const DrtChange *change, DrtDuo duo)
{
    gboolean is_gpu = change && change == self->comparison->figures[DRT_FIGURE_GPU_TIME];
    const DrtOverlaidTimes *times =
        &self->comparison->histograms[is_gpu ? DRT_FIGURE_GPU_TIME : DRT_FIGURE_FRAME_TIME];
    const DrtText ends[] = {drt_format_counter(times->low_ns, DRT_UNIT_NANOSECONDS),
                            drt_format_counter(times->high_ns, DRT_UNIT_NANOSECONDS)};
    duo.count = DRT_OVERLAID_BINS;
    duo.is_filled = TRUE;
    duo.empty = _("These runs have no frame times.");
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        duo.values[side] = isnan(times->low_ns) ? NULL : times->shares[side];
        duo.ends[side] = ends[side].text;
    }
    drt_label_update(self->spread_title,
                     is_gpu ? _("Distribution of GPU times") : _("Distribution of frame times"));
    drt_duo_chart_set(self->spread, &duo);
}

static void on_selected(DrtChangesView *self)
{
    if (!self->comparison)
        return;
    const DrtChange *change = get_selected(self);
    DrtDuo duo = {
        .names = {drt_side_get_label(DRT_BASELINE), drt_side_get_label(DRT_CANDIDATE)},
        .ends = {_("Start"), _("End")},
        .format = drt_graph_format_counter,
        .empty = change ? _("A percentile has one value for a whole run.")
                        : _("Select a row to see it over time."),
    };
    show_spread(self, change, duo);
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        duo.values[side] = change ? change->courses[side] : NULL;
        gtk_widget_action_set_enabled(GTK_WIDGET(self),
                                      side ? "changes.candidate" : "changes.baseline",
                                      change && !isnan(change->values[side]));
    }
    duo.count = change ? change->course_points : 0;
    duo.unit = change ? (int)change->unit : 0;
    drt_label_update(self->course_title, change ? drt_change_get_title(change) : "");
    drt_duo_chart_set(self->course, &duo);
}

static void on_visit(GtkWidget *widget, const char *action, GVariant *parameter)
{
    DrtChangesView *self = DRT_CHANGES_VIEW(widget);
    if (get_selected(self))
        drt_visit_change(self, self->comparison, get_selected(self),
                         g_str_equal(action, "changes.candidate"));
}

static void on_activated(DrtChangesView *self, guint row)
{
    const DrtOutlineNode *node = self->rows->pdata[row];
    if (!node->descendants) {
        drt_visit_change(self, self->comparison, node->change,
                         !isnan(node->change->values[DRT_CANDIDATE]));
        return;
    }
    if (!g_hash_table_remove(self->toggled, get_node_key(node)))
        g_hash_table_add(self->toggled, get_node_key(node));
    list_rows(self);
}

void drt_changes_view_show(DrtChangesView *self, DrtComparison *comparison)
{
    if (!self->comparison) {
        GtkWidget *window = GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(self)));
        gtk_toggle_button_set_active(self->charts_button,
                                     gtk_widget_get_height(window) >= MIN_HEIGHT_FOR_CHARTS_PX);
    }
    g_clear_pointer(&self->comparison, drt_comparison_free);
    self->comparison = comparison;
    g_hash_table_remove_all(self->toggled);
    on_filter_changed(self);
    const DrtChange *first = comparison->significant_count
                                 ? comparison->changes[0]
                                 : comparison->figures[DRT_FIGURE_FRAME_TIME];
    for (guint row = 0; first && row < self->rows->len; row++) {
        if (((DrtOutlineNode *)self->rows->pdata[row])->change == first)
            drt_table_view_select(self->table, row);
    }
}

const DrtComparison *drt_changes_view_get_comparison(DrtChangesView *self)
{
    return self->comparison;
}

static gboolean drt_changes_view_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(DRT_CHANGES_VIEW(widget)->search));
}

static void drt_changes_view_finalize(GObject *object)
{
    DrtChangesView *self = DRT_CHANGES_VIEW(object);
    g_clear_pointer(&self->comparison, drt_comparison_free);
    g_clear_pointer(&self->nodes, g_array_unref);
    g_ptr_array_unref(self->rows);
    g_hash_table_unref(self->toggled);
    G_OBJECT_CLASS(drt_changes_view_parent_class)->finalize(object);
}

static void drt_changes_view_class_init(DrtChangesViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_changes_view_finalize;
    widget_class->grab_focus = drt_changes_view_grab_focus;
    widget_class->focus = drt_bin_focus_child;
    g_type_ensure(DRT_TYPE_TABLE_VIEW);
    g_type_ensure(DRT_TYPE_DUO_CHART);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/changes-view.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtChangesView, search);
    gtk_widget_class_bind_template_child(widget_class, DrtChangesView, only_news);
    gtk_widget_class_bind_template_child(widget_class, DrtChangesView, charts_button);
    gtk_widget_class_bind_template_child(widget_class, DrtChangesView, table);
    gtk_widget_class_bind_template_child(widget_class, DrtChangesView, spread_title);
    gtk_widget_class_bind_template_child(widget_class, DrtChangesView, spread);
    gtk_widget_class_bind_template_child(widget_class, DrtChangesView, course_title);
    gtk_widget_class_bind_template_child(widget_class, DrtChangesView, course);
    gtk_widget_class_bind_template_callback(widget_class, on_filter_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_selected);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    gtk_widget_class_install_action(widget_class, "changes.baseline", NULL, on_visit);
    gtk_widget_class_install_action(widget_class, "changes.candidate", NULL, on_visit);
}

static void drt_changes_view_init(DrtChangesView *self)
{
    self->rows = g_ptr_array_new();
    self->toggled = g_hash_table_new(NULL, NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
    drt_remember_pane_sizes(self);
    drt_table_view_set_source(self->table, &source, self);
}
