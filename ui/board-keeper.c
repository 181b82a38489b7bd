#include "ui/board-keeper.h"

#include "ui/preferences.h"

typedef struct {
    uint32_t stream;
    DrtCounterBoard *board;
} LoadJob;

struct DrtBoardKeeper {
    DrtBoardChanged changed;
    gpointer data;
    uint32_t stream; /* these two as last asked for */
    uint64_t revision;
    DrtCounterBoard *loaded;
    GHashTable *wishes;     /* of DrtShownWish, by id */
    DrtCounterBoard *board; /* the loaded one with the wishes */
};

static void apply_wishes(DrtBoardKeeper *self, gboolean affects_values)
{
    g_clear_pointer(&self->board, drt_counter_board_unref);
    if (self->loaded)
        self->board = drt_counter_board_with(self->loaded, self->wishes);
    self->changed(self->data, affects_values);
}

static gboolean run_load(gpointer data, DrtSession *session, GError **error)
{
    LoadJob *job = data;
    job->board = drt_counter_board_load(session, job->stream, error);
    return job->board != NULL;
}

static void on_loaded(gpointer owner, gpointer data)
{
    DrtBoardKeeper *self = owner;
    LoadJob *job = data;
    if (job->stream != self->stream)
        return;
    g_clear_pointer(&self->loaded, drt_counter_board_unref);
    self->loaded = g_steal_pointer(&job->board);
    apply_wishes(self, TRUE);
}

static void load_job_free(gpointer data)
{
    g_clear_pointer(&((LoadJob *)data)->board, drt_counter_board_unref);
    g_free(data);
}

static const DrtJobType load_job = {run_load, on_loaded, load_job_free};

void drt_board_keeper_load(DrtBoardKeeper *self, DrtWorker *worker, const DrtStream *stream)
{
    if (stream->id != self->stream) {
        g_clear_pointer(&self->loaded, drt_counter_board_unref);
        apply_wishes(self, FALSE);
    }
    self->stream = stream->id;
    self->revision = stream->counter_revision;
    drt_worker_submit(worker, &load_job, self, g_memdup2(&(LoadJob){stream->id}, sizeof(LoadJob)));
}

gboolean drt_board_keeper_is_current(DrtBoardKeeper *self, const DrtStream *stream)
{
    return stream->id == self->stream && stream->counter_revision == self->revision;
}

DrtCounterBoard *drt_board_keeper_get(DrtBoardKeeper *self)
{
    return self->board;
}

static void add_wish(DrtBoardKeeper *self, const char *id, DrtShown where, gboolean shown)
{
    if (!g_hash_table_contains(self->wishes, id))
        g_hash_table_insert(self->wishes, g_strdup(id), g_new0(DrtShownWish, 1));
    DrtShownWish *wish = g_hash_table_lookup(self->wishes, id);
    wish->shown = shown ? wish->shown | where : wish->shown & ~where;
    wish->hidden = shown ? wish->hidden & ~where : wish->hidden | where;
}

void drt_board_keeper_show(DrtBoardKeeper *self, const char *id, DrtShown where, gboolean shown)
{
    add_wish(self, id, where, shown);
    if (where == DRT_SHOWN_PINNED)
        drt_preferences_set_listed(DRT_PINNED_COUNTERS_KEY, id, shown);
    apply_wishes(self, where == DRT_SHOWN_AS_COLUMN);
}

DrtBoardKeeper *drt_board_keeper_new(DrtBoardChanged changed, gpointer data)
{
    DrtBoardKeeper *self = g_new(DrtBoardKeeper, 1);
    *self = (DrtBoardKeeper){changed, data};
    self->wishes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) pinned = g_settings_get_strv(drt_preferences_get(), DRT_PINNED_COUNTERS_KEY);
    for (char **id = pinned; *id; id++)
        add_wish(self, *id, DRT_SHOWN_PINNED, TRUE);
    return self;
}

void drt_board_keeper_free(DrtBoardKeeper *self)
{
    g_clear_pointer(&self->loaded, drt_counter_board_unref);
    g_clear_pointer(&self->board, drt_counter_board_unref);
    g_hash_table_unref(self->wishes);
    g_free(self);
}
