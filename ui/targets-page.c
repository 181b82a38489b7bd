/* The Targets page, and the card of a pass's targets among the details. */
#include "config.h"

#include "engine/analysis/targets.h"
#include "ui/list-page.h"

#include <glib/gi18n.h>

#define DRT_TYPE_TARGETS_PAGE (drt_targets_page_get_type())
G_DECLARE_FINAL_TYPE(DrtTargetsPage, drt_targets_page, DRT, TARGETS_PAGE, DrtListPage)

/* A pass without attachments has one all the same. */
typedef struct {
    const DrtPassTargets *pass;
    uint32_t index;
} Row;

struct _DrtTargetsPage {
    DrtListPage parent_instance;
    DrtTargets *targets;
    GArray *rows;
    uint64_t wanted_pass;
};

G_DEFINE_FINAL_TYPE(DrtTargetsPage, drt_targets_page, DRT_TYPE_LIST_PAGE)

typedef struct {
    uint32_t stream;
    DrtFrameRange range;
    DrtTargets *targets;
} Job;

enum {
    COLUMN_PASS,
    COLUMN_TIME,
    COLUMN_ROLE,
    COLUMN_IMAGE,
    COLUMN_FORMAT,
    COLUMN_SIZE,
    COLUMN_SAMPLES,
    COLUMN_LOAD,
    COLUMN_STORE,
};

/* The rows of a pass belong together, in the order of the frame. */
static const DrtTableColumn columns[] = {
    [COLUMN_PASS] = {N_("Pass"), 230, DRT_CELLS_FIXED | DRT_CELLS_SWATCH | DRT_CELLS_EXPAND},
    [COLUMN_TIME] = {N_("Per Frame"), 84, DRT_CELLS_FIXED | DRT_CELLS_NUMBER},
    [COLUMN_ROLE] = {N_("Target"), 84, DRT_CELLS_FIXED | DRT_CELLS_DIM},
    [COLUMN_IMAGE] = {N_("Image"), 150, DRT_CELLS_FIXED | DRT_CELLS_EXPAND},
    [COLUMN_FORMAT] = {N_("Format"), 180, DRT_CELLS_FIXED},
    [COLUMN_SIZE] = {N_("Size"), 110, DRT_CELLS_FIXED},
    [COLUMN_SAMPLES] = {N_("Samples"), 70, DRT_CELLS_FIXED | DRT_CELLS_NUMBER},
    [COLUMN_LOAD] = {N_("Load"), 84, DRT_CELLS_FIXED},
    [COLUMN_STORE] = {N_("Store"), 84, DRT_CELLS_FIXED},
};

static const Row *get_row(gpointer page, guint row)
{
    return &g_array_index(DRT_TARGETS_PAGE(page)->rows, Row, row);
}

static const DrtAttachment *get_attachment(const Row *row)
{
    return row->pass->attachments->count ? &row->pass->attachments->at[row->index] : NULL;
}

static void fill_attachment(const Row *row, guint column, DrtTableCell *cell)
{
    const DrtAttachment *attachment = get_attachment(row);
    g_autofree char *title = NULL;
    switch (column) {
    case COLUMN_ROLE:
        g_string_assign(cell->text, drt_attachment_format_role(attachment).text);
        break;
    case COLUMN_IMAGE:
        title = drt_pass_target_dup_title(row->pass, row->index);
        g_string_assign(cell->text, title);
        break;
    case COLUMN_FORMAT:
        g_string_assign(cell->text, attachment->format);
        break;
    case COLUMN_SIZE:
        g_string_assign(cell->text, drt_attachment_format_size(attachment).text);
        break;
    case COLUMN_SAMPLES:
        if (attachment->samples)
            drt_table_cell_set_count(cell, attachment->samples);
        break;
    default:
        g_string_assign(cell->text, column == COLUMN_LOAD ? drt_load_get_label(attachment->load)
                                                          : drt_store_get_label(attachment->store));
    }
}

static void fill(gpointer data, guint number, guint column, DrtTableCell *cell)
{
    const Row *row = get_row(data, number);
    if (column == COLUMN_PASS && !row->index) {
        g_string_assign(cell->text, row->pass->name);
        cell->number = 1;
        cell->hue = drt_hues_get(drt_document_get_hues(drt_pane_get_document(data)),
                                 row->pass->colour, DRT_KIND_PASS);
    } else if (column == COLUMN_TIME && !row->index) {
        drt_table_cell_set_duration(cell, row->pass->frame_ns);
    } else if (column > COLUMN_TIME && get_attachment(row)) {
        fill_attachment(row, column, cell);
    } else if (column == COLUMN_ROLE) {
        g_string_assign(cell->text, _("None"));
    }
}

static uint64_t get_key(gpointer data, guint number)
{
    const Row *row = get_row(data, number);
    return drt_hash_mix(drt_hash_mix(row->pass->attachments->shape, row->pass->pass), row->index);
}

static void add_attachment(DrtFactList *facts, const DrtAttachment *attachment, const char *title)
{
    g_autofree char *name =
        g_strconcat(drt_attachment_format_role(attachment).text, *title ? ": " : "", title, NULL);
    g_autofree char *description = drt_attachment_dup_description(attachment, "\n");
    drt_fact_list_add(facts, name, description);
}

static void describe(DrtListPage *page, guint number, DrtRowDetails *details)
{
    const Row *row = get_row(page, number);
    const DrtPassTargets *pass = row->pass;
    g_autofree char *area = g_strdup_printf("%u×%u", pass->width, pass->height);
    double runs = (double)pass->runs / DRT_TARGETS_PAGE(page)->targets->sample.read;
    details->title = g_strdup(pass->name);
    details->subtitle = drt_kind_get_label(DRT_KIND_PASS);
    details->links[0] = _("Show the Longest Run");
    if (get_attachment(row) && get_attachment(row)->image)
        details->links[1] = _("Show the Image in Memory");

    drt_fact_list_add(details->facts, _("Time per frame"),
                      drt_format_duration(pass->frame_ns).text);
    drt_fact_list_add(details->facts, _("Runs per frame"),
                      drt_format_counter(runs, DRT_UNIT_COUNT).text);
    drt_fact_list_add(details->facts, _("Area drawn"), area);
    for (uint32_t i = 0; i < pass->attachments->count; i++) {
        g_autofree char *title = drt_pass_target_dup_title(pass, i);
        add_attachment(details->facts, &pass->attachments->at[i], title);
    }
}

static void follow(DrtListPage *page, guint number, guint link)
{
    const Row *row = get_row(page, number);
    if (link == 0)
        drt_pane_go_to_event(page, row->pass->longest);
    else
        drt_pane_go_to_page(page, drt_memory_page.name, get_attachment(row)->image);
}

static gboolean run(gpointer data, DrtSession *session, GError **error)
{
    Job *job = data;
    job->targets = drt_targets_load(session, job->stream, job->range.first,
                                    job->range.count ?: UINT32_MAX, error);
    return job->targets != NULL;
}

static char *dup_summary(const DrtTargets *targets)
{
    if (!targets->sample.read)
        return g_strdup(_("These frames were recorded in a mode that lists no passes. Choose "
                          "Render Passes mode or a finer one."));
    g_autofree char *origin = drt_frame_sample_describe(targets->sample);
    if (!targets->pass_count)
        return g_strdup_printf(_("No render pass was listed. %s"), origin);
    return g_strdup_printf(ngettext("%s render pass. %s",
                                    "%s render passes, in the order in which they run. %s",
                                    targets->pass_count),
                           drt_format_count(targets->pass_count).text, origin);
}

static void on_loaded(gpointer owner, gpointer data)
{
    DrtTargetsPage *self = owner;
    g_clear_pointer(&self->targets, drt_targets_unref);
    self->targets = g_steal_pointer(&((Job *)data)->targets);
    guint wanted = DRT_NO_ROW;
    g_array_set_size(self->rows, 0);
    for (uint32_t i = 0; i < self->targets->pass_count; i++) {
        const DrtPassTargets *pass = &self->targets->passes[i];
        if (pass->pass == self->wanted_pass)
            wanted = MIN(wanted, self->rows->len);
        for (Row row = {pass}; row.index < MAX(pass->attachments->count, 1); row.index++)
            g_array_append_val(self->rows, row);
    }
    g_autofree char *summary = dup_summary(self->targets);
    drt_list_page_show(self, self->rows->len, summary, _("No Render Targets"));
    if (self->wanted_pass)
        drt_table_view_select(drt_list_page_get_table(self), wanted);
    self->wanted_pass = 0;
}

static void job_free(gpointer data)
{
    g_clear_pointer(&((Job *)data)->targets, drt_targets_unref);
    g_free(data);
}

static void load(DrtListPage *page, const DrtStream *stream, DrtFrameRange range)
{
    static const DrtJobType type = {run, on_loaded, job_free};
    drt_pane_submit(page, &type, g_memdup2(&(Job){stream->id, range}, sizeof(Job)));
}

static void reveal(DrtPane *pane, uint64_t item)
{
    DRT_TARGETS_PAGE(pane)->wanted_pass = item;
    drt_list_page_reload(pane);
}

static void drt_targets_page_finalize(GObject *object)
{
    DrtTargetsPage *self = DRT_TARGETS_PAGE(object);
    g_clear_pointer(&self->targets, drt_targets_unref);
    g_array_unref(self->rows);
    G_OBJECT_CLASS(drt_targets_page_parent_class)->finalize(object);
}

static void drt_targets_page_class_init(DrtTargetsPageClass *klass)
{
    static const DrtTableSource source = {columns, G_N_ELEMENTS(columns), fill, get_key};
    DrtListPageClass *page_class = DRT_LIST_PAGE_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_targets_page_finalize;
    DRT_PANE_CLASS(klass)->reveal = reveal;
    page_class->source = &source;
    page_class->load = load;
    page_class->describe = describe;
    page_class->follow = follow;
}

static void drt_targets_page_init(DrtTargetsPage *self)
{
    self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
}

static uint64_t find_item(const DrtTree *tree, uint32_t node)
{
    return drt_tree_get_attachments(tree, node)->count ? tree->nodes[node].pass : 0;
}

/* What is inside a pass draws to its targets too. */
static void add_facts(DrtFactList *card, DrtDocument *document, const DrtTree *tree, uint32_t node)
{
    while (node != DRT_NO_NODE && tree->nodes[node].event.kind != DRT_KIND_PASS)
        node = tree->nodes[node].parent;
    const DrtAttachments *attachments =
        node == DRT_NO_NODE ? NULL : drt_tree_get_attachments(tree, node);
    for (uint32_t i = 0; attachments && i < attachments->count; i++)
        add_attachment(card, &attachments->at[i], attachments->at[i].title);
}

const DrtPage drt_targets_page = {
    "targets", N_("Targets"),  "drawtime-targets-symbolic",
    '7',       DRT_PAGE_STRIP, drt_targets_page_get_type,
    find_item, add_facts,
};
