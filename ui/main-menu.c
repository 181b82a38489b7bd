#include "ui/main-menu.h"

struct _DrtMainMenu {
    AdwBin parent_instance;
    GtkMenuButton *button;
    GMenuModel *menu;
};

G_DEFINE_FINAL_TYPE(DrtMainMenu, drt_main_menu, ADW_TYPE_BIN)

/* The popover exists only from the first click, and only in one window: GTK 4.8 frees a menu item's
 * shortcut twice when its accelerator is updated, as happens while a window closes. */
static void make_popover(GtkMenuButton *button, gpointer self)
{
    if (!gtk_menu_button_get_menu_model(button))
        gtk_menu_button_set_menu_model(button, DRT_MAIN_MENU(self)->menu);
}

static void drop_popover(DrtMainMenu *self)
{
    gtk_menu_button_set_menu_model(self->button, NULL);
}

static void drt_main_menu_class_init(DrtMainMenuClass *klass)
{
    gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass),
                                                DRT_RESOURCES "/main-menu.ui");
    gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), DrtMainMenu, button);
    gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), DrtMainMenu, menu);
}

static void drt_main_menu_init(DrtMainMenu *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_menu_button_set_create_popup_func(self->button, make_popover, self, NULL);
    g_signal_connect(self, "unrealize", G_CALLBACK(drop_popover), NULL);
}
