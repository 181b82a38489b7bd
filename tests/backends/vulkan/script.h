/* What a workload says that it executed: its journal (tests/workloads/journal.h), read back.
 *
 * Plain data: one thread at a time. */
#pragma once

#include "engine/wire/event.h"

#include <glib.h>

/* Where a command stands, which both a journal and a tree can tell. Strings are interned. */
typedef struct {
    DrtKind kind;
    const char *name;
    const char *pipeline; /* "" for none; in a journal, "?" for one without a name */
    const char *labels;   /* "/Outer/Inner" */
    guint buffer_depth;   /* 1 in a primary */
    bool in_render_pass;
} Place;

typedef struct {
    Place place;
    bool in_repeatable_secondary;
    GPtrArray *arguments; /* name, value, name, value... */
    GPtrArray *mentions;
} ScriptCommand;

typedef struct {
    guint device;
    guint queue;
    guint call; /* how many calls had submitted command buffers before it */
    bool is_timed;
    guint buffers; /* secondaries too */
    guint render_passes;
    int heavy;        /* an index into the commands, or -1 */
    GArray *commands; /* of ScriptCommand */
} ScriptSubmit;

typedef struct {
    GPtrArray *submits; /* by device, then by queue, then in order */
    guint calls;
    guint devices; /* that did work */
    guint64 counts[DRT_KIND_COUNT];
    GHashTable *pipelines; /* the set of their names */
    GString *facts;
    GPtrArray *links;   /* "0>1", sorted */
    GHashTable *values; /* by name, a GArray of gint64 */
} Script;

Script *script_parse(const char *text);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

/* There must be at least one of that name. The second gives the first of them. */
const GArray *script_get_values(const Script *script, const char *name);
gint64 script_get_value(const Script *script, const char *name);

/* For g_ptr_array_sort(). */
int compare_strings(gconstpointer a, gconstpointer b);
