/* The Pipelines page: the list of them for the selected range, beside the one that is chosen. */
#include "config.h"

#include "engine/analysis/indirect.h"
#include "engine/analysis/units.h"
#include "engine/session/language.h"
#include "ui/pages.h"
#include "ui/pane-sizes.h"
#include "ui/parts.h"
#include "ui/pipeline-pane.h"
#include "ui/table-view.h"

#include <glib/gi18n.h>

#define LIVE_PERIOD_MS 1000
#define SHORT_HASH_DIGITS 8
#define LISTED_DRAWS 32
#define MAX_COUNTER_COLUMNS 24

enum {
    COLUMN_NAME,
    COLUMN_TIME,
    COLUMN_SHARE,
    COLUMN_CALLS,
    COLUMN_LONGEST,
    COLUMN_COMPILE,
    COLUMN_HASH,
    COLUMN_KIND,
    OWN_COLUMNS
};

static const DrtTableColumn own_columns[OWN_COLUMNS] = {
    [COLUMN_NAME] = {N_("Pipeline"), 172, DRT_CELLS_EXPAND},
    [COLUMN_TIME] = {N_("Time"), 78, DRT_CELLS_NUMBER},
    [COLUMN_SHARE] = {N_("Share"), 120, DRT_CELLS_BAR},
    [COLUMN_CALLS] = {N_("Calls"), 68, DRT_CELLS_NUMBER},
    [COLUMN_LONGEST] = {N_("Longest"), 78, DRT_CELLS_NUMBER},
    [COLUMN_COMPILE] = {N_("Compile"), 78, DRT_CELLS_NUMBER},
    [COLUMN_HASH] = {N_("Hash"), 84, DRT_CELLS_DIM},
    [COLUMN_KIND] = {N_("Kind"), 170, DRT_CELLS_DIM},
};

/* What a list is of. */
typedef struct {
    uint32_t stream;
    DrtFrameRange frames;
    uint32_t length; /* of the stream */
    gboolean is_recording;
} Subject;

typedef struct {
    Subject subject;
    char *text;
    gboolean in_code;
    DrtPipelines *pipelines; /* given, if only the search is new */
    GArray *found;
    DrtCounters *counters;
    DrtPipelineCounters *values;
} Job;

#define DRT_TYPE_PIPELINES_PAGE (drt_pipelines_page_get_type())
G_DECLARE_FINAL_TYPE(DrtPipelinesPage, drt_pipelines_page, DRT, PIPELINES_PAGE, DrtPane)

struct _DrtPipelinesPage {
    DrtPane parent_instance;
    GtkStack *stack;
    GtkEditable *filter;
    GtkToggleButton *in_code;
    AdwBin *table_bin;
    GtkWidget *no_match;
    GtkLabel *cover;
    DrtPipelinePane *chosen;

    DrtTableView *table;
    DrtTableSource source;
    DrtTableColumn columns[OWN_COLUMNS + MAX_COUNTER_COLUMNS];
    uint32_t value_columns[MAX_COUNTER_COLUMNS];

    Subject asked;
    Subject loaded;
    guint live_source;
    DrtPipelines *pipelines;
    GArray *found;
    DrtPipelineCounters *values;
    uint32_t selected; /* these two are ids, or 0 */
    uint32_t to_reveal;
};

G_DEFINE_FINAL_TYPE(DrtPipelinesPage, drt_pipelines_page, DRT_TYPE_PANE)

static const DrtPipeline *get_item(DrtPipelinesPage *self, guint row)
{
    return self->found && row < self->found->len
               ? &self->pipelines->items[g_array_index(self->found, uint32_t, row)]
               : NULL;
}

static uint64_t get_key(gpointer page, guint row)
{
    const DrtPipeline *item = get_item(page, row);
    return item ? item->id : 0;
}

static void fill_cell(gpointer page, guint row, guint column, DrtTableCell *cell)
{
    static const DrtKind work[DRT_PIPELINE_KINDS] = {DRT_KIND_DRAW, DRT_KIND_DISPATCH,
                                                     DRT_KIND_RAYTRACE};
    DrtPipelinesPage *self = page;
    const DrtPipeline *item = get_item(self, row);
    if (!item)
        return;
    if (column == COLUMN_NAME) {
        g_string_assign(cell->text, item->name);
    } else if (column == COLUMN_TIME) {
        drt_table_cell_set_duration(cell, item->frame_ns);
    } else if (column == COLUMN_SHARE) {
        drt_table_cell_set_share(cell, item->share);
        cell->hue = drt_hues_get(drt_document_get_hues(drt_pane_get_document(self)), DRT_NO_COLOUR,
                                 work[item->kind]);
    } else if (column == COLUMN_CALLS) {
        drt_table_cell_set_count(cell, item->frame_calls);
    } else if (column == COLUMN_LONGEST) {
        drt_table_cell_set_duration(cell, item->tally.frames ? item->tally.max_ns : DRT_UNMEASURED);
    } else if (column == COLUMN_COMPILE) {
        drt_table_cell_set_duration(cell, item->compile_ns);
    } else if (column == COLUMN_HASH) {
        g_string_printf(cell->text, "%.*s", item->hash ? SHORT_HASH_DIGITS : 0,
                        drt_format_hash(item->hash).text);
    } else if (column == COLUMN_KIND) {
        g_string_assign(cell->text, drt_pipeline_get_label(item));
    } else if (self->values) {
        uint32_t index = self->value_columns[column - OWN_COLUMNS];
        const DrtCounter *counter = drt_pipeline_counters_get_counter(self->values, index);
        cell->number = drt_pipeline_counters_get(self->values, item->id, index);
        g_string_assign(cell->text, drt_format_counter(cell->number, counter->traits.unit).text);
    }
}

static void on_selected(DrtPipelinesPage *self, guint row)
{
    const DrtPipeline *item = get_item(self, row);
    self->selected = item ? item->id : self->selected;
    drt_pipeline_pane_show(self->chosen, self->pipelines, item, self->values);
}

static guint find_row(DrtPipelinesPage *self, uint32_t id)
{
    for (guint row = 0; id && get_item(self, row); row++) {
        if (get_item(self, row)->id == id)
            return row;
    }
    return DRT_NO_ROW;
}

static void show_cover(DrtPipelinesPage *self)
{
    const DrtStream *stream = drt_document_get_stream(drt_pane_get_document(self));
    g_autofree char *times = drt_pipelines_describe(self->pipelines, stream);
    g_autoptr(GString) text = g_string_new(NULL);
    if (self->found->len < self->pipelines->count)
        g_string_printf(
            text,
            ngettext("%s of %s pipeline. %s", "%s of %s pipelines. %s", self->pipelines->count),
            drt_format_count(self->found->len).text, drt_format_count(self->pipelines->count).text,
            times);
    else
        g_string_printf(text,
                        ngettext("%s pipeline. %s", "%s pipelines. %s", self->pipelines->count),
                        drt_format_count(self->pipelines->count).text, times);
    if (self->values && self->values->sample.read < self->values->sample.eligible) {
        g_string_append_c(text, ' ');
        g_string_append_printf(text, _("Counters are from %s of them."),
                               drt_format_count(self->values->sample.read).text);
    }
    drt_label_update(self->cover, text->str);
}

static void show_rows(DrtPipelinesPage *self)
{
    if (!self->found)
        return;
    gtk_stack_set_visible_child_name(self->stack, self->pipelines->count ? "list" : "empty");
    gtk_widget_set_visible(self->no_match, self->found->len == 0);
    gtk_widget_set_visible(GTK_WIDGET(self->table_bin), self->found->len > 0);
    drt_table_view_set_rows(self->table, self->found->len);
    show_cover(self);

    guint row = find_row(self, self->to_reveal);
    if (row != DRT_NO_ROW) {
        self->to_reveal = 0;
    } else if (drt_table_view_get_selected(self->table) == DRT_NO_ROW && self->found->len) {
        row = find_row(self, self->selected) != DRT_NO_ROW ? find_row(self, self->selected) : 0;
    }
    if (row != DRT_NO_ROW)
        drt_table_view_select(self->table, row);
}

/* The counters that the tree has as columns. A table's columns are fixed, so it is made anew. */
static void make_table(DrtPipelinesPage *self)
{
    DrtDocument *document = drt_pane_get_document(self);
    const DrtCounterBoard *board = document ? drt_document_get_board(document) : NULL;
    guint count = OWN_COLUMNS;
    gboolean is_same = self->table != NULL;
    for (uint32_t i = 0; self->values && i < self->values->column_count; i++) {
        const DrtCounter *counter = drt_pipeline_counters_get_counter(self->values, i);
        const DrtBoardEntry *entry = drt_counter_board_find(board, counter->id);
        if (!entry || !(entry->shown & DRT_SHOWN_AS_COLUMN) || count == G_N_ELEMENTS(self->columns))
            continue;
        DrtTableColumn column = {
            g_intern_string(drt_translate(counter->name)),
            CLAMP(8 * (int)g_utf8_strlen(drt_translate(counter->name), -1) + 24, 90, 220),
            DRT_CELLS_NUMBER};
        is_same &= self->columns[count].title == column.title;
        self->value_columns[count - OWN_COLUMNS] = i;
        self->columns[count++] = column;
    }
    if (is_same && count == self->source.column_count)
        return;
    self->source = (DrtTableSource){self->columns, count, fill_cell, get_key};
    self->table = g_object_new(DRT_TYPE_TABLE_VIEW, NULL);
    drt_table_view_set_source(self->table, &self->source, self);
    g_signal_connect_swapped(self->table, "selected", G_CALLBACK(on_selected), self);
    g_signal_connect_swapped(self->table, "activated", G_CALLBACK(drt_pipeline_pane_go_to_run),
                             self->chosen);
    adw_bin_set_child(self->table_bin, GTK_WIDGET(self->table));
}

static void job_free(gpointer data)
{
    Job *job = data;
    g_free(job->text);
    g_clear_pointer(&job->pipelines, drt_pipelines_unref);
    g_clear_pointer(&job->found, g_array_unref);
    g_clear_pointer(&job->counters, drt_counters_unref);
    g_clear_pointer(&job->values, drt_pipeline_counters_unref);
    g_free(job);
}

static gboolean is_same_range(const Subject *a, const Subject *b)
{
    return a->stream == b->stream && a->frames.first == b->frames.first &&
           a->frames.count == b->frames.count;
}

static gboolean is_same_subject(const Subject *a, const Subject *b)
{
    return is_same_range(a, b) && a->length == b->length && a->is_recording == b->is_recording;
}

static gboolean load_values(gpointer data, DrtSession *session, GError **error)
{
    Job *job = data;
    job->values = drt_pipeline_counters_load(session, job->counters, job->subject.frames.first,
                                             job->subject.frames.count, error);
    return job->values != NULL;
}

static void on_values(gpointer page, gpointer data)
{
    DrtPipelinesPage *self = page;
    Job *job = data;
    if (!is_same_subject(&job->subject, &self->loaded))
        return;
    gboolean had_columns = self->source.column_count > OWN_COLUMNS;
    g_clear_pointer(&self->values, drt_pipeline_counters_unref);
    self->values = g_steal_pointer(&job->values);
    make_table(self);
    if (had_columns || self->values->column_count)
        show_rows(self);
}

static const DrtJobType values_job = {load_values, on_values, job_free};

/* After the list, which is quicker to read. */
static void ask_for_values(DrtPipelinesPage *self)
{
    const DrtCounterBoard *board = drt_document_get_board(drt_pane_get_document(self));
    if (!board || board->counters->stream != self->loaded.stream)
        return;
    Job job = {self->loaded, .counters = drt_counters_ref(board->counters)};
    drt_pane_submit(self, &values_job, g_memdup2(&job, sizeof job));
}

static gboolean load_list(gpointer data, DrtSession *session, GError **error)
{
    Job *job = data;
    if (!job->pipelines)
        job->pipelines = drt_pipelines_load(session, job->subject.stream, job->subject.frames.first,
                                            job->subject.frames.count, error);
    if (job->pipelines)
        job->found = drt_pipelines_search(job->pipelines, session, job->text, job->in_code, error);
    return job->found != NULL;
}

static void on_list(gpointer page, gpointer data)
{
    DrtPipelinesPage *self = page;
    Job *job = data;
    const DrtStream *stream = drt_document_get_stream(drt_pane_get_document(self));
    if (!stream || stream->id != job->subject.stream)
        return;
    gboolean is_new = job->pipelines != self->pipelines;
    if (!is_same_range(&job->subject, &self->loaded))
        g_clear_pointer(&self->values, drt_pipeline_counters_unref);
    self->loaded = job->subject;
    g_clear_pointer(&self->pipelines, drt_pipelines_unref);
    g_clear_pointer(&self->found, g_array_unref);
    self->pipelines = g_steal_pointer(&job->pipelines);
    self->found = g_steal_pointer(&job->found);
    show_rows(self);
    if (is_new)
        ask_for_values(self);
}

static const DrtJobType list_job = {load_list, on_list, job_free};

static void ask_for_list(DrtPipelinesPage *self)
{
    Job job = {self->asked, g_strdup(gtk_editable_get_text(self->filter)),
               gtk_toggle_button_get_active(self->in_code)};
    if (self->pipelines && is_same_subject(&self->asked, &self->loaded))
        job.pipelines = drt_pipelines_ref(self->pipelines);
    drt_pane_submit(self, &list_job, g_memdup2(&job, sizeof job));
}

static void on_search(DrtPipelinesPage *self)
{
    const char *text = gtk_editable_get_text(self->filter);
    if (self->asked.stream)
        ask_for_list(self);
    if (*text && gtk_toggle_button_get_active(self->in_code))
        drt_pipeline_pane_find(self->chosen, text);
}

static void on_stop_search(DrtPipelinesPage *self)
{
    gtk_editable_set_text(self->filter, "");
    gtk_widget_child_focus(GTK_WIDGET(self->table), GTK_DIR_TAB_FORWARD);
}

static void update(DrtPane *pane);

static gboolean on_live_period(gpointer page)
{
    DRT_PIPELINES_PAGE(page)->live_source = 0;
    if (gtk_widget_get_mapped(page))
        update(page);
    return G_SOURCE_REMOVE;
}

static void update(DrtPane *pane)
{
    DrtPipelinesPage *self = DRT_PIPELINES_PAGE(pane);
    DrtDocument *document = drt_pane_get_document(pane);
    const DrtStream *stream = document ? drt_document_get_stream(document) : NULL;
    if (!stream)
        return;
    DrtFrameRange range = drt_document_get_selection(document)->range;
    Subject subject = {stream->id, range.count ? range : (DrtFrameRange){0, UINT32_MAX},
                       drt_frame_list_get_length(stream->frames),
                       drt_document_is_recording(document)};
    gboolean is_users = !is_same_range(&subject, &self->asked);
    if (is_same_subject(&subject, &self->asked) || (self->live_source && !is_users))
        return;
    self->asked = subject;
    ask_for_list(self);
    if (subject.is_recording && !self->live_source)
        self->live_source = g_timeout_add(LIVE_PERIOD_MS, on_live_period, self);
}

static void drt_pipelines_page_selected(DrtPane *pane, DrtReveal reveal)
{
    update(pane);
}

static void drt_pipelines_page_counters_changed(DrtPane *pane)
{
    DrtPipelinesPage *self = DRT_PIPELINES_PAGE(pane);
    const DrtCounterBoard *board = drt_document_get_board(drt_pane_get_document(pane));
    const DrtTableView *table = self->table;
    if (board && (!self->values || self->values->counters != board->counters))
        ask_for_values(self);
    else if (self->values)
        make_table(self);
    if (self->table != table)
        show_rows(self);
}

static void drt_pipelines_page_reveal(DrtPane *pane, uint64_t item)
{
    DrtPipelinesPage *self = DRT_PIPELINES_PAGE(pane);
    self->to_reveal = item;
    if (find_row(self, item) == DRT_NO_ROW)
        gtk_editable_set_text(self->filter, "");
    show_rows(self);
}

static void drt_pipelines_page_search(DrtPane *pane)
{
    DrtPipelinesPage *self = DRT_PIPELINES_PAGE(pane);
    if (!drt_pipeline_pane_search(self->chosen))
        gtk_widget_grab_focus(GTK_WIDGET(self->filter));
}

static void drt_pipelines_page_map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(drt_pipelines_page_parent_class)->map(widget);
    update(DRT_PANE(widget));
}

static void drt_pipelines_page_dispose(GObject *object)
{
    DrtPipelinesPage *self = DRT_PIPELINES_PAGE(object);
    g_clear_handle_id(&self->live_source, g_source_remove);
    g_clear_pointer(&self->found, g_array_unref);
    g_clear_pointer(&self->pipelines, drt_pipelines_unref);
    g_clear_pointer(&self->values, drt_pipeline_counters_unref);
    G_OBJECT_CLASS(drt_pipelines_page_parent_class)->dispose(object);
}

static void drt_pipelines_page_class_init(DrtPipelinesPageClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    DrtPaneClass *pane_class = DRT_PANE_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_pipelines_page_dispose;
    widget_class->map = drt_pipelines_page_map;
    pane_class->changed = update;
    pane_class->selected = drt_pipelines_page_selected;
    pane_class->counters_changed = drt_pipelines_page_counters_changed;
    pane_class->reveal = drt_pipelines_page_reveal;
    pane_class->search = drt_pipelines_page_search;

    g_type_ensure(DRT_TYPE_PIPELINE_PANE);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/pipelines-page.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinesPage, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinesPage, filter);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinesPage, in_code);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinesPage, table_bin);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinesPage, no_match);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinesPage, cover);
    gtk_widget_class_bind_template_child(widget_class, DrtPipelinesPage, chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_search);
    gtk_widget_class_bind_template_callback(widget_class, on_stop_search);
}

static void drt_pipelines_page_init(DrtPipelinesPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    drt_remember_pane_sizes(self);
    memcpy(self->columns, own_columns, sizeof own_columns);
    make_table(self);
}

static uint64_t find_pipeline(const DrtTree *tree, uint32_t node)
{
    return tree->nodes[node].event.pipeline;
}

static void add_indirect_arguments(DrtFactList *card, DrtDocument *document, const DrtTree *tree,
                                   uint32_t node)
{
    if (node == DRT_NO_NODE)
        return;
    g_auto(GStrv) facts = drt_indirect_dup_facts(tree, node, LISTED_DRAWS);
    drt_fact_list_begin(card, _("Indirect Arguments"));
    for (char **pair = facts; *pair; pair += 2)
        drt_fact_list_add(card, pair[0], pair[1]);
    if (!tree->indirect && drt_indirect_can_be_read(drt_tree_get_command(tree, node)))
        drt_fact_list_add(card, _("Not recorded"),
                          _("Record with the option Indirect Arguments to see them."));
}

const DrtPage drt_pipelines_page = {
    "pipelines",   N_("Pipelines"),        "drawtime-pipelines-symbolic",
    '4',           DRT_PAGE_STRIP,         drt_pipelines_page_get_type,
    find_pipeline, add_indirect_arguments,
};
