#include "config.h"

#include "ui/library/library-view.h"

#include "ui/compare/comparison-page.h"
#include "ui/library/about-session.h"
#include "ui/library/clean-up.h"
#include "ui/library/copy-dialog.h"
#include "ui/library/files.h"
#include "ui/library/order.h"
#include "ui/library/session-row.h"
#include "ui/parts.h"
#include "ui/row-list.h"
#include "ui/tab-order.h"
#include "ui/window.h"
#include "ui/wording.h"

#include <glib/gi18n.h>

/* Each tab has a thread and a reader. */
#define MAX_OPENED_AT_ONCE 20

struct _DrtLibraryView {
    AdwBin parent_instance;
    GtkSearchEntry *search;
    GtkDropDown *order;
    GtkStack *stack;
    GtkListView *list;
    AdwStatusPage *empty;
    GtkLabel *usage;
    GtkWidget *hint;
    GtkWidget *clean_button;
    GtkWidget *chosen_tools;
    GMenuModel *menu;

    DrtShelf *shelf;
    DrtListing *listing; /* or NULL */
    GPtrArray *shown;    /* of its sessions */
    DrtRowList *rows;
    GtkWidget *measured_row; /* weak */
    GHashTable *bound;       /* of GtkListItem */
    GHashTable *chosen;      /* of paths, all among those shown */
    char *menu_path;         /* of the session whose menu was opened last */
    GtkWidget *popover;      /* or NULL */
};

G_DEFINE_FINAL_TYPE(DrtLibraryView, drt_library_view, ADW_TYPE_BIN)

static DrtLibraryView *get_view(GtkListItem *item)
{
    return g_object_get_data(G_OBJECT(item), "view");
}

static const DrtListedSession *get_session(GtkListItem *item)
{
    const GPtrArray *shown = get_view(item)->shown;
    guint position = gtk_list_item_get_position(item);
    return position < shown->len ? shown->pdata[position] : NULL;
}

/* The paths of the ticked sessions, in the order shown. */
static GStrv dup_chosen(DrtLibraryView *self)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (guint i = 0; i < self->shown->len; i++) {
        const DrtListedSession *session = self->shown->pdata[i];
        if (g_hash_table_contains(self->chosen, session->path))
            g_strv_builder_add(paths, session->path);
    }
    return g_strv_builder_end(paths);
}

static char *dup_usage(DrtLibraryView *self)
{
    const DrtListing *listing = self->listing;
    guint chosen = g_hash_table_size(self->chosen);
    uint64_t size_bytes = 0;
    for (guint i = 0; i < self->shown->len; i++) {
        const DrtListedSession *session = self->shown->pdata[i];
        if (!chosen || g_hash_table_contains(self->chosen, session->path))
            size_bytes += session->size_bytes;
    }
    g_autofree char *amount = drt_sessions_dup_text(chosen ?: self->shown->len, size_bytes);
    if (chosen)
        return g_strdup_printf(_("Chosen: %s"), amount);
    if (self->shown->len < listing->count)
        return g_strdup_printf(_("Found: %s"), amount);
    return listing->free_bytes == 0 ? g_steal_pointer(&amount)
                                    : g_strdup_printf(_("%s · %s free on the disk"), amount,
                                                      drt_format_size(listing->free_bytes).text);
}

static void show_usage(DrtLibraryView *self)
{
    guint chosen = g_hash_table_size(self->chosen);
    g_autofree char *usage = self->listing ? dup_usage(self) : NULL;
    drt_label_update(self->usage, usage ?: "");
    gtk_widget_set_visible(self->chosen_tools, chosen > 0);
    gtk_widget_set_visible(self->clean_button, chosen == 0);
    gtk_widget_set_visible(self->hint, chosen == 0 && self->shown->len >= DRT_SIDES);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "library.clean-up",
                                  self->listing && self->listing->count > 0);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "library.open-chosen",
                                  chosen <= MAX_OPENED_AT_ONCE);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "library.compare-chosen",
                                  chosen <= DRT_SIDES * DRT_MAX_SIDE_RUNS);
}

static void on_ticked(GtkListItem *item, GtkCheckButton *tick)
{
    DrtLibraryView *self = get_view(item);
    const DrtListedSession *session = get_session(item);
    gboolean is_ticked = gtk_check_button_get_active(tick);
    if (!session || is_ticked == g_hash_table_contains(self->chosen, session->path))
        return;
    if (is_ticked)
        g_hash_table_add(self->chosen, g_strdup(session->path));
    else
        g_hash_table_remove(self->chosen, session->path);
    show_usage(self);
}

static void drop_popover(DrtLibraryView *self)
{
    g_clear_pointer(&self->popover, gtk_widget_unparent);
}

static void show_menu(GtkListItem *item, GtkWidget *widget, graphene_point_t at)
{
    DrtLibraryView *self = get_view(item);
    if (!get_session(item) || !gtk_widget_compute_point(widget, GTK_WIDGET(self), &at, &at))
        return;
    drop_popover(self);
    g_free(self->menu_path);
    self->menu_path = g_strdup(get_session(item)->path);
    self->popover = gtk_popover_menu_new_from_model(self->menu);
    gtk_widget_set_parent(self->popover, GTK_WIDGET(self));
    gtk_popover_set_pointing_to(GTK_POPOVER(self->popover), &(GdkRectangle){at.x, at.y, 1, 1});
    gtk_popover_popup(GTK_POPOVER(self->popover));
}

static void on_more(GtkListItem *item, GtkWidget *button)
{
    show_menu(
        item, button,
        GRAPHENE_POINT_INIT(gtk_widget_get_width(button) / 2.0, gtk_widget_get_height(button)));
}

static void on_pressed(GtkListItem *item, int presses, double x, double y,
                       GtkGestureSingle *gesture)
{
    guint button = gtk_gesture_single_get_current_button(gesture);
    if (button == GDK_BUTTON_SECONDARY)
        show_menu(item, gtk_list_item_get_child(item), GRAPHENE_POINT_INIT(x, y));
    else if (button == GDK_BUTTON_MIDDLE && get_session(item))
        drt_window_open_behind(drt_window_of(get_view(item)), get_session(item)->path);
}

static GtkSizeRequestMode get_request_mode(GtkWidget *bin)
{
    return GTK_SIZE_REQUEST_CONSTANT_SIZE;
}

/* A list measures 200 rows to show 20. All are alike, so one is measured for all. */
static void measure_row(GtkWidget *bin, GtkOrientation orientation, int for_size, int *minimum,
                        int *natural, int *minimum_baseline, int *natural_baseline)
{
    DrtLibraryView *self = DRT_LIBRARY_VIEW(gtk_widget_get_ancestor(bin, DRT_TYPE_LIBRARY_VIEW));
    if (!self->measured_row || !gtk_widget_get_root(self->measured_row))
        g_set_weak_pointer(&self->measured_row, adw_bin_get_child(ADW_BIN(bin)));
    gtk_widget_measure(self->measured_row, orientation, -1, minimum, natural, NULL, NULL);
}

static void allocate_row(GtkWidget *bin, int width, int height, int baseline)
{
    GtkWidget *row = adw_bin_get_child(ADW_BIN(bin));
    gtk_widget_measure(row, GTK_ORIENTATION_VERTICAL, width, NULL, NULL, NULL, NULL);
    gtk_widget_allocate(row, width, height, baseline, NULL);
}

static void on_setup(DrtLibraryView *self, GtkListItem *item)
{
    GtkWidget *row = GTK_WIDGET(drt_session_row_new(FALSE));
    GtkWidget *tick = g_object_new(GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER, NULL);
    GtkWidget *more = drt_icon_button_new("view-more-symbolic", _("Rename, Copy or Remove"));
    GtkGesture *click = gtk_gesture_click_new();
    gtk_accessible_update_property(GTK_ACCESSIBLE(tick), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Chosen"),
                                   -1);
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(click), 0);
    g_signal_connect_object(tick, "toggled", G_CALLBACK(on_ticked), item, G_CONNECT_SWAPPED);
    g_signal_connect_object(more, "clicked", G_CALLBACK(on_more), item, G_CONNECT_SWAPPED);
    g_signal_connect_object(click, "pressed", G_CALLBACK(on_pressed), item, G_CONNECT_SWAPPED);
    gtk_widget_add_controller(row, GTK_EVENT_CONTROLLER(click));
    gtk_box_prepend(GTK_BOX(row), tick);
    gtk_box_append(GTK_BOX(row), more);
    g_object_set_data(G_OBJECT(item), "view", self);
    GtkWidget *bin = g_object_new(ADW_TYPE_BIN, "child", row, NULL);
    gtk_widget_set_layout_manager(
        bin, gtk_custom_layout_new(get_request_mode, measure_row, allocate_row));
    g_object_set_data(G_OBJECT(bin), "item", item);
    gtk_list_item_set_child(item, bin);
}

static void fill_row(gpointer item, gpointer unused, gpointer data)
{
    const DrtListedSession *session = get_session(item);
    GtkWidget *row = adw_bin_get_child(ADW_BIN(gtk_list_item_get_child(item)));
    if (!session)
        return;
    drt_session_row_show(DRT_SESSION_ROW(row), session);
    gtk_check_button_set_active(GTK_CHECK_BUTTON(gtk_widget_get_first_child(row)),
                                g_hash_table_contains(get_view(item)->chosen, session->path));
}

static void on_bind(DrtLibraryView *self, GtkListItem *item)
{
    g_hash_table_add(self->bound, item);
    fill_row(item, NULL, NULL);
}

static void on_unbind(DrtLibraryView *self, GtkListItem *item)
{
    g_hash_table_remove(self->bound, item);
}

static void explain_empty(DrtLibraryView *self)
{
    const GError *error = drt_shelf_get_error(self->shelf);
    if (error)
        drt_status_page_update(self->empty, _("Cannot Read the Library"), error->message);
    else if (!self->listing)
        drt_status_page_update(self->empty, "", "");
    else if (self->listing->count > 0)
        drt_status_page_update(self->empty, _("No Matches"),
                               _("Search looks in names, programs, GPUs, tags and notes."));
    else
        drt_status_page_update(self->empty, _("No Sessions Yet"),
                               _("Every recording is saved, and listed here. Drop a file on the "
                                 "window to open it."));
}

/* What a search hides is chosen no longer: nothing out of sight can be removed. */
static void keep_chosen_among_shown(DrtLibraryView *self)
{
    g_auto(GStrv) paths = dup_chosen(self);
    g_hash_table_remove_all(self->chosen);
    for (char **path = paths; *path; path++)
        g_hash_table_add(self->chosen, g_strdup(*path));
}

static void show_sessions(DrtLibraryView *self)
{
    if (!self->shelf || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    g_clear_pointer(&self->listing, drt_listing_unref);
    DrtListing *listing = drt_shelf_get_listing(self->shelf);
    self->listing = listing ? drt_listing_ref(listing) : NULL;
    g_ptr_array_unref(self->shown);
    self->shown = drt_listing_arrange(listing, gtk_editable_get_text(GTK_EDITABLE(self->search)),
                                      gtk_drop_down_get_selected(self->order));
    keep_chosen_among_shown(self);
    g_hash_table_foreach(self->bound, fill_row, NULL);
    drt_row_list_set_length(self->rows, self->shown->len);
    explain_empty(self);
    gtk_stack_set_visible_child_name(self->stack, self->shown->len > 0 ? "list" : "empty");
    show_usage(self);
}

static void on_arrangement_changed(DrtLibraryView *self)
{
    show_sessions(self);
    if (self->shelf && self->shown->len > 0)
        gtk_widget_activate_action(GTK_WIDGET(self->list), "list.scroll-to-item", "u", 0);
}

static void on_activated(DrtLibraryView *self, guint position)
{
    if (position >= self->shown->len)
        return;
    g_autofree char *path = g_strdup(((DrtListedSession *)self->shown->pdata[position])->path);
    drt_window_open(drt_window_of(self), path);
}

static void on_search_activated(DrtLibraryView *self)
{
    show_sessions(self);
    on_activated(self, 0);
}

static void on_stop_search(DrtLibraryView *self)
{
    gtk_editable_set_text(GTK_EDITABLE(self->search), "");
}

static void on_menu_item(GtkWidget *widget, const char *action, GVariant *parameter)
{
    const char *path = DRT_LIBRARY_VIEW(widget)->menu_path;
    if (g_str_equal(action, "library.open"))
        drt_window_open_behind(drt_window_of(widget), path);
    else if (g_str_equal(action, "library.edit"))
        drt_about_session_present(widget, path);
    else if (g_str_equal(action, "library.copy"))
        drt_copy_dialog_present(widget, path, 0, (DrtFrameRange){0});
    else if (g_str_equal(action, "library.show"))
        drt_show_in_folder(widget, path);
    else
        drt_trash_sessions(widget, (const char *[]){path, NULL});
}

/* The arrows bring the focus to a row's tick, which would take Enter for itself. */
static gboolean on_list_key(DrtLibraryView *self, guint keyval, guint keycode,
                            GdkModifierType modifiers)
{
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
    GtkWidget *row = drt_find_row(focus);
    GtkListItem *item =
        row ? g_object_get_data(G_OBJECT(gtk_widget_get_first_child(row)), "item") : NULL;
    if (!item || !get_session(item) || modifiers & gtk_accelerator_get_default_mod_mask())
        return GDK_EVENT_PROPAGATE;
    g_autofree char *path = g_strdup(get_session(item)->path);
    if (keyval == GDK_KEY_F2)
        drt_about_session_present(GTK_WIDGET(self), path);
    else if (keyval == GDK_KEY_Delete)
        drt_trash_sessions(self, (const char *[]){path, NULL});
    else if ((keyval == GDK_KEY_Return || keyval == GDK_KEY_KP_Enter) && GTK_IS_CHECK_BUTTON(focus))
        drt_window_open(drt_window_of(self), path);
    else
        return GDK_EVENT_PROPAGATE;
    return GDK_EVENT_STOP;
}

static void on_choose(GtkWidget *widget, const char *action, GVariant *parameter)
{
    DrtLibraryView *self = DRT_LIBRARY_VIEW(widget);
    g_hash_table_remove_all(self->chosen);
    for (guint i = 0; g_str_equal(action, "library.choose-all") && i < self->shown->len; i++)
        g_hash_table_add(self->chosen, g_strdup(((DrtListedSession *)self->shown->pdata[i])->path));
    show_sessions(self);
}

static void on_open_chosen(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_auto(GStrv) paths = dup_chosen(DRT_LIBRARY_VIEW(widget));
    on_choose(widget, action, NULL);
    for (char **path = paths; *path; path++)
        drt_window_open(drt_window_of(widget), *path);
}

/* The older half is taken for the baseline. */
static void on_compare_chosen(GtkWidget *widget, const char *action, GVariant *parameter)
{
    DrtLibraryView *self = DRT_LIBRARY_VIEW(widget);
    const guint count = g_hash_table_size(self->chosen);
    g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(DrtRunChoice));
    for (guint i = self->listing ? self->listing->count : 0; i-- > 0;) {
        DrtRunChoice choice = {.path = self->listing->sessions[i].path,
                               choices->len >= count / 2,
                               .count = UINT32_MAX};
        if (g_hash_table_contains(self->chosen, choice.path))
            g_array_append_val(choices, choice);
    }
    drt_comparison_page_present(widget, (DrtRunChoice *)choices->data, choices->len);
}

static void on_trash_chosen(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_auto(GStrv) paths = dup_chosen(DRT_LIBRARY_VIEW(widget));
    drt_trash_sessions(widget, (const char *const *)paths);
}

static void on_clean_up(GtkWidget *widget, const char *action, GVariant *parameter)
{
    drt_clean_up_present(widget, DRT_LIBRARY_VIEW(widget)->shelf);
}

void drt_library_view_set_shelf(DrtLibraryView *self, DrtShelf *shelf)
{
    self->shelf = g_object_ref(shelf);
    g_signal_connect_object(shelf, "changed", G_CALLBACK(show_sessions), self, G_CONNECT_SWAPPED);
}

static gboolean drt_library_view_grab_focus(GtkWidget *widget)
{
    GtkEditable *search = GTK_EDITABLE(DRT_LIBRARY_VIEW(widget)->search);
    gtk_editable_select_region(search, 0, -1);
    return gtk_widget_grab_focus(GTK_WIDGET(search));
}

static void drt_library_view_dispose(GObject *object)
{
    DrtLibraryView *self = DRT_LIBRARY_VIEW(object);
    drop_popover(self);
    if (self->rows)
        drt_row_list_set_length(g_steal_pointer(&self->rows), 0);
    g_clear_object(&self->shelf);
    g_clear_weak_pointer(&self->measured_row);
    G_OBJECT_CLASS(drt_library_view_parent_class)->dispose(object);
}

static void drt_library_view_finalize(GObject *object)
{
    DrtLibraryView *self = DRT_LIBRARY_VIEW(object);
    g_clear_pointer(&self->listing, drt_listing_unref);
    g_ptr_array_unref(self->shown);
    g_hash_table_unref(self->bound);
    g_hash_table_unref(self->chosen);
    g_free(self->menu_path);
    G_OBJECT_CLASS(drt_library_view_parent_class)->finalize(object);
}

static const struct {
    const char *name;
    GtkWidgetActionActivateFunc activate;
} actions[] = {
    {"library.open", on_menu_item},
    {"library.edit", on_menu_item},
    {"library.copy", on_menu_item},
    {"library.show", on_menu_item},
    {"library.trash", on_menu_item},
    {"library.choose-all", on_choose},
    {"library.choose-none", on_choose},
    {"library.open-chosen", on_open_chosen},
    {"library.compare-chosen", on_compare_chosen},
    {"library.trash-chosen", on_trash_chosen},
    {"library.clean-up", on_clean_up},
};

static void drt_library_view_class_init(DrtLibraryViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_library_view_dispose;
    G_OBJECT_CLASS(klass)->finalize = drt_library_view_finalize;
    widget_class->grab_focus = drt_library_view_grab_focus;
    widget_class->focus = drt_bin_focus_child;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/library-view.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtLibraryView, search);
    gtk_widget_class_bind_template_child(widget_class, DrtLibraryView, order);
    gtk_widget_class_bind_template_child(widget_class, DrtLibraryView, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtLibraryView, list);
    gtk_widget_class_bind_template_child(widget_class, DrtLibraryView, empty);
    gtk_widget_class_bind_template_child(widget_class, DrtLibraryView, usage);
    gtk_widget_class_bind_template_child(widget_class, DrtLibraryView, hint);
    gtk_widget_class_bind_template_child(widget_class, DrtLibraryView, clean_button);
    gtk_widget_class_bind_template_child(widget_class, DrtLibraryView, chosen_tools);
    gtk_widget_class_bind_template_child(widget_class, DrtLibraryView, menu);
    gtk_widget_class_bind_template_callback(widget_class, on_setup);
    gtk_widget_class_bind_template_callback(widget_class, on_bind);
    gtk_widget_class_bind_template_callback(widget_class, on_unbind);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_arrangement_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_search_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_stop_search);
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        gtk_widget_class_install_action(widget_class, actions[i].name, NULL, actions[i].activate);
}

static void drt_library_view_init(DrtLibraryView *self)
{
    self->shown = g_ptr_array_new();
    self->bound = g_hash_table_new(NULL, NULL);
    self->chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GListModel) orders = drt_order_list_new();
    gtk_drop_down_set_model(self->order, orders);
    self->rows = drt_row_list_new();
    g_autoptr(GtkNoSelection) model = gtk_no_selection_new(G_LIST_MODEL(self->rows));
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(model));
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_list_key), self);
    gtk_widget_add_controller(GTK_WIDGET(self->list), keys);
    g_signal_connect_after(self, "map", G_CALLBACK(show_sessions), NULL);
    g_signal_connect(self, "unmap", G_CALLBACK(drop_popover), NULL);
}
