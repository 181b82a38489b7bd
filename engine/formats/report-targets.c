/* The report's section on render targets. */
#include "engine/analysis/targets.h"
#include "engine/formats/report-parts.h"

#include <glib/gi18n.h>

static int compare_costs(const void *a, const void *b)
{
    int64_t first_ns = (*(const DrtPassTargets *const *)a)->frame_ns;
    int64_t second_ns = (*(const DrtPassTargets *const *)b)->frame_ns;
    return (first_ns < second_ns) - (first_ns > second_ns);
}

static GPtrArray *rank_passes(const DrtTargets *targets, uint32_t limit)
{
    GPtrArray *ranked = g_ptr_array_new();
    for (uint32_t i = 0; i < targets->pass_count; i++)
        g_ptr_array_add(ranked, (void *)&targets->passes[i]);
    g_ptr_array_sort(ranked, compare_costs);
    g_ptr_array_set_size(ranked, (int)MIN(ranked->len, limit));
    return ranked;
}

static DrtTargets *load_targets(const DrtReport *report, DrtSession *session)
{
    return drt_targets_load(session, report->stream->id, report->first_frame, report->frame_count,
                            NULL);
}

void drt_targets_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    g_autoptr(DrtTargets) targets = load_targets(report, session);
    if (!targets || !targets->pass_count)
        return;
    drt_text_add_heading(out, _("Render targets of the costliest passes"));
    g_autoptr(GPtrArray) ranked = rank_passes(targets, DRT_REPORT_LISTED / 2);
    for (guint i = 0; i < ranked->len; i++) {
        const DrtPassTargets *pass = ranked->pdata[i];
        drt_append_line(out, "  %s", pass->name);
        for (uint32_t j = 0; j < pass->attachments->count; j++) {
            const DrtAttachment *attachment = &pass->attachments->at[j];
            g_autofree char *title = drt_pass_target_dup_title(pass, j);
            g_autofree char *description = drt_attachment_dup_description(attachment, ", ");
            g_autofree char *text = g_strconcat(title, *title ? ": " : "", description, NULL);
            drt_text_add_row(out, DRT_CELLS(drt_attachment_format_role(attachment).text), text);
        }
    }
    g_autofree char *origin = drt_frame_sample_describe(targets->sample);
    drt_text_add_paragraph(out, 2, origin);
}

static void add_attachment(JsonBuilder *json, const DrtPassTargets *pass, uint32_t index)
{
    const DrtAttachment *attachment = &pass->attachments->at[index];
    json_builder_begin_object(json);
    drt_json_add_text(json, "role", drt_role_name(attachment->role));
    drt_json_add_nonzero(json, "image", attachment->image);
    drt_json_add_known_text(json, "name", attachment->name);
    drt_json_add_boolean(json, "image_varies", drt_pass_target_varies(pass, index));
    drt_json_add_text(json, "format", attachment->format);
    drt_json_add_nonzero(json, "width", attachment->width);
    drt_json_add_nonzero(json, "height", attachment->height);
    drt_json_add_nonzero(json, "layers", attachment->layers);
    drt_json_add_integer(json, "level", attachment->image ? attachment->level : DRT_UNMEASURED);
    drt_json_add_nonzero(json, "samples", attachment->samples);
    drt_json_add_text(json, "load", drt_load_name(attachment->load));
    drt_json_add_text(json, "store", drt_store_name(attachment->store));
    json_builder_end_object(json);
}

void drt_targets_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    g_autoptr(DrtTargets) targets = load_targets(report, session);
    if (!targets)
        return;
    drt_json_begin_object(json, "render_targets");
    drt_json_add_frames_read(json, targets->sample);
    drt_json_add_integer(json, "passes_found", targets->pass_count);
    drt_json_begin_array(json, "passes");
    g_autoptr(GPtrArray) ranked = rank_passes(targets, DRT_MAX_RANKED);
    for (guint i = 0; i < ranked->len; i++) {
        const DrtPassTargets *pass = ranked->pdata[i];
        json_builder_begin_object(json);
        drt_json_add_text(json, "name", pass->name);
        drt_json_add_integer(json, "width", pass->width);
        drt_json_add_integer(json, "height", pass->height);
        drt_json_add_number(json, "runs", (double)pass->runs / targets->sample.read);
        drt_json_add_ms(json, "mean_ms", pass->frame_ns);
        drt_json_begin_array(json, "attachments");
        for (uint32_t j = 0; j < pass->attachments->count; j++)
            add_attachment(json, pass, j);
        json_builder_end_array(json);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    json_builder_end_object(json);
}
