#include "ui/compare/visit.h"

#include "ui/pane.h"
#include "ui/window.h"

#define VISIT_KEY "drt-visit"

/* It waits on the session's page until that has loaded. */
typedef struct {
    uint32_t stream;
    DrtFrameRange frames;
    DrtChangeKind kind;
    DrtChangePlace place;
} Visit;

static void go_when_loaded(GObject *page)
{
    DrtDocument *document = drt_pane_get_document(page);
    const Visit *wanted = g_object_get_data(page, VISIT_KEY);
    if (!wanted || !drt_document_get_stream(document))
        return;
    g_autofree Visit *visit = g_object_steal_data(page, VISIT_KEY);
    drt_document_set_stream(document, visit->stream);
    if (visit->place.id)
        drt_pane_go_to_costliest(page,
                                 visit->kind == DRT_CHANGE_PASS ? DRT_KIND_PASS : DRT_KIND_PIPELINE,
                                 visit->place.id, visit->place.frame);
    else if (visit->frames.count)
        drt_pane_go_to_frames(page, visit->frames);
    if (visit->kind == DRT_CHANGE_COUNTER)
        drt_pane_go_to_page(page, "counters", 0);
}

void drt_visit_change(gpointer widget, const DrtComparison *comparison, const DrtChange *change,
                      DrtSide side)
{
    const DrtChangePlace *place = &change->places[side];
    const DrtComparedRun *run = &comparison->runs[side][place->run];
    const Visit visit = {run->stream, {run->first, run->count}, change->kind, *place};
    DrtWindow *window = drt_window_of(widget);
    drt_window_open(window, run->path);
    GObject *page = G_OBJECT(drt_tab_get_session_page(drt_window_get_tab(window)));
    g_object_set_data_full(page, VISIT_KEY, g_memdup2(&visit, sizeof visit), g_free);
    g_signal_connect_object(drt_pane_get_document(page), "changed", G_CALLBACK(go_when_loaded),
                            page, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    go_when_loaded(page);
}
