/* JSON as Drawtime writes it: indented, valid, and safe on a terminal. Any thread. */
#pragma once

#include <json-glib/json-glib.h>

/* It ends with a newline. */
char *drt_json_dup_text(JsonNode *root);
