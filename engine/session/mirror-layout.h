/* What a mirror and its replica agree on: the tables, and how their changes are spelt.
 *
 * A change is a number, twice its table's index and 1 more for a deletion, and then a value for
 * each column, or for a deletion each of the key's. A value is its SQLite type and then a number:
 * itself, its bits, or the count of the bytes that follow. Numbers are as in columns.h.
 *
 * Private to engine/session. The writer's thread. */
#pragma once

#include "engine/session/database.h"

typedef struct {
    const char *name;
    GPtrArray *columns; /* of names; a row id counts as one */
    GPtrArray *key;     /* empty for `session`, whose one row is only ever updated */
} DrtMirroredTable;

typedef struct {
    GStringChunk *pool;
    GArray *tables;
} DrtLayout;

DrtLayout drt_layout_read(DrtDatabase *database);
void drt_layout_clear(DrtLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtLayout, drt_layout_clear)

/* Each name goes in place of the format's "%s". The text lasts as long as the layout. */
const char *drt_layout_join(const DrtLayout *layout, const GPtrArray *names, const char *format);
