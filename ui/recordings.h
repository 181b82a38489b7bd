/* The sessions in the library, the latest first. Start on the main thread. */
#pragma once

#include <gio/gio.h>

void drt_recordings_list_async(GAsyncReadyCallback callback, gpointer data);
/* Of GFileInfo with a name, a display name, a size and a time of modification. A library that
 * cannot be read is empty. */
GPtrArray *drt_recordings_list_finish(GAsyncResult *result);

/* Its name without the date and the suffix: "vkcube". */
char *drt_recording_dup_title(GFileInfo *recording);
