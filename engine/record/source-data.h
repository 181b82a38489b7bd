/* Files that a source needs and that Drawtime does not ship: the user fetches one, and has it
 * installed. Any thread; it waits for the disk. */
#pragma once

#include <gio/gio.h>

#define DRT_MAX_SOURCE_DATA_BYTES (64u << 20)

/* Checks the content and keeps a copy. Returns a sentence on what was installed where. The error's
 * message is the cause and the next step, to follow the file's name. */
typedef char *(*DrtInstallFunc)(GBytes *content, GError **error);

/* Refuses what is no regular file, or too large, with such a message. */
GBytes *drt_source_data_read(const char *path, GError **error);

/* Hands the file to the source that knows it, and returns that one's sentence. */
char *drt_source_data_install(const char *path, GError **error);
