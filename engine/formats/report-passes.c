/* The report's sections on barriers and on render targets. */
#include "engine/analysis/barriers.h"
#include "engine/analysis/targets.h"
#include "engine/formats/report-parts.h"

#include <glib/gi18n.h>

/* Where a line stands under the text of a row with so many numbers. */
#define INDENT(numbers) (12 * (numbers) + 2)

static DrtBarriers *load_barriers(const DrtReport *report, DrtSession *session)
{
    if (report->barriers)
        return drt_barriers_ref(report->barriers);
    return drt_barriers_load(session, report->stream->id, report->first_frame, report->frame_count,
                             true, NULL);
}

static void add_sum_row(GString *out, const DrtBarriers *barriers, const DrtBarrierSum *sum,
                        const char *text)
{
    double count = drt_barriers_get_per_frame(barriers, sum->count);
    drt_text_add_row(out,
                     DRT_CELLS(drt_format_share(drt_barriers_get_share(barriers, sum)).text,
                               drt_format_duration(drt_barriers_get_frame_ns(barriers, sum)).text,
                               drt_format_counter(count, DRT_UNIT_COUNT).text),
                     text);
}

void drt_barriers_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    g_autoptr(DrtBarriers) barriers = load_barriers(report, session);
    if (!barriers || !barriers->group_count)
        return;
    drt_text_add_heading(out, _("Costliest barriers"));
    drt_text_add_row(out, DRT_CELLS(_("Share"), _("Per frame"), _("Calls/frame")), "");
    add_sum_row(out, barriers, &barriers->all, _("All barriers"));
    for (uint32_t i = 0; i < MIN(barriers->group_count, DRT_REPORT_LISTED / 2); i++) {
        const DrtBarrierGroup *group = &barriers->groups[i];
        g_autofree char *place = drt_barrier_group_dup_place(group);
        g_autofree char *stages = drt_barrier_group_dup_stages(group);
        g_autofree char *text = group->drains ? g_strdup_printf(_("%s (drains)"), place) : NULL;
        add_sum_row(out, barriers, &group->sum, text ?: place);
        drt_text_add_paragraph(out, INDENT(3) + 2, stages);
        if (*group->layouts)
            drt_text_add_paragraph(out, INDENT(3) + 2, group->layouts);
    }
    g_autofree char *origin = drt_barriers_dup_origin(barriers);
    drt_text_add_paragraph(out, 2, origin);
}

static void add_sample(JsonBuilder *json, DrtFrameSample sample)
{
    drt_json_add_integer(json, "frames_read", sample.read);
    drt_json_add_integer(json, "frames_eligible", sample.eligible);
}

static void add_sum(JsonBuilder *json, const DrtBarriers *barriers, const DrtBarrierSum *sum)
{
    drt_json_add_number(json, "calls", drt_barriers_get_per_frame(barriers, sum->count));
    drt_json_add_number(json, "adjacent", drt_barriers_get_per_frame(barriers, sum->adjacent));
    drt_json_add_ms(json, "mean_ms", drt_barriers_get_frame_ns(barriers, sum));
    drt_json_add_number(json, "share", drt_barriers_get_share(barriers, sum));
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

static void add_group(JsonBuilder *json, const DrtBarriers *barriers, const DrtBarrierGroup *group)
{
    static const char *const places[] = {
        [DRT_PLACE_BEFORE] = "before", [DRT_PLACE_INSIDE] = "inside", [DRT_PLACE_AFTER] = "after"};
    json_builder_begin_object(json);
    drt_json_add_text(json, "command", group->command);
    drt_json_add_text(json, "place", places[group->place]);
    drt_json_add_text(json, "pass", unless_empty(group->pass));
    drt_json_add_text(json, "from", unless_empty(group->from));
    drt_json_add_text(json, "to", unless_empty(group->to));
    drt_json_add_text(json, "layouts", unless_empty(group->layouts));
    drt_json_add_boolean(json, "drains", group->drains);
    add_sum(json, barriers, &group->sum);
    drt_json_add_number(json, "buffers", drt_barriers_get_per_frame(barriers, group->buffers));
    drt_json_add_number(json, "images", drt_barriers_get_per_frame(barriers, group->images));
    drt_json_add_ms(json, "max_ms", group->max_ns);
    drt_json_add_integer(json, "max_frame", group->longest.frame);
    json_builder_end_object(json);
}

void drt_barriers_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    g_autoptr(DrtBarriers) barriers = load_barriers(report, session);
    if (!barriers)
        return;
    drt_json_begin_object(json, "barrier_costs");
    add_sample(json, barriers->sample);
    drt_json_add_number(json, "executed", drt_barriers_get_per_frame(barriers, barriers->executed));
    add_sum(json, barriers, &barriers->all);
    drt_json_begin_object(json, "draining");
    add_sum(json, barriers, &barriers->draining);
    json_builder_end_object(json);
    drt_json_add_integer(json, "groups_found", barriers->group_count);
    drt_json_begin_array(json, "groups");
    for (uint32_t i = 0; i < MIN(barriers->group_count, DRT_MAX_RANKED); i++)
        add_group(json, barriers, &barriers->groups[i]);
    json_builder_end_array(json);
    json_builder_end_object(json);
}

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

static void add_known(JsonBuilder *json, const char *name, uint64_t value)
{
    drt_json_add_integer(json, name, value ? (int64_t)value : DRT_UNMEASURED);
}

static void add_attachment(JsonBuilder *json, const DrtPassTargets *pass, uint32_t index)
{
    const DrtAttachment *attachment = &pass->attachments->at[index];
    json_builder_begin_object(json);
    drt_json_add_text(json, "role", drt_role_name(attachment->role));
    add_known(json, "image", attachment->image);
    drt_json_add_text(json, "name", unless_empty(attachment->name));
    drt_json_add_boolean(json, "image_varies", drt_pass_target_varies(pass, index));
    drt_json_add_text(json, "format", attachment->format);
    add_known(json, "width", attachment->width);
    add_known(json, "height", attachment->height);
    add_known(json, "layers", attachment->layers);
    drt_json_add_integer(json, "level", attachment->image ? attachment->level : DRT_UNMEASURED);
    add_known(json, "samples", attachment->samples);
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
    add_sample(json, targets->sample);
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
