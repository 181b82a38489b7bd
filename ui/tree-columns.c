#include "config.h"

#include "ui/tree-columns.h"

#include "engine/session/language.h"
#include "ui/columns.h"
#include "ui/pane.h"
#include "ui/parts.h"
#include "ui/tab-order.h"
#include "ui/wording.h"
#include "widgets/share-bar.h"

#include <glib/gi18n.h>

#define INDENT_PX 12
#define MAX_INDENTS 16
#define FIRST_COUNTER_POSITION 3
#define MIN_COUNTER_WIDTH_PX 90
#define MAX_COUNTER_WIDTH_PX 240
#define TITLE_PADDING_PX 30

typedef struct {
    DrtDocument *document;
    const DrtTreeView *view;
    const DrtTree *tree;
    uint32_t index;
    const DrtNode *node;
    const DrtTreeCounters *values;
    const DrtCounterColumn *counter; /* among them, for a counter's column; may be NULL */
} Row;

typedef struct {
    const char *title;
    int width_px;
    DrtSortColumn sort;
    DrtColumnFlags flags;
    GtkWidget *(*create)(GtkListItem *item);
    void (*fill)(GtkWidget *cell, const Row *row);
} ColumnType;

typedef struct {
    DrtTreeColumns *all;
    const ColumnType *type;
    char *counter_id;
    const DrtCounterColumn *counter;
    GtkColumnViewColumn *widget;
} Column;

struct DrtTreeColumns {
    GtkColumnView *table;
    Column *columns;
    DrtDocument *document;
    const DrtTreeView *view;
    const DrtTreeCounters *values;
    GPtrArray *counters; /* of Column. One that is no longer wanted stays, hidden. */
};

static GtkWidget *create_text(GtkListItem *item)
{
    return g_object_new(GTK_TYPE_INSCRIPTION, "text-overflow",
                        GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_MIDDLE, "hexpand", TRUE, "valign",
                        GTK_ALIGN_CENTER, NULL);
}

static GtkWidget *create_dim_text(GtkListItem *item)
{
    GtkWidget *cell = create_text(item);
    gtk_widget_add_css_class(cell, "secondary");
    return cell;
}

static GtkWidget *create_number(GtkListItem *item)
{
    GtkWidget *cell = create_text(item);
    gtk_inscription_set_xalign(GTK_INSCRIPTION(cell), 1);
    gtk_widget_add_css_class(cell, "numeric");
    return cell;
}

static GtkWidget *create_dim_number(GtkListItem *item)
{
    GtkWidget *cell = create_number(item);
    gtk_widget_add_css_class(cell, "secondary");
    return cell;
}

static void set_text(GtkWidget *cell, const char *text)
{
    gtk_inscription_set_text(GTK_INSCRIPTION(cell), text);
}

static uint32_t get_hue(const Row *row)
{
    return drt_hues_get(drt_document_get_hues(row->document), row->node->colour,
                        row->node->event.kind);
}

static void on_expander_pressed(GtkGesture *gesture, int presses, double x, double y,
                                GtkListItem *item)
{
    gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
    gtk_widget_activate_action(gtk_list_item_get_child(item), "tree.toggle", "u",
                               gtk_list_item_get_position(item));
}

static GtkWidget *create_name(GtkListItem *item)
{
    GtkWidget *cell = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *expander = g_object_new(GTK_TYPE_IMAGE, "accessible-role",
                                       GTK_ACCESSIBLE_ROLE_PRESENTATION, "width-request", 20, NULL);
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect(click, "pressed", G_CALLBACK(on_expander_pressed), item);
    gtk_widget_add_controller(expander, GTK_EVENT_CONTROLLER(click));
    GtkWidget *swatch =
        g_object_new(DRT_TYPE_SHARE_BAR, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    gtk_widget_add_css_class(swatch, "swatch");
    GtkWidget *badge = g_object_new(GTK_TYPE_LABEL, "valign", GTK_ALIGN_CENTER, "ellipsize",
                                    PANGO_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(badge, "badge");

    gtk_box_append(GTK_BOX(cell), expander);
    gtk_box_append(GTK_BOX(cell), swatch);
    gtk_box_append(GTK_BOX(cell), create_text(item));
    gtk_box_append(GTK_BOX(cell), badge);
    return cell;
}

static void fill_badge(GtkWidget *badge, const Row *row)
{
    const char *text = drt_event_get_badge(row->node->event.flags);
    double slowdown = row->tree->frame.time.flags & DRT_FRAME_DETAIL
                          ? drt_document_get_slowdown(row->document, row->node)
                          : 0;
    gtk_widget_set_visible(badge, text || slowdown > 1);
    if (text) {
        g_autofree char *explanation = drt_event_dup_explanation(row->node->event.flags);
        drt_label_update(GTK_LABEL(badge), text);
        gtk_widget_set_tooltip_text(badge, explanation);
    } else if (slowdown > 1) {
        g_autofree char *slowed =
            g_strdup_printf(_("%s in detail"), drt_format_slowdown(slowdown).text);
        drt_label_update(GTK_LABEL(badge), slowed);
        gtk_widget_set_tooltip_text(badge, _("The mean time of this pass in detail frames, against "
                                             "plain ones: what timing every command adds"));
    }
}

static void fill_name(GtkWidget *cell, const Row *row)
{
    GtkWidget *expander = gtk_widget_get_first_child(cell);
    GtkWidget *swatch = gtk_widget_get_next_sibling(expander);
    GtkWidget *badge = gtk_widget_get_last_child(cell);
    const DrtEvent *event = &row->node->event;

    gboolean expandable = drt_tree_view_is_expandable(row->view, row->index);
    gboolean expanded = expandable && drt_tree_view_is_expanded(row->view, row->index);
    const char *icon = expanded ? "pan-down-symbolic" : expandable ? "pan-end-symbolic" : NULL;
    if (g_strcmp0(icon, gtk_image_get_icon_name(GTK_IMAGE(expander))) != 0) {
        gtk_image_set_from_icon_name(GTK_IMAGE(expander), icon);
        gtk_accessible_update_state(GTK_ACCESSIBLE(drt_find_row(cell) ?: cell),
                                    GTK_ACCESSIBLE_STATE_EXPANDED,
                                    expandable ? expanded : GTK_ACCESSIBLE_VALUE_UNDEFINED, -1);
    }
    gtk_widget_set_can_target(expander, expandable);
    /* A thread's depth is only its lane. */
    int indent_px = drt_kind_is_cpu(event->kind) ? 0 : MIN(event->depth, MAX_INDENTS) * INDENT_PX;
    if (indent_px != gtk_widget_get_margin_start(expander))
        gtk_widget_set_margin_start(expander, indent_px);

    drt_share_bar_set(DRT_SHARE_BAR(swatch), 1, get_hue(row));
    g_autofree char *title = drt_tree_dup_title(row->tree, row->index);
    set_text(gtk_widget_get_next_sibling(swatch), title);

    fill_badge(badge, row);
}

static GtkWidget *create_share(GtkListItem *item)
{
    GtkWidget *cell = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
    GtkWidget *bar = drt_share_bar_new();
    GtkWidget *number = create_dim_number(item);
    gtk_accessible_update_property(GTK_ACCESSIBLE(bar), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Share of the frame"), -1);
    gtk_widget_set_hexpand(bar, TRUE);
    gtk_widget_set_hexpand(number, FALSE);
    gtk_inscription_set_min_chars(GTK_INSCRIPTION(number), 7);
    gtk_box_append(GTK_BOX(cell), bar);
    gtk_box_append(GTK_BOX(cell), number);
    return cell;
}

static void fill_share(GtkWidget *cell, const Row *row)
{
    double share = drt_tree_get_share(row->tree, row->index);
    drt_share_bar_set(DRT_SHARE_BAR(gtk_widget_get_first_child(cell)), share, get_hue(row));
    set_text(gtk_widget_get_last_child(cell), drt_format_share(share).text);
}

static void fill_time(GtkWidget *cell, const Row *row)
{
    set_text(cell, drt_format_duration(row->node->event.duration_ns).text);
}

static void fill_self(GtkWidget *cell, const Row *row)
{
    set_text(cell, drt_format_duration(row->node->self_ns).text);
}

static void fill_pipeline(GtkWidget *cell, const Row *row)
{
    set_text(cell, row->node->pipeline);
}

static void fill_start(GtkWidget *cell, const Row *row)
{
    set_text(cell,
             drt_format_offset(row->node->event.start_ns, row->tree->frame.time.start_ns).text);
}

static void fill_track(GtkWidget *cell, const Row *row)
{
    set_text(cell, drt_document_get_track_name(row->document, row->tree, row->index));
}

static void fill_counter(GtkWidget *cell, const Row *row)
{
    if (!row->counter) {
        set_text(cell, NULL);
        return;
    }
    const DrtCounter *counter =
        drt_catalogue_get(row->values->counters->catalogue, row->counter->counter);
    g_autofree char *origin = drt_tree_counters_dup_origin(row->values, row->counter, row->index);
    g_autofree char *tooltip = origin ? g_strdup_printf(_("Measured in %s"), origin) : NULL;
    set_text(cell, drt_format_counter(row->counter->values[row->index], counter->traits.unit).text);
    if (g_strcmp0(tooltip, gtk_widget_get_tooltip_text(cell)) != 0) {
        gtk_widget_set_tooltip_text(cell, tooltip);
        (origin ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(cell, "borrowed");
    }
}

#define FIGURE (DRT_COLUMN_NUMERIC | DRT_COLUMN_AT_END)

static const ColumnType counter_type = {NULL,   MIN_COUNTER_WIDTH_PX, DRT_SORT_VALUES,
                                        FIGURE, create_number,        fill_counter};

static const ColumnType column_types[] = {
    {N_("Name"), 300, DRT_SORT_NAME, DRT_COLUMN_EXPANDS, create_name, fill_name},
    {N_("Time"), 78, DRT_SORT_DURATION, FIGURE, create_number, fill_time},
    {N_("Share"), 146, DRT_SORT_DURATION, DRT_COLUMN_NUMERIC, create_share, fill_share},
    {N_("Self"), 78, DRT_SORT_SELF, FIGURE, create_dim_number, fill_self},
    {N_("Start"), 88, DRT_SORT_START, DRT_COLUMN_AT_END, create_dim_number, fill_start},
    {N_("Pipeline"), 170, DRT_SORT_PIPELINE, 0, create_dim_text, fill_pipeline},
    {N_("Track"), 130, DRT_SORT_ORDER, 0, create_dim_text, fill_track},
};

static void fill_cell(GtkListItem *item, gpointer data)
{
    const Column *column = data;
    const DrtTreeColumns *self = column->all;
    Row row = {self->document, self->view, .values = self->values, .counter = column->counter};
    row.index = drt_tree_view_get_node(self->view, gtk_list_item_get_position(item));
    if (column == self->columns)
        gtk_widget_set_visible(
            gtk_widget_get_parent(gtk_widget_get_parent(gtk_list_item_get_child(item))),
            row.index != DRT_NO_NODE);
    if (row.index == DRT_NO_NODE)
        return;
    row.tree = drt_tree_view_get_tree(self->view);
    row.node = &row.tree->nodes[row.index];
    column->type->fill(gtk_list_item_get_child(item), &row);
}

static GtkWidget *create_cell(GtkListItem *item, gpointer column)
{
    return ((Column *)column)->type->create(item);
}

DrtSortColumn drt_tree_columns_get_sort(DrtTreeColumns *self, gboolean *descending,
                                        const char **counter_id)
{
    const Column *sorted = drt_columns_get_sorted(self->table, descending);
    *counter_id = sorted ? sorted->counter_id : NULL;
    return sorted ? sorted->type->sort : DRT_SORT_ORDER;
}

static void insert_column(Column *column, guint position)
{
    const ColumnType *type = column->type;
    column->widget = drt_columns_insert(
        column->all->table, position, type->title ? _(type->title) : "", type->width_px,
        &(DrtColumnSource){create_cell, fill_cell, column, type->flags | DRT_COLUMN_SORTS});
}

static Column *ensure_counter_column(DrtTreeColumns *self, const char *id)
{
    for (guint i = 0; i < self->counters->len; i++) {
        if (g_str_equal(((Column *)self->counters->pdata[i])->counter_id, id))
            return self->counters->pdata[i];
    }
    Column *column = g_new(Column, 1);
    *column = (Column){self, &counter_type, g_strdup(id)};
    insert_column(column, FIRST_COUNTER_POSITION + self->counters->len);
    g_ptr_array_add(self->counters, column);
    return column;
}

static void set_counter_title(const Column *column, const char *title)
{
    if (g_str_equal(gtk_column_view_column_get_title(column->widget), title))
        return;
    g_autoptr(PangoLayout) layout =
        gtk_widget_create_pango_layout(GTK_WIDGET(column->all->table), title);
    int width_px;
    pango_layout_get_pixel_size(layout, &width_px, NULL);
    g_object_set(column->widget, "title", title, "fixed-width",
                 CLAMP(width_px + TITLE_PADDING_PX, MIN_COUNTER_WIDTH_PX, MAX_COUNTER_WIDTH_PX),
                 NULL);
}

static void show_counter_columns(DrtTreeColumns *self)
{
    const DrtCounterBoard *board = drt_document_get_board(self->document);
    gboolean on_gpu = drt_document_get_selection(self->document)->side == DRT_TREE_GPU;
    for (guint i = 0; board && i < board->count; i++) {
        const DrtCounter *counter = board->entries[i].counter;
        if (board->entries[i].shown & DRT_SHOWN_AS_COLUMN)
            set_counter_title(ensure_counter_column(self, counter->id),
                              drt_translate(counter->name));
    }
    for (guint i = 0; i < self->counters->len; i++) {
        Column *column = self->counters->pdata[i];
        column->counter = drt_tree_counters_find(self->values, column->counter_id);
    }
    for (guint i = 0; i < self->counters->len; i++) {
        const Column *column = self->counters->pdata[i];
        const DrtBoardEntry *entry = drt_counter_board_find(board, column->counter_id);
        gtk_column_view_column_set_visible(column->widget,
                                           on_gpu && entry && entry->shown & DRT_SHOWN_AS_COLUMN);
    }
}

void drt_tree_columns_show(DrtTreeColumns *self, DrtDocument *document, const DrtTreeView *view,
                           const DrtTreeCounters *values)
{
    self->document = document;
    self->view = view;
    self->values = values;
    show_counter_columns(self);
    /* An empty table is out of sight, and hiding its rows would only cost showing them again. */
    if (drt_tree_view_get_row_count(view) > 0)
        drt_columns_refill(self->table);
}

static void counter_column_free(gpointer data)
{
    g_free(((Column *)data)->counter_id);
    g_free(data);
}

DrtTreeColumns *drt_tree_columns_new(GtkColumnView *table)
{
    DrtTreeColumns *self = g_new0(DrtTreeColumns, 1);
    self->table = table;
    self->columns = g_new(Column, G_N_ELEMENTS(column_types));
    self->counters = g_ptr_array_new_with_free_func(counter_column_free);
    for (size_t i = 0; i < G_N_ELEMENTS(column_types); i++) {
        self->columns[i] = (Column){self, &column_types[i]};
        insert_column(&self->columns[i], i);
    }
    return self;
}

void drt_tree_columns_free(DrtTreeColumns *self)
{
    g_ptr_array_unref(self->counters);
    g_free(self->columns);
    g_free(self);
}
