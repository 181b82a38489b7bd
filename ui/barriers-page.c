/* The Barriers page. */
#include "config.h"

#include "engine/analysis/barriers.h"
#include "engine/analysis/saying.h"
#include "ui/list-page.h"

#include <glib/gi18n.h>

#define DRT_TYPE_BARRIERS_PAGE (drt_barriers_page_get_type())
G_DECLARE_FINAL_TYPE(DrtBarriersPage, drt_barriers_page, DRT, BARRIERS_PAGE, DrtListPage)

enum {
    BY_PLACE,
    BY_KIND,
};

struct _DrtBarriersPage {
    DrtListPage parent_instance;
    DrtBarriers *barriers;
    guint grouping;
    gboolean must_reveal;
};

G_DEFINE_FINAL_TYPE(DrtBarriersPage, drt_barriers_page, DRT_TYPE_LIST_PAGE)

typedef struct {
    uint32_t stream;
    DrtFrameRange range;
    gboolean by_place;
    DrtBarriers *barriers;
} Job;

enum {
    COLUMN_PLACE,
    COLUMN_TIME,
    COLUMN_SHARE,
    COLUMN_CALLS,
    COLUMN_DRAINS,
    COLUMN_FROM,
    COLUMN_TO,
    COLUMN_LAYOUTS,
};

static const DrtTableColumn columns[] = {
    [COLUMN_PLACE] = {N_("Place"), 210, DRT_CELLS_SWATCH | DRT_CELLS_EXPAND},
    [COLUMN_TIME] = {N_("Per Frame"), 90, DRT_CELLS_NUMBER},
    [COLUMN_SHARE] = {N_("Share"), 120, DRT_CELLS_BAR | DRT_CELLS_DIM},
    [COLUMN_CALLS] = {N_("Calls"), 60, DRT_CELLS_NUMBER},
    [COLUMN_DRAINS] = {N_("Drains"), 70},
    [COLUMN_FROM] = {N_("Waits For"), 190, DRT_CELLS_EXPAND},
    [COLUMN_TO] = {N_("Holds Up"), 190, DRT_CELLS_EXPAND},
    [COLUMN_LAYOUTS] = {N_("Layout Changes"), 180, DRT_CELLS_EXPAND | DRT_CELLS_DIM},
};

static void fill(gpointer data, guint row, guint column, DrtTableCell *cell)
{
    const DrtBarriers *barriers = DRT_BARRIERS_PAGE(data)->barriers;
    const DrtBarrierGroup *group = &barriers->groups[row];
    g_autofree char *place = NULL;
    cell->hue = drt_hues_get(drt_document_get_hues(drt_pane_get_document(data)), group->colour,
                             DRT_KIND_BARRIER);
    switch (column) {
    case COLUMN_PLACE:
        place = drt_barrier_group_dup_place(group);
        g_string_assign(cell->text, place);
        cell->number = 1;
        break;
    case COLUMN_TIME:
        drt_table_cell_set_duration(cell, drt_barriers_get_frame_ns(barriers, &group->sum));
        break;
    case COLUMN_SHARE:
        drt_table_cell_set_share(cell, drt_barriers_get_share(barriers, &group->sum));
        break;
    case COLUMN_CALLS:
        drt_table_cell_set_count(cell, drt_barriers_get_per_frame(barriers, group->sum.count));
        break;
    case COLUMN_DRAINS:
        g_string_assign(cell->text, group->drains ? _("Yes") : "");
        cell->warns = group->drains;
        break;
    default:
        g_string_assign(cell->text, column == COLUMN_FROM ? group->from
                                    : column == COLUMN_TO ? group->to
                                                          : group->layouts);
    }
}

static uint64_t get_key(gpointer data, guint row)
{
    const DrtBarrierGroup *group = &DRT_BARRIERS_PAGE(data)->barriers->groups[row];
    const char *texts[] = {group->command, group->from, group->to, group->layouts};
    uint64_t key = drt_hash_mix(group->place, group->pass_id);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        key = drt_hash_mix(key, g_str_hash(texts[i]));
    return key;
}

static void add_count(DrtFactList *facts, const char *name, const DrtBarriers *barriers,
                      uint64_t count)
{
    if (count)
        drt_fact_list_add(
            facts, name,
            drt_format_counter(drt_barriers_get_per_frame(barriers, count), DRT_UNIT_COUNT).text);
}

static void describe(DrtListPage *page, guint row, DrtRowDetails *details)
{
    const DrtBarriers *barriers = DRT_BARRIERS_PAGE(page)->barriers;
    const DrtBarrierGroup *group = &barriers->groups[row];
    DrtFactList *facts = details->facts;
    details->title = drt_barrier_group_dup_place(group);
    details->subtitle = group->command;
    details->links[0] = _("Show the Longest");

    if (group->drains)
        drt_fact_list_add(facts, _("Drains the GPU"),
                          _("No later work starts until all earlier work has ended. Narrower "
                            "stages would let them overlap."));
    drt_fact_list_add(facts, _("Waits for"), group->from);
    drt_fact_list_add(facts, _("Holds up"), group->to);
    g_autofree char *layouts = g_strdup(group->layouts);
    for (char *comma = layouts; (comma = strstr(comma, ", "));)
        *++comma = '\n';
    drt_fact_list_add(facts, _("Layout changes"), layouts);
    drt_fact_list_add(facts, _("Time per frame"),
                      drt_format_duration(drt_barriers_get_frame_ns(barriers, &group->sum)).text);
    drt_fact_list_add(facts, _("Longest"), drt_format_duration(group->max_ns).text);
    add_count(facts, _("Calls per frame"), barriers, group->sum.count);
    add_count(facts, _("Right after another"), barriers, group->sum.adjacent);
    add_count(facts, _("Images per frame"), barriers, group->images);
    add_count(facts, _("Buffers per frame"), barriers, group->buffers);
}

static void follow(DrtListPage *page, guint row, guint link)
{
    drt_pane_go_to_event(page, DRT_BARRIERS_PAGE(page)->barriers->groups[row].longest);
}

static char *dup_summary(const DrtBarriers *barriers)
{
    g_autofree char *origin = drt_barriers_dup_origin(barriers);
    if (!barriers->group_count)
        return barriers->sample.read && !barriers->executed
                   ? g_strdup(_("The program executed none in the frames that list every command."))
                   : g_steal_pointer(&origin);

    DrtText all = drt_format_counter(drt_barriers_get_per_frame(barriers, barriers->all.count),
                                     DRT_UNIT_COUNT);
    DrtText draining = drt_format_counter(
        drt_barriers_get_per_frame(barriers, barriers->draining.count), DRT_UNIT_COUNT);
    DrtText share = drt_format_share(drt_barriers_get_share(barriers, &barriers->all));
    GString *text = g_string_new(NULL);
    DrtText time = drt_format_duration(drt_barriers_get_frame_ns(barriers, &barriers->all));
    if (barriers->all.total_ns == DRT_UNMEASURED)
        g_string_printf(text, _("Barriers per frame: %s."), all.text);
    else if (!*share.text)
        g_string_printf(text, _("Barriers per frame: %s, taking %s."), all.text, time.text);
    else
        g_string_printf(text, _("Barriers per frame: %s, taking %s or %s of the GPU’s time."),
                        all.text, time.text, share.text);
    if (barriers->draining.count)
        /* Translators: how many barriers in a frame let the GPU run empty. */
        g_string_append_printf(drt_begin_sentence(text), _("Draining the GPU: %s."), draining.text);
    g_string_append(drt_begin_sentence(text), origin);
    return g_string_free(text, FALSE);
}

static void reveal_selection(DrtBarriersPage *self)
{
    const DrtSelection *selection = drt_document_get_selection(drt_pane_get_document(self));
    const DrtBarrierGroup *group =
        selection->tree && selection->node != DRT_NO_NODE
            ? drt_barriers_find(self->barriers, selection->tree, selection->node)
            : NULL;
    drt_table_view_select(drt_list_page_get_table(self),
                          group ? (guint)(group - self->barriers->groups) : DRT_NO_ROW);
    self->must_reveal = FALSE;
}

static gboolean run(gpointer data, DrtSession *session, GError **error)
{
    Job *job = data;
    job->barriers = drt_barriers_load(session, job->stream, job->range.first,
                                      job->range.count ?: UINT32_MAX, job->by_place, error);
    return job->barriers != NULL;
}

static void on_loaded(gpointer owner, gpointer data)
{
    DrtBarriersPage *self = owner;
    g_clear_pointer(&self->barriers, drt_barriers_unref);
    self->barriers = g_steal_pointer(&((Job *)data)->barriers);
    g_autofree char *summary = dup_summary(self->barriers);
    drt_list_page_show(self, self->barriers->group_count, summary,
                       self->barriers->sample.read && !self->barriers->executed
                           ? _("No Barriers")
                           : _("No Barriers Listed"));
    if (self->must_reveal)
        reveal_selection(self);
}

static void job_free(gpointer data)
{
    g_clear_pointer(&((Job *)data)->barriers, drt_barriers_unref);
    g_free(data);
}

static void load(DrtListPage *page, const DrtStream *stream, DrtFrameRange range)
{
    static const DrtJobType type = {run, on_loaded, job_free};
    Job job = {stream->id, range, DRT_BARRIERS_PAGE(page)->grouping == BY_PLACE};
    drt_pane_submit(page, &type, g_memdup2(&job, sizeof job));
}

static void reveal(DrtPane *pane, uint64_t item)
{
    DRT_BARRIERS_PAGE(pane)->must_reveal = TRUE;
    drt_list_page_reload(pane);
}

static void drt_barriers_page_finalize(GObject *object)
{
    g_clear_pointer(&DRT_BARRIERS_PAGE(object)->barriers, drt_barriers_unref);
    G_OBJECT_CLASS(drt_barriers_page_parent_class)->finalize(object);
}

static void drt_barriers_page_class_init(DrtBarriersPageClass *klass)
{
    static const DrtTableSource source = {columns, G_N_ELEMENTS(columns), fill, get_key};
    DrtListPageClass *page_class = DRT_LIST_PAGE_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_barriers_page_finalize;
    DRT_PANE_CLASS(klass)->reveal = reveal;
    page_class->source = &source;
    page_class->load = load;
    page_class->describe = describe;
    page_class->follow = follow;
}

static void drt_barriers_page_init(DrtBarriersPage *self)
{
    static const char *const groupings[] = {
        [BY_PLACE] = N_("By Place"), [BY_KIND] = N_("By Stages and Layouts"), NULL};
    drt_list_page_add_choice(self, groupings, &self->grouping);
}

/* The page finds the group from the selection itself. */
static uint64_t find_item(const DrtTree *tree, uint32_t node)
{
    return tree->nodes[node].event.kind == DRT_KIND_BARRIER;
}

const DrtPage drt_barriers_page = {
    "barriers", N_("Barriers"), "drawtime-barriers-symbolic",
    '6',        DRT_PAGE_STRIP, drt_barriers_page_get_type,
    find_item,
};
