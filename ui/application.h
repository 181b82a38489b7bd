/* The application: its windows, its menu's actions and their keys. Main thread. */
#pragma once

#include <stdbool.h>

typedef struct _GtkApplication GtkApplication;

/* Runs the window until it is closed; the arguments are sessions to open. Returns the exit status.
 */
int drt_ui_main(int argc, char **argv);

/* A unique one takes the files of later commands, or hands its own to an earlier one. */
GtkApplication *drt_application_new(bool is_unique);
