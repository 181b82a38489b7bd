#include "ui/main-menu.h"

struct _DrtMainMenu {
    AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE(DrtMainMenu, drt_main_menu, ADW_TYPE_BIN)

static void drt_main_menu_class_init(DrtMainMenuClass *klass)
{
    gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass),
                                                DRT_RESOURCES "/main-menu.ui");
}

static void drt_main_menu_init(DrtMainMenu *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
