#include "config.h"

#include "ui/pages.h"

#include <glib/gi18n.h>

/* These three have no pane of their own to make. */
const DrtPage drt_timeline_page = {"frames", N_("Timeline"), DRT_APP_ID "-symbolic", '2',
                                   DRT_PAGE_STRIP | DRT_PAGE_SIDE};
const DrtPage drt_counters_page = {"counters", N_("Counters"), "drawtime-counters-symbolic", '3',
                                   DRT_PAGE_STRIP | DRT_PAGE_SIDE};
const DrtPage drt_output_page = {"output", N_("Output"), "utilities-terminal-symbolic", '9'};

const DrtPage *const drt_pages[] = {
    &drt_overview_page,
    &drt_trace_overview_page,
    &drt_waves_page,
    &drt_timeline_page,
    &drt_counters_page,
    &drt_pipelines_page,
    &drt_memory_page,
    &drt_barriers_page,
    &drt_targets_page,
    &drt_output_page,
    NULL,
};

const DrtPage *drt_page_find(const char *name)
{
    const DrtPage *const *page = drt_pages;
    while (*page && !g_str_equal((*page)->name, name))
        page++;
    return *page;
}

gboolean drt_page_applies(const DrtPage *page, DrtDocument *document)
{
    const DrtStream *stream = drt_document_get_stream(document);
    const gboolean has_waves = stream && stream->has_waves;
    if (drt_document_get_error(document) && !drt_document_get_info(document) &&
        !drt_document_get_recorder(document))
        return FALSE;
    if (page == &drt_trace_overview_page || page == &drt_waves_page)
        return has_waves;
    if (has_waves && (page == &drt_overview_page || !drt_stream_has_frames(stream)))
        return FALSE;
    if (drt_stream_has_only_counters(stream))
        return page == &drt_counters_page ||
               (page == &drt_output_page && !*drt_document_get_info(document)->imported_from);
    if (!stream || !*drt_document_get_info(document)->imported_from)
        return TRUE;
    return page == &drt_overview_page || page == &drt_timeline_page || page == &drt_counters_page ||
           (page == &drt_pipelines_page &&
            (stream->track_count > 0 || stream->about.flags & DRT_STREAM_TRACED_FRAME));
}
