#include "ui/spoken-names.h"

#include "ui/tab-order.h"
#include "ui/text-cell.h"

static const char *get_text(GtkWidget *widget)
{
    return GTK_IS_LABEL(widget)         ? gtk_label_get_text(GTK_LABEL(widget))
           : GTK_IS_INSCRIPTION(widget) ? gtk_inscription_get_text(GTK_INSCRIPTION(widget))
           : DRT_IS_TEXT_CELL(widget)   ? drt_text_cell_get_text(DRT_TEXT_CELL(widget))
                                        : NULL;
}

static void collect(GtkWidget *widget, GStrvBuilder *texts)
{
    if (!gtk_widget_get_visible(widget) || !gtk_widget_get_child_visible(widget) ||
        GTK_IS_POPOVER(widget))
        return;
    const char *text = get_text(widget);
    if (text && *text)
        g_strv_builder_add(texts, text);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        collect(child, texts);
}

/* All the text on show in a widget, after the first few pieces. */
static char *dup_words(GtkWidget *widget, guint skipped)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    collect(widget, builder);
    g_auto(GStrv) texts = g_strv_builder_end(builder);
    return g_strjoinv(", ", texts + MIN(skipped, g_strv_length(texts)));
}

/* Takes the text. Returns whether there was any. */
static gboolean tell(GtkWidget *widget, GtkAccessibleProperty property, char *text)
{
    const gboolean has_text = *text != '\0';
    if (has_text)
        gtk_accessible_update_property(GTK_ACCESSIBLE(widget), property, text, -1);
    g_free(text);
    return has_text;
}

static void name_after(GtkWidget *widget, GtkWidget *other)
{
    gtk_accessible_update_relation(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                   other, NULL, -1);
}

/* GTK has no other way to ask. */
static gboolean has_name(gpointer accessible)
{
    return gtk_test_accessible_has_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL);
}

/* An empty name is passed over, whereas a missing one is spoken as that of the class. */
static void silence(gpointer accessible)
{
    if (!has_name(accessible))
        gtk_accessible_update_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL, "", -1);
}

static void silence_container(GtkWidget *widget)
{
    GtkWidget *parent = gtk_widget_get_parent(widget);
    if (GTK_IS_STACK(parent))
        silence(gtk_stack_get_page(GTK_STACK(parent), widget));
    if (GTK_IS_LIST_BOX(widget) || g_str_equal(G_OBJECT_TYPE_NAME(widget), "AdwGizmo"))
        silence(widget);
}

static void name_button(GtkWidget *button)
{
    GtkWidget *parent = gtk_widget_get_parent(button);
    if (GTK_IS_DROP_DOWN(parent)) {
        name_after(button, parent);
        tell(button, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, dup_words(button, 0));
    } else if (GTK_IS_MENU_BUTTON(parent)) {
        tell(parent, GTK_ACCESSIBLE_PROPERTY_LABEL, dup_words(button, 0));
    } else if (gtk_button_get_label(GTK_BUTTON(button))
                   ? tell(button, GTK_ACCESSIBLE_PROPERTY_LABEL, dup_words(button, 0))
                   : has_name(button)) {
        gtk_accessible_reset_relation(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
    }
}

/* Each cell after its column's title. */
static char *dup_cells(GtkWidget *row, GtkWidget *table)
{
    GString *text = g_string_new(NULL);
    GtkWidget *title = gtk_widget_get_first_child(gtk_widget_get_first_child(table));
    for (GtkWidget *cell = gtk_widget_get_first_child(row); cell && title;
         cell = gtk_widget_get_next_sibling(cell), title = gtk_widget_get_next_sibling(title)) {
        g_autofree char *name = dup_words(title, 0);
        g_autofree char *value = dup_words(cell, 0);
        if (*value && text->len)
            g_string_append_printf(text, ", %s %s", name, value);
        else
            g_string_append(text, value);
    }
    return g_string_free(text, FALSE);
}

static void name_row(GtkWidget *row)
{
    GtkWidget *table = gtk_widget_get_ancestor(row, GTK_TYPE_COLUMN_VIEW);
    if (ADW_IS_PREFERENCES_ROW(row))
        tell(row, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, dup_words(row, 1));
    else
        tell(row, GTK_ACCESSIBLE_PROPERTY_LABEL, table ? dup_cells(row, table) : dup_words(row, 0));
}

/* Rows are many and change often, so only the one with the focus gets a name. */
static void on_focus(GtkWindow *window)
{
    GtkWidget *focus = gtk_window_get_focus(window);
    if (!focus)
        return;
    GtkWidget *row = drt_find_row(focus);
    GtkWidget *caption = gtk_widget_get_prev_sibling(focus);
    if (GTK_IS_BUTTON(focus))
        name_button(focus);
    if (row == focus)
        name_row(row);
    else if (row && !ADW_IS_ENTRY_ROW(row) && (GTK_IS_BUTTON(focus) || GTK_IS_CHECK_BUTTON(focus)))
        tell(focus, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, dup_words(row, 0));
    else if (GTK_IS_TEXT(focus) && ADW_IS_ENTRY_ROW(row))
        gtk_accessible_update_property(GTK_ACCESSIBLE(focus), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                       gtk_editable_get_text(GTK_EDITABLE(focus)), -1);
    else if (!GTK_IS_BUTTON(focus) && gtk_widget_get_ancestor(focus, ADW_TYPE_TAB_BAR))
        tell(focus, GTK_ACCESSIBLE_PROPERTY_LABEL, dup_words(focus, 0));
    else if (GTK_IS_LABEL(focus) && GTK_IS_LABEL(caption))
        tell(focus, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, dup_words(caption, 0));
}

static gboolean on_map(GSignalInvocationHint *hint, guint count, const GValue *values,
                       gpointer data)
{
    GtkWidget *widget = g_value_get_object(&values[0]);
    silence_container(widget);
    if (GTK_IS_BUTTON(widget)) {
        name_button(widget);
    } else if (GTK_IS_CHECK_BUTTON(widget) &&
               gtk_check_button_get_use_underline(GTK_CHECK_BUTTON(widget))) {
        tell(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, dup_words(widget, 0));
    } else if (GTK_IS_LIST_VIEW(widget) && GTK_IS_COLUMN_VIEW(gtk_widget_get_parent(widget))) {
        name_after(widget, gtk_widget_get_parent(widget));
    } else if (GTK_IS_WINDOW(widget)) {
        g_signal_handlers_disconnect_by_func(widget, on_focus, NULL);
        g_signal_connect(widget, "notify::focus-widget", G_CALLBACK(on_focus), NULL);
    }
    return TRUE;
}

void drt_name_entry_rows(GtkWidget *widget)
{
    if (ADW_IS_ENTRY_ROW(widget)) {
        GtkWidget *text = GTK_WIDGET(gtk_editable_get_delegate(GTK_EDITABLE(widget)));
        g_object_set(text, "accessible-role", GTK_ACCESSIBLE_ROLE_TEXT_BOX, NULL);
        tell(text, GTK_ACCESSIBLE_PROPERTY_LABEL,
             g_strdup(adw_preferences_row_get_title(ADW_PREFERENCES_ROW(widget))));
    }
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        drt_name_entry_rows(child);
}

void drt_complete_spoken_names(void)
{
    g_type_class_unref(g_type_class_ref(GTK_TYPE_WIDGET));
    g_signal_add_emission_hook(g_signal_lookup("map", GTK_TYPE_WIDGET), 0, on_map, NULL, NULL);
}
