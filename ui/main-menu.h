/* The primary menu's button, the same in every header bar. Main thread. */
#pragma once

#include <adwaita.h>

#define DRT_TYPE_MAIN_MENU (drt_main_menu_get_type())
G_DECLARE_FINAL_TYPE(DrtMainMenu, drt_main_menu, DRT, MAIN_MENU, AdwBin)
