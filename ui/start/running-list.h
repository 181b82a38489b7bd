/* The programs that can be attached to, as they come and go, and the ways to make one so. It
 * activates "tab.attach" and "tab.await", and looks only while it is on show. Main thread. */
#pragma once

#include "engine/remote/machine.h"

#include <adwaita.h>

#define DRT_TYPE_RUNNING_LIST (drt_running_list_get_type())
G_DECLARE_FINAL_TYPE(DrtRunningList, drt_running_list, DRT, RUNNING_LIST, AdwBin)

/* NULL is this machine. */
void drt_running_list_set_machine(DrtRunningList *self, DrtMachine *machine);
void drt_running_list_show_error(DrtRunningList *self, const char *message);
