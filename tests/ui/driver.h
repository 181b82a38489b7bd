/* Drives the real window and reads what it shows. Main thread. */
#pragma once

#include "tests/widgets/desktop.h"
#include "ui/timeline-pane.h"
#include "ui/window.h"

/* Starts a display and the application, with a session library of their own. */
void driver_init(int *argc, char ***argv);

/* One window at a time; the other functions work on it. */
DrtWindow *open_window(void);
void close_window(void);
DrtWindow *get_window(void);
DrtDocument *get_document(void);
const DrtRecorderStatus *get_status(void);
/* The number of the frame being inspected, or DRT_NO_FRAME. */
uint32_t get_frame(void);

/* The first widget on show with this template id or type name; it must come to exist. */
gpointer find(const char *name);
gpointer find_in(gpointer parent, const char *name);
/* By its template id, on show or not: a row of the collapsed options, say. It must exist. */
gpointer find_hidden(const char *id);
/* The first label, cell or text view on show whose text holds this; or NULL. */
GtkWidget *find_text(gpointer parent, const char *text);
#define wait_for_text(name, text) drt_test_wait_until(find_text(find(name), text))
/* The value beside a name in the details; NULL if there is none. */
const char *get_fact(const char *name);
/* Whether the table's right edge falls between columns. */
gboolean cuts_no_column(GtkColumnView *view);
/* The clipboard's text. */
char *paste(void);

/* Until the worker has nothing left to do and the window has been drawn. */
void settle(void);
/* As xdotool names them, separated by spaces: "ctrl+f Right". */
void press(const char *keys);

/* Fills in the form and clicks Record. */
void launch(const char *program, const char *arguments);
void launch_built(const char *relative_path, const char *arguments);
/* In draw-call mode, without the window. Returns the session's path. */
char *record_workload(const char *scene);
/* By its name in ui/pages.c. */
void show_page(const char *name);
/* On the Timeline page. */
void open_session(const char *path);
/* The window on show with this type name; it must come to exist. */
gpointer wait_for_dialog(const char *type_name);
/* Any question; to that which leaving a recording raises, "cancel", "leave" or "quit". */
void answer(const char *response);
