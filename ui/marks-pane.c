#include "config.h"

#include "ui/marks-pane.h"

#include "engine/session/annotations.h"
#include "ui/chore.h"
#include "ui/parts.h"
#include "ui/row-list.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

#define TIME_STEP_NS 1000000

typedef struct {
    char *path;
    uint64_t id; /* 0 for a new one */
    int64_t time_ns;
    char *text; /* NULL to remove it */
} MarkChange;

struct _DrtMarksPane {
    DrtPane parent_instance;
    GtkWidget *scroller;
    GtkListView *list;
    GtkWidget *empty;
    DrtRowList *rows;
    DrtSessionInfo *info; /* that the rows show; or NULL */
    gboolean is_editable;
};

G_DEFINE_FINAL_TYPE(DrtMarksPane, drt_marks_pane, DRT_TYPE_PANE)

static gboolean run_change(gpointer data, GCancellable *cancellable, GError **error)
{
    const MarkChange *change = data;
    if (!change->id)
        return drt_session_add_mark(change->path, change->time_ns, change->text, error) != 0;
    return change->text ? drt_session_rename_mark(change->path, change->id, change->text, error)
                        : drt_session_remove_mark(change->path, change->id, error);
}

static void change_free(gpointer data)
{
    g_free(((MarkChange *)data)->path);
    g_free(((MarkChange *)data)->text);
    g_free(data);
}

static const DrtChoreType change_chore = {run_change, NULL, change_free, TRUE};

static void change_mark(gpointer pane, uint64_t id, int64_t time_ns, const char *text)
{
    MarkChange change = {g_strdup(drt_document_get_path(drt_pane_get_document(pane))), id, time_ns,
                         g_strdup(text)};
    drt_chore_start(&change_chore, pane, g_memdup2(&change, sizeof change), NULL);
}

void drt_pane_add_mark(gpointer pane)
{
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtTree *tree = drt_document_get_selection(document)->tree;
    const DrtNode *node = drt_document_get_node(document);
    if (drt_document_get_recorder(document) && drt_document_is_recording(document))
        gtk_widget_activate_action(pane, "session.mark-now", NULL);
    else if (drt_document_get_info(document)->is_log)
        g_signal_emit_by_name(document, "notice",
                              _("A log cannot hold marks. Save a copy, which is a session."));
    else if (node && node->event.start_ns != DRT_UNMEASURED)
        change_mark(pane, 0, node->event.start_ns, node->name);
    else if (tree)
        change_mark(pane, 0, tree->frame.time.start_ns, "");
}

static void go_to_frame(gpointer pane, uint32_t frame)
{
    drt_document_select_frames(drt_pane_get_document(pane), (DrtFrameRange){frame, 1},
                               DRT_REVEAL_FIT);
}

void drt_pane_step_to_mark(gpointer pane, int direction)
{
    DrtDocument *document = drt_pane_get_document(pane);
    const uint32_t from = drt_document_get_wanted_frame(document);
    const DrtSessionInfo *info = drt_document_get_info(document);
    for (uint32_t i = 0; from != DRT_NO_FRAME && i < info->mark_count; i++) {
        const DrtMark *mark = &info->marks[direction > 0 ? i : info->mark_count - 1 - i];
        int64_t frame =
            drt_frame_list_find(drt_document_get_stream(document)->frames, mark->time_ns);
        if ((frame - from) * direction > 0) {
            go_to_frame(pane, frame);
            return;
        }
    }
    g_signal_emit_by_name(document, "notice",
                          direction > 0 ? _("There is no later mark")
                                        : _("There is no earlier mark"));
}

static const DrtMark *get_mark(GtkListItem *item, DrtMarksPane **pane)
{
    guint position = gtk_list_item_get_position(item);
    *pane = g_object_get_data(G_OBJECT(item), "pane");
    return (*pane)->info && position < (*pane)->info->mark_count ? &(*pane)->info->marks[position]
                                                                 : NULL;
}

static GtkEditable *get_entry(GtkListItem *item)
{
    return GTK_EDITABLE(
        gtk_widget_get_next_sibling(gtk_widget_get_first_child(gtk_list_item_get_child(item))));
}

static void on_visit(GtkListItem *item)
{
    DrtMarksPane *self;
    const DrtMark *mark = get_mark(item, &self);
    const DrtStream *stream = drt_document_get_stream(drt_pane_get_document(self));
    if (mark)
        go_to_frame(self, drt_frame_list_find(stream->frames, mark->time_ns));
}

static void on_named(GtkListItem *item)
{
    DrtMarksPane *self;
    const DrtMark *mark = get_mark(item, &self);
    if (mark && g_object_steal_data(G_OBJECT(item), "is-edited"))
        change_mark(self, mark->id, 0, gtk_editable_get_text(get_entry(item)));
}

static void on_edited(GtkListItem *item)
{
    g_object_set_data(G_OBJECT(item), "is-edited", item);
}

static void on_remove(GtkListItem *item)
{
    DrtMarksPane *self;
    const DrtMark *mark = get_mark(item, &self);
    if (mark)
        change_mark(self, mark->id, 0, NULL);
}

static void on_setup(DrtMarksPane *self, GtkListItem *item)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *visit = g_object_new(GTK_TYPE_BUTTON, "has-frame", FALSE, "width-request", 96,
                                    "tooltip-text", _("Go to This Mark"), NULL);
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "hexpand", TRUE, "placeholder-text", _("Name"),
                                    "max-length", DRT_MAX_TITLE_BYTES / 4, NULL);
    GtkWidget *remove = drt_icon_button_new("edit-delete-symbolic", _("Remove This Mark"));
    GtkEventController *focus = gtk_event_controller_focus_new();
    gtk_widget_add_controller(entry, focus);
    g_signal_connect_object(visit, "clicked", G_CALLBACK(on_visit), item, G_CONNECT_SWAPPED);
    g_signal_connect_object(entry, "changed", G_CALLBACK(on_edited), item, G_CONNECT_SWAPPED);
    g_signal_connect_object(entry, "activate", G_CALLBACK(on_named), item, G_CONNECT_SWAPPED);
    g_signal_connect_object(focus, "leave", G_CALLBACK(on_named), item, G_CONNECT_SWAPPED);
    g_signal_connect_object(remove, "clicked", G_CALLBACK(on_remove), item, G_CONNECT_SWAPPED);
    gtk_box_append(GTK_BOX(row), visit);
    gtk_box_append(GTK_BOX(row), entry);
    gtk_box_append(GTK_BOX(row), remove);
    g_object_set_data(G_OBJECT(item), "pane", self);
    gtk_list_item_set_activatable(item, FALSE);
    gtk_list_item_set_child(item, row);
}

static void on_bind(DrtMarksPane *self, GtkListItem *item)
{
    const DrtMark *mark = get_mark(item, &self);
    GtkWidget *row = gtk_list_item_get_child(item);
    gtk_button_set_label(GTK_BUTTON(gtk_widget_get_first_child(row)),
                         drt_format_time(mark->time_ns, TIME_STEP_NS).text);
    gtk_editable_set_text(get_entry(item), mark->text);
    g_object_set_data(G_OBJECT(item), "is-edited", NULL);
    gtk_widget_set_sensitive(GTK_WIDGET(get_entry(item)), self->is_editable);
    gtk_widget_set_sensitive(gtk_widget_get_last_child(row), self->is_editable);
}

static gboolean has_same_marks(const DrtSessionInfo *a, const DrtSessionInfo *b)
{
    for (uint32_t i = 0; i < MIN(a->mark_count, b->mark_count); i++) {
        if (a->marks[i].id != b->marks[i].id)
            return FALSE;
    }
    return a->mark_count == b->mark_count;
}

/* New rows would take the focus from a name that is being typed. */
static void drt_marks_pane_changed(DrtPane *pane)
{
    DrtMarksPane *self = DRT_MARKS_PANE(pane);
    DrtSessionInfo *info = drt_document_get_info(drt_pane_get_document(pane));
    gboolean is_editable = !drt_document_is_recording(drt_pane_get_document(pane));
    if (!self->info || !has_same_marks(self->info, info) || is_editable != self->is_editable)
        drt_row_list_set_length(self->rows, 0);
    drt_session_info_ref(info);
    g_clear_pointer(&self->info, drt_session_info_unref);
    self->info = info;
    self->is_editable = is_editable;
    drt_row_list_set_length(self->rows, info->mark_count);
    gtk_widget_set_visible(self->scroller, info->mark_count > 0);
    gtk_widget_set_visible(self->empty, info->mark_count == 0);
}

static void drt_marks_pane_finalize(GObject *object)
{
    g_clear_pointer(&DRT_MARKS_PANE(object)->info, drt_session_info_unref);
    G_OBJECT_CLASS(drt_marks_pane_parent_class)->finalize(object);
}

static void drt_marks_pane_class_init(DrtMarksPaneClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_marks_pane_finalize;
    DRT_PANE_CLASS(klass)->changed = drt_marks_pane_changed;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/marks-pane.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtMarksPane, scroller);
    gtk_widget_class_bind_template_child(widget_class, DrtMarksPane, list);
    gtk_widget_class_bind_template_child(widget_class, DrtMarksPane, empty);
    gtk_widget_class_bind_template_callback(widget_class, on_setup);
    gtk_widget_class_bind_template_callback(widget_class, on_bind);
    gtk_widget_class_bind_template_callback(widget_class, drt_pane_add_mark);
}

static void drt_marks_pane_init(DrtMarksPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->rows = drt_row_list_new();
    g_autoptr(GtkNoSelection) model = gtk_no_selection_new(G_LIST_MODEL(self->rows));
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(model));
}
