/* The dialog for a saved session's name, tags and notes. Main thread. */
#pragma once

#include <adwaita.h>

#define DRT_TYPE_ABOUT_SESSION (drt_about_session_get_type())
G_DECLARE_FINAL_TYPE(DrtAboutSession, drt_about_session, DRT, ABOUT_SESSION, AdwWindow)

void drt_about_session_present(GtkWidget *parent, const char *path);
