#include "config.h"

#include "app/range.h"

#include "app/cli.h"
#include "engine/analysis/units.h"

#include <glib/gi18n.h>
#include <math.h>

/* The window writes a range with an en dash. */
#define RANGE(number) "^\\s*(" number ")?\\s*(-|–|\\.\\.|:)?\\s*(" number ")?\\s*$"
#define MAX_SECONDS 1e8

void drt_range_options_clear(DrtRangeOptions *self)
{
    g_free(self->frames);
    g_free(self->seconds);
}

GOptionEntry drt_range_frames_option(DrtRangeOptions *self)
{
    return (GOptionEntry){"frames",
                          0,
                          0,
                          G_OPTION_ARG_FILENAME,
                          &self->frames,
                          N_("Only these frames: 100-200, 100- or 100"),
                          N_("FIRST-LAST")};
}

GOptionEntry drt_range_seconds_option(DrtRangeOptions *self)
{
    return (GOptionEntry){"seconds",
                          0,
                          0,
                          G_OPTION_ARG_FILENAME,
                          &self->seconds,
                          N_("Only the frames in this time of the session: 2.5-10 or 30-"),
                          N_("FROM-TO")};
}

/* An end that is left out is 0, or infinite. */
static gboolean parse_range(const char *pattern, const char *text, double *low, double *high)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_utf8_validate(text, -1, NULL) || !g_regex_match(regex, text, 0, &match))
        return FALSE;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    guint count = g_strv_length(parts);
    const char *from = count > 1 ? parts[1] : "";
    const char *to = count > 3 ? parts[3] : "";
    gboolean has_dash = count > 2 && *parts[2];
    *low = g_ascii_strtod(from, NULL);
    *high = *to ? g_ascii_strtod(to, NULL) : has_dash ? INFINITY : *low;
    return (has_dash ? *from || *to : *from && !*to) && *low <= *high;
}

static gboolean resolve_frames(const char *text, const DrtFrameList *frames, uint32_t *first,
                               uint32_t *last)
{
    double low;
    double high;
    uint32_t length = drt_frame_list_get_length(frames);
    if (!parse_range(RANGE("[0-9]+"), text, &low, &high)) {
        drt_cli_say(_("--frames takes a first and a last frame, such as 100-200, not \"%s\"."),
                    text);
        return FALSE;
    }
    if (low >= length) {
        drt_cli_say(_("--frames %s is past the session's last frame. Choose from 0-%u."), text,
                    length - 1);
        return FALSE;
    }
    *first = (uint32_t)low;
    *last = (uint32_t)MIN(high, length - 1);
    return TRUE;
}

static gboolean resolve_seconds(const char *text, const DrtFrameList *frames, uint32_t *first,
                                uint32_t *last)
{
    double low;
    double high;
    if (!parse_range(RANGE("[0-9]*\\.?[0-9]+ ?s?"), text, &low, &high)) {
        drt_cli_say(_("--seconds takes a start and an end, such as 2.5-10, not \"%s\"."), text);
        return FALSE;
    }
    int64_t from_ns = llround(MIN(low, MAX_SECONDS) * 1e9);
    int64_t to_ns = MAX(llround(MIN(high, MAX_SECONDS) * 1e9) - 1, from_ns);
    int64_t start_ns = drt_frame_list_get(frames, 0).start_ns;
    int64_t end_ns = drt_frame_list_get(frames, drt_frame_list_get_length(frames) - 1).end_ns;
    if (from_ns >= end_ns || to_ns < start_ns) {
        drt_cli_say(_("--seconds %s holds no frame. The frames last from %s to %s."), text,
                    drt_format_time(start_ns, 1000000).text, drt_format_time(end_ns, 1000000).text);
        return FALSE;
    }
    *first = drt_frame_list_find(frames, from_ns);
    *last = drt_frame_list_find(frames, to_ns);
    return TRUE;
}

gboolean drt_range_options_resolve(const DrtRangeOptions *self, DrtSession *session,
                                   uint32_t stream, uint32_t *first, uint32_t *count)
{
    *first = 0;
    *count = UINT32_MAX;
    if (!self->frames && !self->seconds)
        return TRUE;
    const DrtStream *chosen = drt_cli_get_stream(session, stream);
    if (self->frames && self->seconds) {
        drt_cli_say(_("--frames and --seconds both choose a range. Give only one of them."));
        return FALSE;
    }
    if (!chosen || !drt_frame_list_get_length(chosen->frames)) {
        drt_cli_say(_("%s has no frames to choose from. Leave the range out."),
                    drt_session_get_info(session)->path);
        return FALSE;
    }
    uint32_t last;
    if (!(self->frames ? resolve_frames(self->frames, chosen->frames, first, &last)
                       : resolve_seconds(self->seconds, chosen->frames, first, &last)))
        return FALSE;
    *count = last - *first + 1;
    return TRUE;
}
