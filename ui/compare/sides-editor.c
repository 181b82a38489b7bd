#include "config.h"

#include "ui/compare/sides-editor.h"

#include "engine/analysis/compare/words.h"
#include "ui/compare/run-picker.h"
#include "ui/parts.h"

#define CHOICE_KEY "drt-choice"
#define MAX_LIST_PX 150

struct _DrtSidesEditor {
    GtkBox parent_instance;
    GtkBox *lists[DRT_SIDES];
    GHashTable *titles; /* by path */
};

G_DEFINE_FINAL_TYPE(DrtSidesEditor, drt_sides_editor, GTK_TYPE_BOX)

static DrtRunChoice *get_choice(GtkWidget *row)
{
    return g_object_get_data(G_OBJECT(row), CHOICE_KEY);
}

static DrtSidesEditor *get_editor(GtkWidget *row)
{
    return DRT_SIDES_EDITOR(gtk_widget_get_ancestor(row, DRT_TYPE_SIDES_EDITOR));
}

static void clear_choice(gpointer choice)
{
    g_free((char *)((DrtRunChoice *)choice)->path);
}

static void free_choice(gpointer choice)
{
    clear_choice(choice);
    g_free(choice);
}

GArray *drt_sides_editor_dup_choices(DrtSidesEditor *self)
{
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(DrtRunChoice));
    g_array_set_clear_func(choices, clear_choice);
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        for (GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self->lists[side])); row;
             row = gtk_widget_get_next_sibling(row)) {
            DrtRunChoice choice = *get_choice(row);
            choice.path = g_strdup(choice.path);
            g_array_append_val(choices, choice);
        }
    }
    return choices;
}

char *drt_sides_editor_dup_name(DrtSidesEditor *self, const char *path)
{
    const char *title = g_hash_table_lookup(self->titles, path);
    if (title && *title)
        return g_strdup(title);
    char *name = g_filename_display_basename(path);
    if (g_str_has_suffix(name, DRT_SESSION_SUFFIX))
        name[strlen(name) - strlen(DRT_SESSION_SUFFIX)] = 0;
    return name;
}

void drt_sides_editor_set_titles(DrtSidesEditor *self, GHashTable *titles)
{
    g_hash_table_unref(self->titles);
    self->titles = g_hash_table_ref(titles);
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        for (GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self->lists[side])); row;
             row = gtk_widget_get_next_sibling(row)) {
            g_autofree char *name = drt_sides_editor_dup_name(self, get_choice(row)->path);
            drt_label_update(GTK_LABEL(gtk_widget_get_first_child(row)), name);
        }
    }
}

static void on_remove(GtkWidget *row)
{
    DrtSidesEditor *self = get_editor(row);
    gtk_box_remove(self->lists[get_choice(row)->side], row);
    g_signal_emit_by_name(self, "changed");
}

static void on_move(GtkWidget *row)
{
    DrtRunChoice moved = *get_choice(row);
    moved.side = !moved.side;
    drt_sides_editor_add(get_editor(row), &moved);
    on_remove(row);
}

void drt_sides_editor_swap(DrtSidesEditor *self)
{
    g_autoptr(GArray) choices = drt_sides_editor_dup_choices(self);
    for (guint i = 0; i < choices->len; i++) {
        DrtRunChoice *choice = &g_array_index(choices, DrtRunChoice, i);
        GtkBox *list = self->lists[choice->side];
        gtk_box_remove(list, gtk_widget_get_first_child(GTK_WIDGET(list)));
        choice->side = !choice->side;
        drt_sides_editor_add(self, choice);
    }
    g_signal_emit_by_name(self, "changed");
}

static void on_range_changed(GtkWidget *row, GtkEditable *entry)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^\\s*(?:([0-9]{1,9})\\s*[-–]\\s*([0-9]{0,9}))?\\s*$", gtk_editable_get_text(entry), 0, 0);
    const guint found = g_strv_length(parts);
    const gboolean is_range = found >= 3;
    const uint32_t first = is_range ? g_ascii_strtoull(parts[1], NULL, 10) : 0;
    const uint32_t last =
        is_range && *parts[2] ? g_ascii_strtoull(parts[2], NULL, 10) : UINT32_MAX - 2;
    const gboolean is_valid = (!found || !*parts[0]) && first <= last;
    (is_valid ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(GTK_WIDGET(entry), "error");
    if (!is_valid)
        return;
    get_choice(row)->first = first;
    get_choice(row)->count = is_range ? last - first + 1 : UINT32_MAX;
    g_signal_emit_by_name(get_editor(row), "changed");
}

static void add_button(GtkWidget *row, const char *icon, const char *tooltip, GCallback clicked)
{
    GtkWidget *button = drt_icon_button_new(icon, tooltip);
    g_signal_connect_swapped(button, "clicked", clicked, row);
    gtk_box_append(GTK_BOX(row), button);
}

void drt_sides_editor_add(DrtSidesEditor *self, const DrtRunChoice *choice)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
    DrtRunChoice *own = g_memdup2(choice, sizeof *choice);
    own->path = g_strdup(choice->path);
    g_object_set_data_full(G_OBJECT(row), CHOICE_KEY, own, free_choice);

    g_autofree char *name = drt_sides_editor_dup_name(self, choice->path);
    g_autofree char *path = g_filename_display_name(choice->path);
    gtk_box_append(GTK_BOX(row),
                   g_object_new(GTK_TYPE_LABEL, "label", name, "tooltip-text", path, "xalign", 0.0,
                                "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));

    const char *hint =
        _("Frames to compare, such as 100-600 or 100-. Empty is all but the warm-up.");
    g_autofree char *range =
        choice->count == UINT32_MAX ? g_strdup("")
        : choice->count >= UINT32_MAX - 1 - choice->first
            ? g_strdup_printf("%u-", choice->first)
            : g_strdup_printf("%u-%u", choice->first, choice->first + choice->count - 1);
    GtkWidget *entry =
        g_object_new(GTK_TYPE_ENTRY, "text", range, "placeholder-text", _("After warm-up"),
                     "width-chars", 13, "max-width-chars", 13, "tooltip-text", hint, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, hint, -1);
    g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_range_changed), row);
    gtk_box_append(GTK_BOX(row), entry);
    add_button(row, choice->side ? "go-previous-symbolic" : "go-next-symbolic",
               _("Move to the Other Side"), G_CALLBACK(on_move));
    add_button(row, "list-remove-symbolic", _("Leave Out"), G_CALLBACK(on_remove));
    gtk_box_append(self->lists[choice->side], row);
}

static void on_picked(gpointer picker, const char *path)
{
    DrtSidesEditor *self = get_editor(picker);
    DrtSide side = gtk_widget_is_ancestor(picker, gtk_widget_get_last_child(GTK_WIDGET(self)));
    drt_sides_editor_add(self, &(DrtRunChoice){.path = path, side, .count = UINT32_MAX});
    g_signal_emit_by_name(self, "changed");
}

static void drt_sides_editor_finalize(GObject *object)
{
    g_hash_table_unref(DRT_SIDES_EDITOR(object)->titles);
    G_OBJECT_CLASS(drt_sides_editor_parent_class)->finalize(object);
}

static void drt_sides_editor_class_init(DrtSidesEditorClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_sides_editor_finalize;
    g_signal_new("changed", DRT_TYPE_SIDES_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void drt_sides_editor_init(DrtSidesEditor *self)
{
    self->titles = g_hash_table_new(g_str_hash, g_str_equal);
    g_object_set(self, "homogeneous", TRUE, "spacing", 24, NULL);
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        GtkBox *column = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 4));
        GtkBox *top = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));
        GtkWidget *title = drt_paragraph_new(drt_side_get_label(side), "heading");
        gtk_widget_set_hexpand(title, TRUE);
        gtk_box_append(top, title);
        gtk_box_append(top, drt_run_picker_new(on_picked));
        self->lists[side] = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 4));
        gtk_box_append(column, GTK_WIDGET(top));
        gtk_box_append(column, g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->lists[side],
                                            "hscrollbar-policy", GTK_POLICY_NEVER,
                                            "propagate-natural-height", TRUE, "max-content-height",
                                            MAX_LIST_PX, NULL));
        gtk_box_append(GTK_BOX(self), GTK_WIDGET(column));
    }
}
