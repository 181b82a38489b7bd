/* The application: its windows, its menu's actions and their keys. Main thread. */
#pragma once

typedef struct _GtkApplication GtkApplication;

/* Runs the window until it is closed; the arguments are sessions to open. Returns the exit status.
 */
int drt_ui_main(int argc, char **argv);

GtkApplication *drt_application_new(void);
