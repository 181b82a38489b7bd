/* Where Drawtime's own parts are: in the build tree that holds the running executable, or else
 * where they were installed. Any thread. */
#pragma once

#include <glib.h>

/* Under each folder that the Vulkan loader searches. */
#define DRT_MANIFEST_FOLDER "/vulkan/implicit_layer.d/"

typedef enum {
    DRT_PART_AGENTS, /* the folder that holds DRT_MANIFEST_FOLDER */
    DRT_PART_COMMAND,
    DRT_PART_WINDOW,
    DRT_PART_DEMO,
    DRT_PART_PROBE,
    DRT_PART_CHECKUP,
    DRT_PART_CHECKUP_32, /* built with the 32-bit agent, and only then */
} DrtPart;

/* An absolute path, or NULL and an error if the part is not there. */
char *drt_part_dup_path(DrtPart part, GError **error);
