#include "config.h"

#include "ui/page-switcher.h"

#include <glib/gi18n.h>

/* From the widest to the narrowest. */
typedef enum {
    LOOK_FULL,
    LOOK_TITLES,
    LOOK_ONE_TITLE, /* the other pages have icons */
    LOOK_MENU,
    LOOK_COUNT
} Look;

struct _DrtPageSwitcher {
    GtkWidget parent_instance;
    GtkWidget *looks[LOOK_COUNT];
    GtkLabel *menu_title;
    GSimpleAction *action;
    guint hidden; /* a bit for each page */
    Look look;
    int bar_width; /* when that look was chosen */
};

G_DEFINE_FINAL_TYPE(DrtPageSwitcher, drt_page_switcher, GTK_TYPE_WIDGET)

void drt_page_switcher_set_page(DrtPageSwitcher *self, const DrtPage *page)
{
    g_simple_action_set_state(self->action, g_variant_new_string(page->name));
    gtk_label_set_text(self->menu_title, _(page->title));
}

static void show_pages(DrtPageSwitcher *self, guint hidden)
{
    self->hidden = hidden;
    self->bar_width = 0;
    g_autoptr(GMenu) menu = g_menu_new();
    for (guint i = 0; drt_pages[i]; i++) {
        g_autofree char *target = g_strconcat("switcher.page::", drt_pages[i]->name, NULL);
        if (!(hidden >> i & 1))
            g_menu_append(menu, _(drt_pages[i]->title), target);
    }
    gtk_menu_button_set_menu_model(GTK_MENU_BUTTON(self->looks[LOOK_MENU]), G_MENU_MODEL(menu));
    for (Look look = 0; look < LOOK_MENU; look++) {
        GtkWidget *button = gtk_widget_get_first_child(self->looks[look]);
        for (guint i = 0; button; i++, button = gtk_widget_get_next_sibling(button))
            gtk_widget_set_visible(button, !(hidden >> i & 1));
    }
}

void drt_page_switcher_suit(DrtPageSwitcher *self, DrtDocument *document)
{
    guint hidden = 0;
    guint count = 0;
    for (; drt_pages[count]; count++)
        hidden |= (guint)!drt_page_applies(drt_pages[count], document) << count;
    const gboolean has_pages = hidden != (1U << count) - 1;
    if (hidden != self->hidden)
        show_pages(self, hidden);
    gtk_widget_set_visible(GTK_WIDGET(self), has_pages);
}

static void on_chosen(GtkWidget *widget, GVariant *name)
{
    gtk_widget_activate_action_variant(widget, "session.show-page", name);
}

static int get_width(GtkWidget *look)
{
    int width;
    gtk_widget_measure(look, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
    return width;
}

static void drt_page_switcher_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                      int *minimum, int *natural, int *minimum_baseline,
                                      int *natural_baseline)
{
    DrtPageSwitcher *self = DRT_PAGE_SWITCHER(widget);
    gtk_widget_measure(self->looks[LOOK_FULL], orientation, -1, minimum, natural, NULL, NULL);
    if (orientation == GTK_ORIENTATION_HORIZONTAL)
        *minimum = get_width(self->looks[LOOK_MENU]);
}

/* Buttons come and go beside it. It then stays in the middle of the bar, and does not grow. */
static void drt_page_switcher_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    DrtPageSwitcher *self = DRT_PAGE_SWITCHER(widget);
    GtkWidget *bar = gtk_widget_get_ancestor(widget, ADW_TYPE_HEADER_BAR) ?: widget;
    Look chosen = gtk_widget_get_width(bar) == self->bar_width ? self->look : LOOK_FULL;
    while (chosen < LOOK_MENU && get_width(self->looks[chosen]) > width)
        chosen++;
    for (Look look = 0; look < LOOK_COUNT; look++)
        gtk_widget_set_child_visible(self->looks[look], look == chosen);
    self->look = chosen;
    self->bar_width = gtk_widget_get_width(bar);

    graphene_point_t middle;
    if (!gtk_widget_compute_point(bar, widget, &GRAPHENE_POINT_INIT(self->bar_width / 2.0F, 0),
                                  &middle))
        middle.x = 0;
    const int look_width = chosen == LOOK_MENU ? width : get_width(self->looks[chosen]);
    const int x = CLAMP((int)middle.x - look_width / 2, 0, width - look_width);
    gtk_widget_size_allocate(self->looks[chosen], &(GtkAllocation){x, 0, look_width, height}, -1);
}

static void drt_page_switcher_dispose(GObject *object)
{
    for (Look look = 0; look < LOOK_COUNT; look++)
        g_clear_pointer(&DRT_PAGE_SWITCHER(object)->looks[look], gtk_widget_unparent);
    G_OBJECT_CLASS(drt_page_switcher_parent_class)->dispose(object);
}

static void drt_page_switcher_class_init(DrtPageSwitcherClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = drt_page_switcher_dispose;
    GTK_WIDGET_CLASS(klass)->measure = drt_page_switcher_measure;
    GTK_WIDGET_CLASS(klass)->size_allocate = drt_page_switcher_size_allocate;
}

static GtkWidget *make_button(const DrtPage *page, Look look)
{
    g_autofree char *key = gtk_accelerator_get_label(page->key, GDK_ALT_MASK);
    g_autofree char *tooltip = g_strdup_printf("%s (%s)", _(page->title), key);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    GtkWidget *button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "child", box, "has-frame", FALSE,
                                     "tooltip-text", tooltip, "focus-on-click", FALSE, NULL);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", page->name);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "switcher.page");
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _(page->title), -1);
    if (look != LOOK_TITLES)
        gtk_box_append(GTK_BOX(box), gtk_image_new_from_icon_name(page->icon));
    gtk_box_append(GTK_BOX(box), gtk_label_new(_(page->title)));
    if (look == LOOK_ONE_TITLE)
        g_object_bind_property(button, "active", gtk_widget_get_last_child(box), "visible",
                               G_BINDING_SYNC_CREATE);
    return button;
}

static void drt_page_switcher_init(DrtPageSwitcher *self)
{
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    g_autoptr(GSimpleAction) action =
        g_simple_action_new_stateful("page", G_VARIANT_TYPE_STRING, g_variant_new_string(""));
    g_signal_connect_swapped(action, "change-state", G_CALLBACK(on_chosen), self);
    g_action_map_add_action(G_ACTION_MAP(group), G_ACTION(action));
    gtk_widget_insert_action_group(GTK_WIDGET(self), "switcher", G_ACTION_GROUP(group));
    self->action = action;

    self->menu_title = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    self->looks[LOOK_MENU] =
        g_object_new(GTK_TYPE_MENU_BUTTON, "child", self->menu_title, "always-show-arrow", TRUE,
                     "tooltip-text", _("Pages"), "halign", GTK_ALIGN_CENTER, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->looks[LOOK_MENU]),
                                   GTK_ACCESSIBLE_PROPERTY_LABEL, _("Pages"), -1);
    gtk_widget_set_parent(self->looks[LOOK_MENU], GTK_WIDGET(self));
    gtk_widget_set_child_visible(self->looks[LOOK_MENU], FALSE);

    for (Look look = 0; look < LOOK_MENU; look++) {
        GtkWidget *box = g_object_new(GTK_TYPE_BOX, "spacing", 2, "halign", GTK_ALIGN_CENTER, NULL);
        gtk_widget_add_css_class(box, "page-switcher");
        if (look != LOOK_FULL)
            gtk_widget_add_css_class(box, "tight");
        for (const DrtPage *const *page = drt_pages; *page; page++)
            gtk_box_append(GTK_BOX(box), make_button(*page, look));
        gtk_widget_set_parent(box, GTK_WIDGET(self));
        gtk_widget_set_child_visible(box, look == LOOK_FULL);
        self->looks[look] = box;
    }
    show_pages(self, 0);
}
