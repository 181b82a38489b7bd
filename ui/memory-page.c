/* The Memory page: the heaps, and below them one set of resources. */
#include "config.h"

#include "engine/analysis/saying.h"
#include "engine/analysis/units.h"
#include "ui/heaps-view.h"
#include "ui/resource-rows.h"

#include <glib/gi18n.h>

#define MAX_LISTED 2000

#define DRT_TYPE_MEMORY_PAGE (drt_memory_page_get_type())
G_DECLARE_FINAL_TYPE(DrtMemoryPage, drt_memory_page, DRT, MEMORY_PAGE, DrtListPage)

struct _DrtMemoryPage {
    DrtListPage parent_instance;
    DrtHeapsView *heaps;
    GtkToggleButton *alive_button;
    GtkDropDown *kinds;
    GtkEditable *search;
    guint set; /* DrtResourceSet */
    DrtResources *resources;
    uint64_t wanted_id; /* another page led to it */
    gboolean is_revealing;
};

G_DEFINE_FINAL_TYPE(DrtMemoryPage, drt_memory_page, DRT_TYPE_LIST_PAGE)

typedef struct {
    uint32_t stream;
    DrtResourceQuery query; /* it owns the search */
    DrtFrameRange frames;   /* of the query */
    DrtTimeRange span;      /* of the heaps' figures */
    DrtHeaps *heaps;
    DrtResources *resources;
} Job;

static const struct {
    const char *label;
    uint32_t kinds;
} filters[] = {
    {N_("All Kinds"), 0},
    {N_("Allocations"), 1 << DRT_RESOURCE_ALLOCATION},
    {N_("Buffers"), 1 << DRT_RESOURCE_BUFFER},
    {N_("Images"), 1 << DRT_RESOURCE_IMAGE | 1 << DRT_RESOURCE_SWAPCHAIN_IMAGE},
    {N_("Structures"), 1 << DRT_RESOURCE_STRUCTURE},
};

static void fill(gpointer data, guint row, guint column, DrtTableCell *cell)
{
    drt_resource_fill_cell(DRT_MEMORY_PAGE(data)->resources, row, column, cell);
}

static uint64_t get_key(gpointer data, guint row)
{
    return DRT_MEMORY_PAGE(data)->resources->listed[row].id;
}

static void describe(DrtListPage *page, guint row, DrtRowDetails *details)
{
    drt_resource_describe(DRT_MEMORY_PAGE(page)->resources, row, details);
}

/* The calls that did it are on the threads' side of the tree. */
static void follow(DrtListPage *page, guint row, guint link)
{
    const DrtResource *resource = &DRT_MEMORY_PAGE(page)->resources->listed[row];
    uint32_t frame = link ? resource->destroyed_frame : resource->created_frame;
    if (frame == DRT_NO_FRAME)
        return;
    drt_document_set_side(drt_pane_get_document(page), DRT_TREE_CPU);
    drt_pane_go_to_frames(page, (DrtFrameRange){frame, 1});
}

static char *dup_summary(const Job *job, const DrtResources *resources)
{
    static const char *const fates[] = {
        [DRT_FATE_STILL_ALIVE] = N_("Still alive when last seen, which need not be a leak"),
        [DRT_FATE_ALIVE_AT_EXIT] = N_("Not freed before the program began to exit"),
        [DRT_FATE_NEVER_FREED] = N_("Not freed when the program destroyed its device"),
    };
    uint32_t first = job->frames.first;
    uint32_t last = first + job->frames.count - 1;
    /* Translators: this and the next two follow "Lasting changes" and the like. */
    g_autofree char *span = !job->frames.count ? g_strdup(_("after the first frame"))
                            : first == last    ? g_strdup_printf(_("in frame %u"), first)
                                            : g_strdup_printf(_("in frames %u–%u"), first, last);
    g_autofree char *totals = drt_resources_dup_totals(resources);
    switch (job->query.set) {
    case DRT_RESOURCES_ALIVE:
        if (!resources->count)
            return g_strdup(_("No resource is alive at the end of these frames."));
        return job->frames.count
                   ? g_strdup_printf(_("Alive at the end of frame %u: %s."), last, totals)
                   : g_strdup_printf(_("Alive at the end of the last frame: %s."), totals);
    case DRT_RESOURCES_CHANGED:
        return resources->count ? g_strdup_printf(_("Lasting changes %s: %s."), span, totals)
                                : g_strdup_printf(_("There is no lasting change %s."), span);
    case DRT_RESOURCES_SHORT_LIVED:
        return resources->count
                   ? g_strdup_printf(_("Both created and destroyed %s: %s."), span, totals)
                   : g_strdup_printf(_("No resource was both created and destroyed %s."), span);
    default:
        return resources->count ? g_strdup_printf("%s: %s.", _(fates[resources->fate]), totals)
                                : g_strdup(_("No resource was left over."));
    }
}

static void show_resources(DrtMemoryPage *self, const Job *job)
{
    const DrtResources *resources = self->resources;
    if (!job->heaps->count) {
        drt_list_page_show(
            self, 0, _("This session holds nothing on memory. Record the program again to see it."),
            _("No Memory Data"));
        return;
    }
    g_autofree char *sentence = dup_summary(job, resources);
    g_autoptr(GString) summary = g_string_new(sentence);
    if (resources->has_more)
        g_string_append_printf(drt_begin_sentence(summary),
                               _("The largest %s are listed; search to find others."),
                               drt_format_count(resources->listed_count).text);
    drt_list_page_show(self, resources->listed_count, summary->str,
                       resources->count                          ? _("No Matches")
                       : resources->set == DRT_RESOURCES_LEFT    ? _("Everything Was Freed")
                       : resources->set == DRT_RESOURCES_CHANGED ? _("No Changes")
                                                                 : _("No Resources"));
}

static gboolean run(gpointer data, DrtSession *session, GError **error)
{
    Job *job = data;
    job->heaps = drt_heaps_load(session, job->stream, error);
    if (job->heaps)
        job->resources = drt_resources_load(session, job->stream, &job->query, error);
    return job->resources != NULL;
}

static void on_loaded(gpointer owner, gpointer data)
{
    DrtMemoryPage *self = owner;
    Job *job = data;
    g_clear_pointer(&self->resources, drt_resources_unref);
    self->resources = g_steal_pointer(&job->resources);
    gboolean is_moment = job->query.set == DRT_RESOURCES_ALIVE && job->frames.count <= 1;
    drt_heaps_view_show(self->heaps, job->heaps, job->span,
                        (DrtTimeRange){is_moment || job->query.set == DRT_RESOURCES_LEFT
                                           ? job->query.end_ns
                                           : job->query.start_ns,
                                       job->query.end_ns});
    GtkWidget *left_button =
        gtk_widget_get_last_child(gtk_widget_get_parent(GTK_WIDGET(self->alive_button)));
    gtk_button_set_label(GTK_BUTTON(left_button), self->resources->fate == DRT_FATE_STILL_ALIVE
                                                      ? _("Not Yet Freed")
                                                      : _("Never Freed"));
    show_resources(self, job);

    for (guint row = 0; self->is_revealing && row < self->resources->listed_count; row++) {
        if (get_key(self, row) == self->wanted_id)
            drt_table_view_select(drt_list_page_get_table(self), row);
    }
    self->is_revealing = FALSE;
}

static void job_free(gpointer data)
{
    Job *job = data;
    g_clear_pointer(&job->heaps, drt_heaps_unref);
    g_clear_pointer(&job->resources, drt_resources_unref);
    g_free((char *)job->query.search);
    g_free(job);
}

static void load(DrtListPage *page, const DrtStream *stream, DrtFrameRange range)
{
    static const DrtJobType type = {run, on_loaded, job_free};
    DrtMemoryPage *self = DRT_MEMORY_PAGE(page);
    DrtDocument *document = drt_pane_get_document(page);
    Job job = {
        stream->id,
        {self->set, .limit = MAX_LISTED,
         .kinds = filters[gtk_drop_down_get_selected(self->kinds)].kinds,
         .search = g_strdup(gtk_editable_get_text(self->search)), .wanted = self->wanted_id},
        range,
        {INT64_MIN, INT64_MAX},
    };
    /* One frame narrows the changes only once the user has chosen it. */
    const DrtTree *tree = drt_document_get_selection(document)->tree;
    if (!range.count && tree && tree->stream == stream->id && !drt_document_is_following(document))
        job.frames = (DrtFrameRange){tree->frame.number, 1};
    drt_resource_query_set_frames(&job.query, stream, job.frames.first, job.frames.count);
    if (job.frames.count)
        job.span = (DrtTimeRange){job.query.start_ns, job.query.end_ns};
    drt_pane_submit(page, &type, g_memdup2(&job, sizeof job));
}

static void reveal(DrtPane *pane, uint64_t item)
{
    DrtMemoryPage *self = DRT_MEMORY_PAGE(pane);
    gtk_toggle_button_set_active(self->alive_button, TRUE);
    gtk_drop_down_set_selected(self->kinds, 0);
    gtk_editable_set_text(self->search, "");
    self->wanted_id = item;
    self->is_revealing = TRUE;
    drt_list_page_reload(self);
}

static void search(DrtPane *pane)
{
    gtk_widget_grab_focus(GTK_WIDGET(DRT_MEMORY_PAGE(pane)->search));
}

static void drt_memory_page_finalize(GObject *object)
{
    g_clear_pointer(&DRT_MEMORY_PAGE(object)->resources, drt_resources_unref);
    G_OBJECT_CLASS(drt_memory_page_parent_class)->finalize(object);
}

static void drt_memory_page_class_init(DrtMemoryPageClass *klass)
{
    static const DrtTableSource source = {drt_resource_columns, DRT_RESOURCE_COLUMNS, fill,
                                          get_key};
    DrtListPageClass *page_class = DRT_LIST_PAGE_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_memory_page_finalize;
    DRT_PANE_CLASS(klass)->reveal = reveal;
    DRT_PANE_CLASS(klass)->search = search;
    page_class->source = &source;
    page_class->follows_frame = TRUE;
    page_class->load = load;
    page_class->describe = describe;
    page_class->follow = follow;
}

static void drt_memory_page_init(DrtMemoryPage *self)
{
    static const char *const sets[] = {
        [DRT_RESOURCES_ALIVE] = N_("Alive"),
        [DRT_RESOURCES_CHANGED] = N_("Changed"),
        [DRT_RESOURCES_SHORT_LIVED] = N_("Short-Lived"),
        [DRT_RESOURCES_LEFT] = N_("Not Yet Freed"),
        NULL,
    };
    self->heaps = g_object_new(DRT_TYPE_HEAPS_VIEW, "visible", FALSE, NULL);
    gtk_box_append(drt_list_page_get_top(self), GTK_WIDGET(self->heaps));
    self->alive_button = drt_list_page_add_choice(self, sets, &self->set);

    GtkStringList *labels = gtk_string_list_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        gtk_string_list_append(labels, _(filters[i].label));
    self->kinds = GTK_DROP_DOWN(gtk_drop_down_new(G_LIST_MODEL(labels), NULL));
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->kinds), _("The Kind to List"));
    self->search = g_object_new(GTK_TYPE_SEARCH_ENTRY, "hexpand", TRUE, "halign", GTK_ALIGN_END,
                                "placeholder-text", _("Name, format or usage"), NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->kinds), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("The Kind to List"), -1);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->search), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Name, format or usage"), -1);
    g_signal_connect_swapped(self->kinds, "notify::selected", G_CALLBACK(drt_list_page_reload),
                             self);
    g_signal_connect_swapped(self->search, "search-changed", G_CALLBACK(drt_list_page_reload),
                             self);
    gtk_box_append(drt_list_page_get_tools(self), GTK_WIDGET(self->kinds));
    gtk_box_append(drt_list_page_get_tools(self), GTK_WIDGET(self->search));
}

const DrtPage drt_memory_page = {
    "memory", N_("Memory"),   "drawtime-memory-symbolic",
    '5',      DRT_PAGE_STRIP, drt_memory_page_get_type,
};
