/* The session library: the folder for recordings that were given no file name. Any thread. */
#pragma once

#include "engine/session/model.h"

/* $XDG_DATA_HOME/drawtime/sessions. It may not exist yet. */
char *drt_library_dup_folder(void);

/* Creates an empty file with a new name, "vkcube-2027-01-02-081500.drawtime", so that two
 * recordings never collide, and returns its path. The recorder calls this itself. */
char *drt_library_reserve(const char *program_name, GError **error);

/* The file's name without its suffix, if someone chose it; NULL for a name made as above. */
char *drt_library_dup_given_name(const char *path);
