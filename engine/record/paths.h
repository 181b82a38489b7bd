/* Where Drawtime's own parts are: in the build tree that holds the running executable, or else
 * where they were installed. Any thread. */
#pragma once

#include <glib.h>

typedef struct {
    const char *built; /* from the top of the build tree */
    const char *installed;
} DrtWhere;

typedef enum {
    DRT_PART_COMMAND,
    DRT_PART_WINDOW,
    DRT_PART_DEMO,
    DRT_PART_SCHEMAS, /* the folder of the compiled GSettings schema */
    DRT_PART_TRANSLATIONS,
} DrtPart;

/* Both give an absolute path, or NULL and an error if the file is not there. */
char *drt_where_dup_path(const DrtWhere *place, GError **error);
char *drt_part_dup_path(DrtPart part, GError **error);
