#include "config.h"

#include "ui/table-view.h"

#include "engine/analysis/units.h"
#include "engine/wire/event.h"
#include "ui/columns.h"
#include "ui/row-list.h"
#include "ui/text-cell.h"
#include "widgets/share-bar.h"

#include <glib/gi18n.h>
#include <math.h>

/* GTK makes and measures the widgets of this many rows however few are in sight, which takes longer
 * than all else on a page. So a list gets a windowful first, and the rest in steps. */
#define GTK_MADE_ROWS 205
#define LEAST_ROW_PX 20
#define FIRST_STEP_MS 200
#define STEP_MS 25
#define STEP_ROWS 32

typedef struct {
    DrtTableView *table;
    guint index;
} Column;

typedef struct {
    guint row;
    double number;
    const char *text;
} SortKey;

struct _DrtTableView {
    AdwBin parent_instance;
    GtkColumnView *view;
    GtkSingleSelection *selection;
    DrtRowList *rows;
    const DrtTableSource *source;
    gpointer data;
    Column *columns;
    GArray *order; /* the row at each position */
    GString *text;
    uint64_t selected_key;
    gboolean has_selected_key;
    gboolean is_changing;
    guint frames_to_wait; /* before it scrolls to the selected row; or 0 */
    guint tick;
    guint step_source;
};

G_DEFINE_FINAL_TYPE(DrtTableView, drt_table_view, ADW_TYPE_BIN)

static guint selected_signal;
static guint activated_signal;

static DrtCellFlags get_flags(const Column *column)
{
    return column->table->source->columns[column->index].flags;
}

static gboolean is_numeric(const Column *column)
{
    return (get_flags(column) & (DRT_CELLS_NUMBER | DRT_CELLS_BAR)) != 0;
}

static guint get_row(DrtTableView *self, guint position)
{
    return position < self->order->len ? g_array_index(self->order, guint, position) : DRT_NO_ROW;
}

/* Its text lasts until the next call. */
static DrtTableCell read_cell(const Column *column, guint row)
{
    DrtTableView *self = column->table;
    DrtTableCell cell = {g_string_truncate(self->text, 0), NAN};
    self->source->fill(self->data, row, column->index, &cell);
    return cell;
}

static GtkWidget *create_cell(GtkListItem *item, gpointer column)
{
    DrtCellFlags flags = get_flags(column);
    GtkWidget *text = drt_text_cell_new(flags & DRT_CELLS_BAR ? 7 : 3, is_numeric(column));
    gtk_widget_set_hexpand(text, !(flags & DRT_CELLS_BAR));
    if (flags & DRT_CELLS_DIM)
        gtk_widget_add_css_class(text, "secondary");
    if (!(flags & (DRT_CELLS_SWATCH | DRT_CELLS_BAR)))
        return text;
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *bar = g_object_new(DRT_TYPE_SHARE_BAR, "hexpand", (flags & DRT_CELLS_BAR) != 0,
                                  "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    if (flags & DRT_CELLS_SWATCH)
        gtk_widget_add_css_class(bar, "swatch");
    gtk_box_append(GTK_BOX(box), bar);
    gtk_box_append(GTK_BOX(box), text);
    return box;
}

static void fill_cell(GtkListItem *item, gpointer data)
{
    const Column *column = data;
    guint row = get_row(column->table, gtk_list_item_get_position(item));
    if (row == DRT_NO_ROW)
        return;
    DrtTableCell cell = read_cell(column, row);
    GtkWidget *text = gtk_list_item_get_child(item);
    if (GTK_IS_BOX(text)) {
        gboolean is_full = get_flags(column) & DRT_CELLS_SWATCH && !isnan(cell.number);
        drt_share_bar_set(DRT_SHARE_BAR(gtk_widget_get_first_child(text)),
                          is_full ? 1 : cell.number, cell.hue);
        text = gtk_widget_get_last_child(text);
    }
    drt_text_cell_set_text(DRT_TEXT_CELL(text), g_strdelimit(cell.text->str, "\n\r\t", ' '));
    (cell.warns ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(text, "warning");
}

static int compare_keys(gconstpointer a, gconstpointer b, gpointer sign)
{
    const SortKey *first = a, *second = b;
    int lacks = isnan(first->number) - isnan(second->number);
    int order = first->text ? g_ascii_strcasecmp(first->text, second->text)
                            : (first->number > second->number) - (first->number < second->number);
    return lacks ?: order * GPOINTER_TO_INT(sign);
}

static void sort_rows(DrtTableView *self, guint count)
{
    gboolean descending;
    const Column *sorted = drt_columns_get_sorted(self->view, &descending);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autofree SortKey *keys = g_new(SortKey, count);
    for (guint row = 0; row < count; row++) {
        keys[row] = (SortKey){row};
        if (!sorted)
            continue;
        DrtTableCell cell = read_cell(sorted, row);
        keys[row].number = is_numeric(sorted) ? cell.number : cell.text->len ? 0 : NAN;
        if (!is_numeric(sorted))
            keys[row].text = g_string_chunk_insert(texts, cell.text->str);
    }
    if (sorted)
        g_qsort_with_data(keys, (int)count, sizeof *keys, compare_keys,
                          GINT_TO_POINTER(descending ? -1 : 1));
    g_array_set_size(self->order, count);
    for (guint i = 0; i < count; i++)
        g_array_index(self->order, guint, i) = keys[i].row;
}

guint drt_table_view_get_selected(DrtTableView *self)
{
    return get_row(self, gtk_single_selection_get_selected(self->selection));
}

static guint count_listed(DrtTableView *self)
{
    return g_list_model_get_n_items(G_LIST_MODEL(self->rows));
}

static void on_step(gpointer data);

/* Never fewer than it has. */
static void list_rows(DrtTableView *self, guint count, guint next_step_ms)
{
    count = MAX(count, count_listed(self));
    g_clear_handle_id(&self->step_source, g_source_remove);
    if (count >= MIN(self->order->len, GTK_MADE_ROWS))
        count = self->order->len;
    else
        self->step_source = g_timeout_add_once(next_step_ms, on_step, self);
    drt_row_list_set_length(self->rows, count);
}

static void on_step(gpointer data)
{
    DrtTableView *self = data;
    self->step_source = 0;
    list_rows(self, count_listed(self) + STEP_ROWS, STEP_MS);
}

/* End leads to the last row of all. */
static gboolean on_key(DrtTableView *self)
{
    list_rows(self, self->order->len, 0);
    return GDK_EVENT_PROPAGATE;
}

/* Or none, for a position past the end. */
static void select_position(DrtTableView *self, guint position)
{
    if (position >= self->order->len)
        position = GTK_INVALID_LIST_POSITION;
    else if (position >= count_listed(self))
        list_rows(self, self->order->len, 0);
    gtk_single_selection_set_selected(self->selection, position);
}

void drt_table_view_set_rows(DrtTableView *self, guint count)
{
    GtkWidget *window = GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(self)));
    self->is_changing = TRUE;
    sort_rows(self, count);
    list_rows(self, window ? gtk_widget_get_height(window) / LEAST_ROW_PX : 0, FIRST_STEP_MS);
    guint position = self->has_selected_key ? 0 : count;
    while (position < count &&
           self->source->get_key(self->data, get_row(self, position)) != self->selected_key)
        position++;
    select_position(self, position);
    self->is_changing = FALSE;

    drt_columns_refill(self->view);
    g_signal_emit(self, selected_signal, 0, drt_table_view_get_selected(self));
}

static void scroll_to(DrtTableView *self, guint position)
{
    GtkWidget *list = gtk_widget_get_first_child(GTK_WIDGET(self->view));
    while (!GTK_IS_LIST_VIEW(list))
        list = gtk_widget_get_next_sibling(list);
    if (position < count_listed(self))
        gtk_widget_activate_action(list, "list.scroll-to-item", "u", position);
}

/* A list that scrolls before its new rows are laid out shows only one of them. The ticks of a frame
 * come before its layout, so it takes two, and a hidden list has no layout at all. */
static gboolean reveal_selected(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
    DrtTableView *self = DRT_TABLE_VIEW(widget);
    if (gtk_widget_get_mapped(widget) && --self->frames_to_wait)
        return G_SOURCE_CONTINUE;
    if (!self->frames_to_wait)
        scroll_to(self, gtk_single_selection_get_selected(self->selection));
    self->tick = 0;
    return G_SOURCE_REMOVE;
}

static void reveal_soon(DrtTableView *self)
{
    self->frames_to_wait = 2;
    if (!self->tick)
        self->tick = gtk_widget_add_tick_callback(GTK_WIDGET(self), reveal_selected, NULL, NULL);
}

static void on_map(DrtTableView *self)
{
    if (self->frames_to_wait)
        reveal_soon(self);
}

void drt_table_view_select(DrtTableView *self, guint row)
{
    guint position = 0;
    while (position < self->order->len && get_row(self, position) != row)
        position++;
    select_position(self, position);
    if (position < self->order->len)
        reveal_soon(self);
}

static void on_sorted(DrtTableView *self)
{
    drt_table_view_set_rows(self, self->order->len);
    scroll_to(self, 0);
}

static void on_selected(DrtTableView *self)
{
    if (self->is_changing)
        return;
    guint row = drt_table_view_get_selected(self);
    self->has_selected_key = row != DRT_NO_ROW;
    self->selected_key = self->has_selected_key ? self->source->get_key(self->data, row) : 0;
    g_signal_emit(self, selected_signal, 0, row);
}

static void on_activate(DrtTableView *self, guint position)
{
    g_signal_emit(self, activated_signal, 0, get_row(self, position));
}

static void append_column(DrtTableView *self, Column *column)
{
    const DrtTableColumn *type = &self->source->columns[column->index];
    const DrtColumnFlags flags = (type->flags & DRT_CELLS_EXPAND ? DRT_COLUMN_EXPANDS : 0) |
                                 (type->flags & DRT_CELLS_FIXED ? 0 : DRT_COLUMN_SORTS) |
                                 (is_numeric(column) ? DRT_COLUMN_NUMERIC : 0) |
                                 (type->flags & DRT_CELLS_NUMBER ? DRT_COLUMN_AT_END : 0);
    drt_columns_insert(self->view, column->index, _(type->title), type->width_px,
                       &(DrtColumnSource){create_cell, fill_cell, column, flags});
}

void drt_table_view_set_source(DrtTableView *self, const DrtTableSource *source, gpointer data)
{
    self->source = source;
    self->data = data;
    self->columns = g_new(Column, source->column_count);
    for (guint i = 0; i < source->column_count; i++) {
        self->columns[i] = (Column){self, i};
        append_column(self, &self->columns[i]);
    }
    g_signal_connect_swapped(gtk_column_view_get_sorter(self->view), "changed",
                             G_CALLBACK(on_sorted), self);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _(source->columns->title), -1);
}

static void set_cell(DrtTableCell *cell, double number, DrtText text)
{
    cell->number = number;
    g_string_assign(cell->text, text.text);
}

void drt_table_cell_set_duration(DrtTableCell *cell, int64_t duration_ns)
{
    if (duration_ns != DRT_UNMEASURED)
        set_cell(cell, (double)duration_ns, drt_format_duration(duration_ns));
}

void drt_table_cell_set_size(DrtTableCell *cell, int64_t size_bytes)
{
    if (size_bytes != DRT_UNMEASURED)
        set_cell(cell, (double)size_bytes, drt_format_size(size_bytes));
}

void drt_table_cell_set_count(DrtTableCell *cell, double count)
{
    set_cell(cell, count, drt_format_counter(count, DRT_UNIT_COUNT));
}

void drt_table_cell_set_share(DrtTableCell *cell, double share)
{
    set_cell(cell, share, drt_format_share(share));
}

/* The owner's data may be gone by now, and taking columns away changes the sorter. */
static void drt_table_view_dispose(GObject *object)
{
    DrtTableView *self = DRT_TABLE_VIEW(object);
    if (self->view) {
        g_signal_handlers_disconnect_by_data(gtk_column_view_get_sorter(self->view), self);
        self->is_changing = TRUE;
        g_array_set_size(self->order, 0);
        gtk_column_view_set_model(g_steal_pointer(&self->view), NULL);
    }
    G_OBJECT_CLASS(drt_table_view_parent_class)->dispose(object);
    g_clear_handle_id(&self->step_source, g_source_remove);
}

static void drt_table_view_finalize(GObject *object)
{
    DrtTableView *self = DRT_TABLE_VIEW(object);
    g_array_unref(self->order);
    g_string_free(self->text, TRUE);
    g_free(self->columns);
    G_OBJECT_CLASS(drt_table_view_parent_class)->finalize(object);
}

static void drt_table_view_class_init(DrtTableViewClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = drt_table_view_dispose;
    G_OBJECT_CLASS(klass)->finalize = drt_table_view_finalize;
    selected_signal = g_signal_new("selected", DRT_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
    activated_signal = g_signal_new("activated", DRT_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void drt_table_view_init(DrtTableView *self)
{
    self->order = g_array_new(FALSE, FALSE, sizeof(guint));
    self->text = g_string_new(NULL);
    self->rows = drt_row_list_new();
    g_signal_connect(self, "map", G_CALLBACK(on_map), NULL);
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(GTK_WIDGET(self), keys);
    self->selection = gtk_single_selection_new(G_LIST_MODEL(self->rows));
    g_object_set(self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
    g_signal_connect_swapped(self->selection, "notify::selected", G_CALLBACK(on_selected), self);

    self->view = GTK_COLUMN_VIEW(gtk_column_view_new(GTK_SELECTION_MODEL(self->selection)));
    gtk_column_view_set_reorderable(self->view, FALSE);
    gtk_widget_add_css_class(GTK_WIDGET(self->view), "events");
    g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_activate), self);
    adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                                  "hexpand", TRUE, "vexpand", TRUE, NULL));
}
