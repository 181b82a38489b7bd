/* Where Drawtime's own parts are: in the build tree that holds the running executable, or else
 * where they were installed. Any thread. */
#pragma once

#include <glib.h>

typedef enum {
    DRT_PART_AGENTS, /* the folder that holds vulkan/implicit_layer.d */
    DRT_PART_WINDOW,
    DRT_PART_DEMO,
    DRT_PART_PROBE,
} DrtPart;

/* An absolute path, or NULL and an error if the part is not there. */
char *drt_part_dup_path(DrtPart part, GError **error);
