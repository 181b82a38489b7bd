#include "config.h"

#include "ui/tree-pane.h"

#include "ui/detail-bar.h"
#include "ui/marks-pane.h"
#include "ui/parts.h"
#include "ui/row-list.h"
#include "ui/shown-counters-pane.h"
#include "ui/tree-columns.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

/* Until the user expands or collapses something, a frame this small shows all its rows. */
#define MAX_NODES_EXPANDED 150
/* A list has widgets for this many rows, and each takes a millisecond to make. So it does not get
 * shorter than that, and the columns hide the rows past the end. */
#define MAX_SPARE_ROWS 200

/* The worker builds each view from the one on show. Both threads may read that one; the main
 * thread takes the lock to change it, and the worker to read it. */
typedef struct {
    GMutex lock;
    DrtTreeView *view;
    DrtTreeCounters *values; /* or NULL */
} SharedView;

typedef struct {
    DrtSortColumn column;
    gboolean descending;
    const char *counter_id; /* of DRT_SORT_VALUES; the columns' own */
    char *search;
} Arrangement;

typedef struct {
    DrtTree *tree;
    DrtTreeCounters *values;   /* or NULL */
    const double *sort_values; /* among them, or NULL */
    SharedView *previous;      /* or NULL */
    Arrangement arrangement;
    gboolean sort_changed;
    gboolean search_changed;
    guint edits;
    DrtTreeView *result;
} ViewJob;

struct _DrtTreePane {
    DrtPane parent_instance;
    GtkLabel *title;
    GtkToggleButton *gpu_button;
    GtkToggleButton *cpu_button;
    GtkEditable *search;
    GtkLabel *matches;
    GtkStack *stack;
    GtkColumnView *table;
    AdwStatusPage *empty;

    DrtTreeColumns *columns;
    DrtRowList *rows;
    GtkSingleSelection *selection;
    SharedView *shown;
    Arrangement arrangement; /* of what is shown */
    guint edits;             /* the user's expansions; a view in the making would miss one */
    gboolean updating;       /* changes to the widgets are ours, not the user's */
};

G_DEFINE_FINAL_TYPE(DrtTreePane, drt_tree_pane, DRT_TYPE_PANE)

static void shared_view_clear(gpointer data)
{
    SharedView *shared = data;
    g_mutex_clear(&shared->lock);
    drt_tree_view_free(shared->view);
    g_clear_pointer(&shared->values, drt_tree_counters_unref);
}

static void shared_view_unref(SharedView *shared)
{
    g_rc_box_release_full(shared, shared_view_clear);
}

static const DrtSelection *get_selection(DrtTreePane *self)
{
    return drt_document_get_selection(drt_pane_get_document(self));
}

static gboolean shows_selected_tree(DrtTreePane *self)
{
    return self->shown && drt_tree_view_get_tree(self->shown->view) == get_selection(self)->tree;
}

static void explain_empty(DrtTreePane *self, const DrtTree *tree)
{
    if (tree->node_count > 0) {
        drt_status_page_update(self->empty, _("No Matches"),
                               _("No name or pipeline in this frame holds that text. Try other "
                                 "words, or another frame."));
    } else if (tree->frame.time.flags & DRT_FRAME_TRIMMED) {
        drt_status_page_update(self->empty, _("Not Kept"),
                               _("Only the times of this frame were kept. Choose "
                                 "one that is not faded in the strip."));
    } else if (*drt_document_get_info(drt_pane_get_document(self))->imported_from) {
        drt_status_page_update(self->empty, _("Not in This Log"),
                               _("The log holds nothing of what this frame did. Record the program "
                                 "with Drawtime to see its passes and draws."));
    } else if (tree->frame.time.mode == DRT_MODE_FRAME) {
        drt_status_page_update(self->empty, _("Timed as a Whole"),
                               _("This frame was recorded in Frames mode. Record in a finer mode "
                                 "to see its passes and draws."));
    } else if (tree->frame.dropped_events > 0) {
        drt_status_page_update(self->empty, _("Events Were Dropped"),
                               _("Recording could not keep up with this frame. Choose another "
                                 "frame, or record in a coarser mode."));
    } else {
        drt_status_page_update(self->empty,
                               get_selection(self)->side == DRT_TREE_GPU ? _("No GPU Work")
                                                                         : _("No CPU Calls"),
                               _("Nothing was recorded here. Choose another frame in the strip."));
    }
}

static void show_rows(DrtTreePane *self)
{
    const DrtTreeView *view = self->shown->view;
    guint count = drt_tree_view_get_row_count(view);
    uint32_t node = shows_selected_tree(self) ? get_selection(self)->node : DRT_NO_NODE;

    self->updating = TRUE;
    drt_tree_columns_show(self->columns, drt_pane_get_document(self), view, self->shown->values);
    guint spare = MIN(g_list_model_get_n_items(G_LIST_MODEL(self->rows)), MAX_SPARE_ROWS);
    drt_row_list_set_length(self->rows, MAX(count, spare));
    G_STATIC_ASSERT(DRT_NO_ROW == GTK_INVALID_LIST_POSITION);
    gtk_single_selection_set_selected(
        self->selection, node == DRT_NO_NODE ? DRT_NO_ROW : drt_tree_view_get_row(view, node));
    self->updating = FALSE;

    guint matches = drt_tree_view_get_match_count(view);
    g_autofree char *text = g_strdup_printf(ngettext("%s match", "%s matches", matches),
                                            drt_format_count(matches).text);
    drt_label_update(self->matches, drt_format_count(matches).text);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->matches), text);
    gtk_widget_set_visible(GTK_WIDGET(self->matches), *self->arrangement.search && matches > 0);
    if (count == 0)
        explain_empty(self, drt_tree_view_get_tree(view));
    gtk_stack_set_visible_child_name(self->stack, count > 0 ? "table" : "empty");
}

/* Brings a row that is out of sight to the middle. GTK 4.8 offers scrolling only as an action of
 * the list inside the table, and that stops as soon as a row shows. */
static void scroll_to_row(DrtTreePane *self, guint row)
{
    GtkWidget *list = gtk_widget_get_last_child(GTK_WIDGET(self->table));
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->table));
    guint count = drt_tree_view_get_row_count(self->shown->view);
    if (row >= count)
        return;

    int height = 1;
    gtk_widget_measure(gtk_widget_get_first_child(list), GTK_ORIENTATION_VERTICAL, -1, &height,
                       NULL, NULL, NULL);
    double top = gtk_adjustment_get_value(scroll) / MAX(height, 1);
    double page = gtk_adjustment_get_page_size(scroll) / MAX(height, 1);
    double target = row;
    if (row + 1 < top)
        target -= page / 2;
    else if (row > top + page)
        target += page / 2;
    gtk_widget_activate_action(list, "list.scroll-to-item", "u",
                               (guint)CLAMP(target, 0, count - 1));
}

static void reveal_selected(DrtTreePane *self)
{
    uint32_t node = shows_selected_tree(self) ? get_selection(self)->node : DRT_NO_NODE;
    if (node != DRT_NO_NODE && drt_tree_view_get_row(self->shown->view, node) == DRT_NO_ROW) {
        g_mutex_lock(&self->shown->lock);
        drt_tree_view_reveal(self->shown->view, node);
        g_mutex_unlock(&self->shown->lock);
    }
    show_rows(self);
    scroll_to_row(self, gtk_single_selection_get_selected(self->selection));
}

static gboolean run_view(gpointer data, DrtSession *session, GError **error)
{
    ViewJob *job = data;
    if (job->previous)
        g_mutex_lock(&job->previous->lock);
    job->result = drt_tree_view_new(job->tree, job->previous ? job->previous->view : NULL);
    if (job->previous)
        g_mutex_unlock(&job->previous->lock);

    if (!job->previous && job->tree->node_count <= MAX_NODES_EXPANDED)
        drt_tree_view_set_expanded(job->result, DRT_NO_NODE, true, true);
    if (job->sort_values)
        drt_tree_view_set_sort_values(job->result, job->sort_values, job->arrangement.descending);
    else if (job->arrangement.column == DRT_SORT_VALUES)
        drt_tree_view_set_sort(job->result, DRT_SORT_ORDER, false);
    else if (job->sort_changed || !job->previous)
        drt_tree_view_set_sort(job->result, job->arrangement.column, job->arrangement.descending);
    if (job->search_changed || !job->previous)
        drt_tree_view_set_search(job->result, job->arrangement.search);
    return TRUE;
}

static void request_view(DrtTreePane *self);

static void on_view(gpointer owner, gpointer data)
{
    DrtTreePane *self = owner;
    ViewJob *job = data;
    if (job->edits != self->edits) {
        request_view(self);
        return;
    }

    SharedView *old = self->shown;
    self->shown = g_rc_box_new0(SharedView);
    g_mutex_init(&self->shown->lock);
    self->shown->view = g_steal_pointer(&job->result);
    self->shown->values = g_steal_pointer(&job->values);
    g_free(self->arrangement.search);
    self->arrangement = job->arrangement;
    job->arrangement.search = NULL;

    reveal_selected(self);
    if ((job->sort_changed || job->search_changed) &&
        gtk_single_selection_get_selected(self->selection) == GTK_INVALID_LIST_POSITION)
        scroll_to_row(self, 0);
    g_clear_pointer(&old, shared_view_unref);
    if (shows_selected_tree(self) && self->shown->values != get_selection(self)->values)
        request_view(self);
}

static void view_job_free(gpointer data)
{
    ViewJob *job = data;
    drt_tree_unref(job->tree);
    g_clear_pointer(&job->values, drt_tree_counters_unref);
    g_clear_pointer(&job->previous, shared_view_unref);
    g_clear_pointer(&job->result, drt_tree_view_free);
    g_free(job->arrangement.search);
    g_free(job);
}

static const DrtJobType view_job = {run_view, on_view, view_job_free};

static void request_view(DrtTreePane *self)
{
    if (!get_selection(self)->tree)
        return;
    ViewJob *job = g_new0(ViewJob, 1);
    Arrangement *wanted = &job->arrangement;
    job->tree = drt_tree_ref(get_selection(self)->tree);
    job->previous =
        self->edits > 0 || shows_selected_tree(self) ? g_rc_box_acquire(self->shown) : NULL;
    job->edits = self->edits;
    wanted->column =
        drt_tree_columns_get_sort(self->columns, &wanted->descending, &wanted->counter_id);
    job->values =
        get_selection(self)->values ? drt_tree_counters_ref(get_selection(self)->values) : NULL;
    const DrtCounterColumn *sorted =
        wanted->counter_id ? drt_tree_counters_find(job->values, wanted->counter_id) : NULL;
    job->sort_values = sorted ? sorted->values : NULL;
    wanted->search = g_strdup(gtk_editable_get_text(self->search));
    job->sort_changed = wanted->column != self->arrangement.column ||
                        wanted->counter_id != self->arrangement.counter_id ||
                        wanted->descending != self->arrangement.descending;
    job->search_changed = !g_str_equal(wanted->search, self->arrangement.search);
    drt_pane_submit(self, &view_job, job);
}

static void drt_tree_pane_selected(DrtPane *pane, DrtReveal reveal)
{
    DrtTreePane *self = DRT_TREE_PANE(pane);
    const DrtSelection *selection = get_selection(self);
    if (!selection->tree || self->updating)
        return;

    const DrtFrame *frame = &selection->tree->frame;
    g_autofree char *title = drt_frame_dup_title(frame->number, &frame->time);
    drt_label_update(self->title, title);
    self->updating = TRUE;
    gtk_toggle_button_set_active(
        selection->side == DRT_TREE_GPU ? self->gpu_button : self->cpu_button, TRUE);
    self->updating = FALSE;

    if (shows_selected_tree(self))
        reveal_selected(self);
    else
        request_view(self);
}

static void drt_tree_pane_counters_changed(DrtPane *pane)
{
    DrtTreePane *self = DRT_TREE_PANE(pane);
    DrtTreeCounters *values = get_selection(self)->values;
    if (!shows_selected_tree(self) || self->arrangement.counter_id) {
        request_view(self);
        return;
    }
    /* The rows stay as they are, and so does the place among them. */
    DrtTreeCounters *old = self->shown->values;
    self->shown->values = values ? drt_tree_counters_ref(values) : NULL;
    show_rows(self);
    g_clear_pointer(&old, drt_tree_counters_unref);
}

static void choose_row(DrtTreePane *self, guint row, DrtReveal reveal)
{
    const DrtTreeView *view = self->shown->view;
    gboolean is_current = shows_selected_tree(self);
    self->updating = is_current;
    drt_document_select_node(drt_pane_get_document(self), drt_tree_view_get_tree(view),
                             drt_tree_view_get_node(view, row), reveal);
    self->updating = FALSE;
}

static void on_row_selected(DrtTreePane *self)
{
    if (self->updating || !self->shown)
        return;
    guint row = gtk_single_selection_get_selected(self->selection);
    guint count = drt_tree_view_get_row_count(self->shown->view);
    if (row == GTK_INVALID_LIST_POSITION || row < count) {
        choose_row(self, row, DRT_REVEAL_SHOW);
        return;
    }
    /* A key has led to a spare row. */
    GtkWidget *last = gtk_widget_get_last_child(gtk_widget_get_last_child(GTK_WIDGET(self->table)));
    while (last && !gtk_widget_get_visible(last))
        last = gtk_widget_get_prev_sibling(last);
    if (last)
        gtk_widget_grab_focus(last);
    gtk_single_selection_set_selected(self->selection, count - 1);
}

static void expand(DrtTreePane *self, uint32_t node, gboolean expanded, gboolean recursive)
{
    g_mutex_lock(&self->shown->lock);
    drt_tree_view_set_expanded(self->shown->view, node, expanded, recursive);
    g_mutex_unlock(&self->shown->lock);
    self->edits++;
    show_rows(self);
}

static void on_row_activated(DrtTreePane *self, guint row)
{
    uint32_t node = drt_tree_view_get_node(self->shown->view, row);
    if (node == DRT_NO_NODE)
        return;
    if (drt_tree_view_is_expandable(self->shown->view, node))
        expand(self, node, !drt_tree_view_is_expanded(self->shown->view, node), FALSE);
    else
        choose_row(self, row, DRT_REVEAL_FIT);
}

static void on_toggle(GtkWidget *widget, const char *name, GVariant *row)
{
    on_row_activated(DRT_TREE_PANE(widget), g_variant_get_uint32(row));
}

static void on_expand_all(GtkWidget *widget, const char *name, GVariant *parameter)
{
    DrtTreePane *self = DRT_TREE_PANE(widget);
    if (self->shown)
        expand(self, DRT_NO_NODE, g_str_equal(name, "tree.expand-all"), TRUE);
}

static void on_side_toggled(DrtTreePane *self)
{
    if (!self->updating)
        drt_document_set_side(drt_pane_get_document(self),
                              gtk_toggle_button_get_active(self->cpu_button) ? DRT_TREE_CPU
                                                                             : DRT_TREE_GPU);
}

static void on_next_match(DrtTreePane *self)
{
    if (!self->shown)
        return;
    const DrtTreeView *view = self->shown->view;
    guint count = drt_tree_view_get_row_count(view);
    guint first = gtk_single_selection_get_selected(self->selection) + 1;
    for (guint i = 0; i < count; i++) {
        guint row = (first + i) % count;
        if (drt_tree_view_is_match(view, drt_tree_view_get_node(view, row))) {
            gtk_single_selection_set_selected(self->selection, row);
            scroll_to_row(self, row);
            return;
        }
    }
}

static void on_stop_search(DrtTreePane *self)
{
    gtk_editable_set_text(self->search, "");
    if (!gtk_widget_child_focus(GTK_WIDGET(self->stack), GTK_DIR_TAB_FORWARD))
        gtk_widget_grab_focus(GTK_WIDGET(self->gpu_button));
}

void drt_tree_pane_begin_search(DrtTreePane *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->search));
    gtk_editable_select_region(self->search, 0, -1);
}

const DrtTreeView *drt_tree_pane_get_rows(DrtTreePane *self)
{
    return self->shown ? self->shown->view : NULL;
}

static void drt_tree_pane_dispose(GObject *object)
{
    DrtTreePane *self = DRT_TREE_PANE(object);
    if (self->selection) {
        g_signal_handlers_disconnect_by_data(gtk_column_view_get_sorter(self->table), self);
        g_signal_handlers_disconnect_by_data(self->selection, self);
        gtk_column_view_set_model(self->table, NULL);
    }
    g_clear_object(&self->selection);
    G_OBJECT_CLASS(drt_tree_pane_parent_class)->dispose(object);
}

static void drt_tree_pane_finalize(GObject *object)
{
    DrtTreePane *self = DRT_TREE_PANE(object);
    drt_tree_columns_free(self->columns);
    g_clear_pointer(&self->shown, shared_view_unref);
    g_free(self->arrangement.search);
    G_OBJECT_CLASS(drt_tree_pane_parent_class)->finalize(object);
}

static void drt_tree_pane_class_init(DrtTreePaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_tree_pane_dispose;
    G_OBJECT_CLASS(klass)->finalize = drt_tree_pane_finalize;
    DRT_PANE_CLASS(klass)->selected = drt_tree_pane_selected;
    DRT_PANE_CLASS(klass)->counters_changed = drt_tree_pane_counters_changed;

    g_type_ensure(DRT_TYPE_DETAIL_BAR);
    g_type_ensure(DRT_TYPE_MARKS_PANE);
    g_type_ensure(DRT_TYPE_SHOWN_COUNTERS_PANE);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/tree-pane.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtTreePane, title);
    gtk_widget_class_bind_template_child(widget_class, DrtTreePane, gpu_button);
    gtk_widget_class_bind_template_child(widget_class, DrtTreePane, cpu_button);
    gtk_widget_class_bind_template_child(widget_class, DrtTreePane, search);
    gtk_widget_class_bind_template_child(widget_class, DrtTreePane, matches);
    gtk_widget_class_bind_template_child(widget_class, DrtTreePane, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtTreePane, table);
    gtk_widget_class_bind_template_child(widget_class, DrtTreePane, empty);
    gtk_widget_class_bind_template_callback(widget_class, request_view);
    gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_side_toggled);
    gtk_widget_class_bind_template_callback(widget_class, on_next_match);
    gtk_widget_class_bind_template_callback(widget_class, on_stop_search);
    gtk_widget_class_install_action(widget_class, "tree.toggle", "u", on_toggle);
    gtk_widget_class_install_action(widget_class, "tree.expand-all", NULL, on_expand_all);
    gtk_widget_class_install_action(widget_class, "tree.collapse-all", NULL, on_expand_all);
}

static void drt_tree_pane_init(DrtTreePane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->arrangement.search = g_strdup("");
    self->columns = drt_tree_columns_new(self->table);
    self->rows = drt_row_list_new();
    self->selection = gtk_single_selection_new(G_LIST_MODEL(self->rows));
    g_object_set(self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
    gtk_column_view_set_model(self->table, GTK_SELECTION_MODEL(self->selection));
    g_signal_connect_swapped(self->selection, "selection-changed", G_CALLBACK(on_row_selected),
                             self);
    g_signal_connect_swapped(gtk_column_view_get_sorter(self->table), "changed",
                             G_CALLBACK(request_view), self);
}
