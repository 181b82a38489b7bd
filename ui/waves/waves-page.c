/* The Waves page: a thread trace on a timeline, one unit's waves beside it, and the chosen wave's
 * instructions below. */
#include "config.h"

#include "ui/pages.h"
#include "ui/pane-sizes.h"
#include "ui/parts.h"
#include "ui/table-view.h"
#include "ui/waves/instruction-view.h"

#include <glib/gi18n.h>

#define MAX_LISTED 2000
#define FIT_FACTOR 1.06
#define FIT_WAVE_FACTOR 1.3
#define SCENE_FACTOR 3 /* so that a pan finds its spans ready */
#define MIN_WIDTH_PX 400

#define DRT_TYPE_WAVES_PAGE (drt_waves_page_get_type())
G_DECLARE_FINAL_TYPE(DrtWavesPage, drt_waves_page, DRT, WAVES_PAGE, DrtPane)

/* What is on show, or what a job is to show. Any of it may be NULL. */
typedef struct {
    DrtWaveTrace *trace;
    DrtCounters *counters;
    DrtUnitWaves *unit;
    GArray *listed;
    uint32_t found;
} Shown;

struct _DrtWavesPage {
    DrtPane parent_instance;
    GtkStack *stack;
    AdwStatusPage *empty;
    DrtTimelineView *timeline;
    GtkDropDown *units;
    GtkLabel *clock;
    GtkLabel *summary;
    DrtTableView *table;
    DrtInstructionView *instructions;

    uint32_t stream; /* that was last asked for */
    Shown shown;
    const DrtWave *wave; /* the unit's, or NULL */
    gboolean is_filling;
};

G_DEFINE_FINAL_TYPE(DrtWavesPage, drt_waves_page, DRT_TYPE_PANE)

typedef struct {
    Shown shown;
    uint32_t stream;
    guint unit_index;
    DrtWaveView view;
    DrtScene *scene;
    GHashTable *figures;
    DrtWave wave;
    DrtWaveInstructions *instructions;
} Job;

static void shown_clear(Shown *shown)
{
    g_clear_pointer(&shown->listed, g_array_unref);
    g_clear_pointer(&shown->unit, drt_unit_waves_unref);
    g_clear_pointer(&shown->counters, drt_counters_unref);
    g_clear_pointer(&shown->trace, drt_wave_trace_unref);
}

static void job_free(gpointer data)
{
    Job *job = data;
    shown_clear(&job->shown);
    g_clear_pointer(&job->scene, drt_scene_unref);
    g_clear_pointer(&job->figures, g_hash_table_unref);
    g_clear_pointer(&job->instructions, drt_wave_instructions_unref);
    g_free(job);
}

static Job *job_new(const Shown *shown)
{
    Job *job = g_new0(Job, 1);
    job->shown = (Shown){drt_wave_trace_ref(shown->trace), drt_counters_ref(shown->counters),
                         shown->unit ? drt_unit_waves_ref(shown->unit) : NULL};
    return job;
}

enum {
    COLUMN_PLACE,
    COLUMN_START,
    COLUMN_LIFETIME,
};

static const DrtTableColumn columns[] = {
    [COLUMN_PLACE] = {N_("Wave"), 136, DRT_CELLS_SWATCH | DRT_CELLS_EXPAND},
    [COLUMN_START] = {N_("Start"), 88, DRT_CELLS_NUMBER | DRT_CELLS_DIM},
    [COLUMN_LIFETIME] = {N_("Cycles"), 72, DRT_CELLS_NUMBER},
};

static const DrtWave *get_listed(DrtWavesPage *self, guint row)
{
    return &self->shown.unit->waves[g_array_index(self->shown.listed, uint32_t, row)];
}

static void fill(gpointer data, guint row, guint column, DrtTableCell *cell)
{
    const DrtWave *wave = get_listed(data, row);
    if (column == COLUMN_PLACE) {
        g_autofree char *place = drt_wave_dup_place(wave);
        g_string_assign(cell->text, place);
        cell->hue = drt_wave_get_hue(wave);
        cell->number = 1;
    } else if (column == COLUMN_START && !(wave->flags & DRT_WAVE_NO_START)) {
        drt_table_cell_set_count(cell, (double)wave->start);
    } else if (!wave->flags) {
        drt_table_cell_set_count(cell, (double)drt_wave_get_lifetime(wave));
    }
}

static uint64_t get_key(gpointer data, guint row)
{
    return (uintptr_t)get_listed(data, row);
}

static gboolean read_instructions(gpointer data, DrtSession *session, GError **error)
{
    Job *job = data;
    job->instructions = drt_wave_instructions_load(job->shown.trace, session, job->shown.unit->unit,
                                                   &job->wave, error);
    return job->instructions != NULL;
}

static void on_instructions(gpointer owner, gpointer data)
{
    const Job *job = data;
    drt_instruction_view_show(DRT_WAVES_PAGE(owner)->instructions, job->shown.trace, &job->wave,
                              job->instructions);
}

static void select_row(DrtWavesPage *self)
{
    if (!self->shown.listed)
        return;
    guint row = 0;
    while (row < self->shown.listed->len && get_listed(self, row) != self->wave)
        row++;
    if (row != drt_table_view_get_selected(self->table))
        drt_table_view_select(self->table, row);
}

static void choose_wave(DrtWavesPage *self, const DrtWave *wave)
{
    static const DrtJobType type = {read_instructions, on_instructions, job_free};
    if (!wave || wave == self->wave)
        return;
    self->wave = wave;
    const DrtTimelinePlace place = drt_wave_scene_locate(self->shown.unit, wave);
    drt_timeline_view_set_selection(self->timeline, &place, (DrtTimeRange){0});
    select_row(self);
    Job *job = job_new(&self->shown);
    job->wave = *wave;
    drt_pane_submit(self, &type, job);
}

static gboolean read_scene(gpointer data, DrtSession *session, GError **error)
{
    Job *job = data;
    Shown *shown = &job->shown;
    if (!shown->unit)
        shown->unit = drt_unit_waves_load(shown->trace, session,
                                          &shown->trace->units[job->unit_index], error);
    if (!shown->unit)
        return FALSE;
    shown->listed = drt_unit_waves_list(shown->unit, job->view.range.start_ns,
                                        job->view.range.end_ns, MAX_LISTED, &shown->found);
    job->scene =
        drt_wave_scene_new(session, shown->trace, shown->counters, shown->unit,
                           (DrtWaveView){drt_time_range_zoom(job->view.range, SCENE_FACTOR, 0.5),
                                         job->view.width_px * SCENE_FACTOR},
                           error);
    if (job->scene)
        job->figures = drt_wave_scene_read_figures(session, shown->trace, job->view.range, error);
    return job->figures != NULL;
}

static void describe_list(DrtWavesPage *self)
{
    const Shown *shown = &self->shown;
    g_autofree char *text = g_strdup_printf(
        shown->found > MAX_LISTED ? _("Waves in view: %s of %s; the longest are listed")
                                  : _("Waves in view: %s of %s"),
        drt_format_count(shown->found).text, drt_format_count(shown->unit->unit->waves).text);
    drt_label_update(self->summary, text);
}

static void on_scene(gpointer owner, gpointer data)
{
    DrtWavesPage *self = owner;
    Job *job = data;
    if (job->shown.trace != self->shown.trace)
        return;
    const DrtUnitWaves *before = self->shown.unit;
    const gboolean is_new = job->shown.unit != before;
    /* Several jobs may each have read the unit. */
    const DrtWave *wave = before && before->unit == job->shown.unit->unit && self->wave
                              ? job->shown.unit->waves + (self->wave - before->waves)
                              : drt_unit_waves_find_longest(job->shown.unit);
    const Shown old = self->shown;
    self->shown = job->shown;
    job->shown = old;
    drt_timeline_view_set_scene(self->timeline, job->scene);
    drt_timeline_view_set_figures(self->timeline, job->figures);
    describe_list(self);
    self->is_filling = TRUE;
    drt_table_view_set_rows(self->table, self->shown.listed->len);
    if (is_new) {
        self->wave = NULL;
        choose_wave(self, wave);
        if (before && before->unit != self->shown.unit->unit)
            drt_timeline_view_scroll_to_selection(self->timeline);
    }
    self->is_filling = FALSE;
}

static void request_scene(DrtWavesPage *self)
{
    static const DrtJobType type = {read_scene, on_scene, job_free};
    const DrtWaveTrace *trace = self->shown.trace;
    const guint unit_index = gtk_drop_down_get_selected(self->units);
    if (self->is_filling || !trace || unit_index >= trace->unit_count)
        return;
    const DrtAxis axis = drt_timeline_view_get_layout(self->timeline).axis;
    Job *job = job_new(&self->shown);
    job->unit_index = unit_index;
    job->view = (DrtWaveView){axis.range, MAX(axis.width, MIN_WIDTH_PX)};
    if (job->shown.unit && job->shown.unit->unit != &trace->units[unit_index])
        g_clear_pointer(&job->shown.unit, drt_unit_waves_unref);
    drt_pane_submit(self, &type, job);
}

static void move_to(DrtWavesPage *self, DrtTimeRange range, double factor)
{
    drt_timeline_view_set_range(self->timeline, drt_time_range_zoom(range, factor, 0.5));
    request_scene(self);
}

/* A trace may be idle for a thousand times as long as it is busy. */
static void fit_all(DrtWavesPage *self)
{
    const DrtWaveTrace *trace = self->shown.trace;
    DrtTimeRange busy = {DRT_MAX_CYCLES, 0};
    int64_t end = 0;
    for (uint32_t i = 0; i < trace->engine_count; i++) {
        const DrtOccupancyTotals *totals = &trace->engines[i].occupancy;
        if (totals->busy_cycles)
            busy =
                (DrtTimeRange){MIN(busy.start_ns, totals->first), MAX(busy.end_ns, totals->last)};
        end = MAX(end, trace->engines[i].end);
    }
    drt_timeline_view_set_bounds(self->timeline, (DrtTimeRange){0, end});
    move_to(self, busy.start_ns < busy.end_ns ? busy : (DrtTimeRange){0, end}, FIT_FACTOR);
}

static void fit_wave(DrtWavesPage *self)
{
    if (!self->wave)
        return;
    move_to(self, (DrtTimeRange){self->wave->start, self->wave->end}, FIT_WAVE_FACTOR);
    drt_timeline_view_scroll_to_selection(self->timeline);
}

static void list_units(DrtWavesPage *self, const DrtWaveTrace *trace)
{
    g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
    guint best = 0;
    for (guint i = 0; i < trace->unit_count; i++) {
        const DrtWaveUnit *unit = &trace->units[i];
        gtk_string_list_take(names, g_strdup_printf(unit->traced_waves ? _("Engine %u, %s · traced")
                                                                       : _("Engine %u, %s"),
                                                    unit->engine, unit->name));
        if (unit->traced_waves && !trace->units[best].traced_waves)
            best = i;
    }
    gtk_drop_down_set_model(self->units, G_LIST_MODEL(names));
    gtk_drop_down_set_selected(self->units, best);
}

static gboolean read_trace(gpointer data, DrtSession *session, GError **error)
{
    Job *job = data;
    job->shown.trace = drt_wave_trace_load(session, job->stream, error);
    if (job->shown.trace)
        job->shown.counters = drt_counters_load(session, job->stream, NULL, error);
    return job->shown.counters != NULL;
}

static void on_trace(gpointer owner, gpointer data)
{
    DrtWavesPage *self = owner;
    Job *job = data;
    const DrtWaveTrace *trace = job->shown.trace;
    g_autofree char *clock = drt_wave_trace_dup_clock(trace);
    g_autofree char *verdict = drt_wave_trace_dup_verdict(trace);
    g_autoptr(DrtScene) nothing = drt_scene_new();
    nothing->cycles_name = "";
    self->is_filling = TRUE;
    drt_timeline_view_set_scene(self->timeline, nothing);
    drt_table_view_set_rows(self->table, 0);
    shown_clear(&self->shown);
    self->shown = job->shown;
    self->wave = NULL;
    job->shown = (Shown){0};
    list_units(self, trace);
    self->is_filling = FALSE;
    drt_label_update(self->clock, clock);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->clock), clock);
    drt_status_page_update(self->empty, _("No Waves"), verdict);
    gtk_stack_set_visible_child_name(self->stack, trace->unit_count ? "waves" : "empty");
    fit_all(self);
}

static void changed(DrtPane *pane)
{
    static const DrtJobType type = {read_trace, on_trace, job_free};
    DrtWavesPage *self = DRT_WAVES_PAGE(pane);
    const DrtStream *stream = drt_document_get_stream(drt_pane_get_document(pane));
    if (!stream || stream->id == self->stream)
        return;
    self->stream = stream->id;
    drt_pane_submit(self, &type, g_memdup2(&(Job){.stream = stream->id}, sizeof(Job)));
}

static void on_picked(DrtWavesPage *self, const DrtHit *hit)
{
    choose_wave(self, drt_wave_scene_get_wave(self->shown.unit, hit));
}

static void on_activated(DrtWavesPage *self, const DrtHit *hit)
{
    if (hit)
        move_to(self, hit->place.time, FIT_WAVE_FACTOR);
}

static void on_row_selected(DrtWavesPage *self, guint row)
{
    if (self->is_filling || row == DRT_NO_ROW || get_listed(self, row) == self->wave)
        return;
    choose_wave(self, get_listed(self, row));
    drt_timeline_view_scroll_to_selection(self->timeline);
}

static gboolean on_query_tooltip(DrtWavesPage *self, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip)
{
    const DrtTimelineLayout layout = drt_timeline_view_get_layout(self->timeline);
    int track_y;
    const DrtSceneTrack *track = drt_timeline_layout_find_track(&layout, y, &track_y);
    DrtHit hit;
    g_autofree char *text = NULL;
    if (by_keyboard || !track)
        return FALSE;
    if (track->graph && y < track_y + layout.lane_height)
        text = g_strdup(track->graph->description);
    else if (drt_timeline_layout_pick(&layout, x, y, &hit))
        text = drt_wave_scene_dup_tooltip(self->shown.trace, self->shown.unit, &hit);
    gtk_tooltip_set_text(tooltip, text);
    return text && *text;
}

/* They move the timeline of that half of the page which has the focus. */
static gboolean handle_key(DrtPane *pane, guint keyval, GdkModifierType modifiers)
{
    DrtWavesPage *self = DRT_WAVES_PAGE(pane);
    const gboolean is_below = drt_has_focus(self->instructions);
    DrtTimelineView *view =
        is_below ? drt_instruction_view_get_timeline(self->instructions) : self->timeline;
    if (!self->shown.unit || modifiers & ~(keyval == GDK_KEY_f ? GDK_SHIFT_MASK : 0))
        return FALSE;
    if (keyval == GDK_KEY_w || keyval == GDK_KEY_s)
        drt_timeline_view_zoom(view, keyval == GDK_KEY_s ? DRT_KEY_ZOOM : 1 / DRT_KEY_ZOOM);
    else if (keyval == GDK_KEY_a || keyval == GDK_KEY_d)
        drt_timeline_view_pan(view, keyval == GDK_KEY_d ? DRT_KEY_PAN : -DRT_KEY_PAN);
    else if ((keyval == GDK_KEY_Up || keyval == GDK_KEY_Down) && drt_has_focus(view))
        drt_timeline_view_scroll(view, keyval == GDK_KEY_Down ? 2 : -2);
    else if (keyval != GDK_KEY_f)
        return FALSE;
    else if (is_below)
        drt_instruction_view_fit(self->instructions);
    else
        (modifiers ? fit_all : fit_wave)(self);
    return TRUE;
}

static void drt_waves_page_finalize(GObject *object)
{
    shown_clear(&DRT_WAVES_PAGE(object)->shown);
    G_OBJECT_CLASS(drt_waves_page_parent_class)->finalize(object);
}

static void drt_waves_page_class_init(DrtWavesPageClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_waves_page_finalize;
    DRT_PANE_CLASS(klass)->changed = changed;
    DRT_PANE_CLASS(klass)->handle_key = handle_key;
    g_type_ensure(DRT_TYPE_INSTRUCTION_VIEW);
    g_type_ensure(DRT_TYPE_TABLE_VIEW);
    g_type_ensure(DRT_TYPE_TIMELINE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/waves-page.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtWavesPage, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtWavesPage, empty);
    gtk_widget_class_bind_template_child(widget_class, DrtWavesPage, timeline);
    gtk_widget_class_bind_template_child(widget_class, DrtWavesPage, units);
    gtk_widget_class_bind_template_child(widget_class, DrtWavesPage, clock);
    gtk_widget_class_bind_template_child(widget_class, DrtWavesPage, summary);
    gtk_widget_class_bind_template_child(widget_class, DrtWavesPage, table);
    gtk_widget_class_bind_template_child(widget_class, DrtWavesPage, instructions);
    gtk_widget_class_bind_template_callback(widget_class, request_scene);
    gtk_widget_class_bind_template_callback(widget_class, fit_all);
    gtk_widget_class_bind_template_callback(widget_class, fit_wave);
    gtk_widget_class_bind_template_callback(widget_class, on_picked);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_row_selected);
    gtk_widget_class_bind_template_callback(widget_class, on_query_tooltip);
}

static void drt_waves_page_init(DrtWavesPage *self)
{
    static const DrtTableSource source = {columns, G_N_ELEMENTS(columns), fill, get_key};
    gtk_widget_init_template(GTK_WIDGET(self));
    drt_remember_pane_sizes(self);
    drt_table_view_set_source(self->table, &source, self);
}

const DrtPage drt_waves_page = {
    "waves", N_("Waves"), "drawtime-waves-symbolic", '8', 0, drt_waves_page_get_type,
};
