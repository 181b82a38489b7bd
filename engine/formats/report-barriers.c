/* The report's section on barriers. */
#include "engine/analysis/barriers.h"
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

static void add_sum(JsonBuilder *json, const DrtBarriers *barriers, const DrtBarrierSum *sum)
{
    drt_json_add_number(json, "calls", drt_barriers_get_per_frame(barriers, sum->count));
    drt_json_add_number(json, "adjacent", drt_barriers_get_per_frame(barriers, sum->adjacent));
    drt_json_add_ms(json, "mean_ms", drt_barriers_get_frame_ns(barriers, sum));
    drt_json_add_number(json, "share", drt_barriers_get_share(barriers, sum));
}

static void add_group(JsonBuilder *json, const DrtBarriers *barriers, const DrtBarrierGroup *group)
{
    static const char *const places[] = {
        [DRT_PLACE_BEFORE] = "before", [DRT_PLACE_INSIDE] = "inside", [DRT_PLACE_AFTER] = "after"};
    json_builder_begin_object(json);
    drt_json_add_text(json, "command", group->command);
    drt_json_add_text(json, "place", places[group->place]);
    drt_json_add_known_text(json, "pass", group->pass);
    drt_json_add_known_text(json, "from", group->from);
    drt_json_add_known_text(json, "to", group->to);
    drt_json_add_known_text(json, "layouts", group->layouts);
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
    drt_json_add_frames_read(json, barriers->sample);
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
