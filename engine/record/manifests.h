/* The manifests by which a loader finds an agent, one for each architecture. Any thread. */
#pragma once

#include <json-glib/json-glib.h>

/* The paths of those in a folder whose names begin like this. */
GStrv drt_list_manifests(const char *folder, const char *prefix);

/* Both give NULL for what is no manifest, and the second takes that too. */
JsonNode *drt_manifest_read(const char *path);
JsonObject *drt_manifest_get_layer(JsonNode *root);

/* One of Drawtime's own, for a copy in another folder: its library's path is made absolute. */
JsonNode *drt_manifest_read_own(const char *path, GError **error);
