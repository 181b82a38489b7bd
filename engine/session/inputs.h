/* Text and files that come from outside. Any thread. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* As g_strlcpy(), but the copy is valid UTF-8, also where it is cut. */
void drt_copy_valid_text(char *to, const char *text, size_t size_bytes);

/* Why it is no regular file that can be read, as a translated phrase. Else NULL, and its status. */
const char *drt_explain_unreadable(const char *path, struct stat *status);
