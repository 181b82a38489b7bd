#include "config.h"

#include "ui/wording.h"

#include <glib/gi18n.h>

typedef struct {
    uint8_t flag;
    const char *explanation;
    const char *badge;
} Flag;

static const Flag event_flags[] = {
    {DRT_EVENT_BEFORE_ATTACH,
     N_("This command buffer was recorded before Drawtime attached, so it is timed whole. Its "
        "passes and draws appear once the program records it again."),
     /* Translators: this and the like are short badges on a row of the tree. */
     N_("before attaching")},
    {DRT_EVENT_FIRST_COMMANDS,
     N_("This command buffer may be submitted for ever, so only its first commands are timed "
        "singly. Draw Calls mode times them all."),
     N_("first commands only")},
    {DRT_EVENT_OTHER_MODE,
     N_("This command buffer was recorded in another mode. It keeps that level of detail until "
        "the program records it again."),
     N_("earlier mode")},
    {DRT_EVENT_OPAQUE,
     N_("The commands in here cannot be timed singly: they are in simultaneous use, on a tiling "
        "GPU, or on a queue without timestamps."),
     N_("timed as a whole")},
    {DRT_EVENT_CONTINUED,
     N_("This is a later piece of a label or pass that began in an earlier pass or command "
        "buffer."),
     N_("continued")},
    {0},
};

static const Flag frame_flags[] = {
    {DRT_FRAME_STARTUP, N_("This work came before the program’s first frame, so it stays out of "
                           "frame statistics.")},
    {DRT_FRAME_FIRST, N_("Nothing came before this frame, so it has no frame time.")},
    {DRT_FRAME_UNFINISHED, N_("This work came after the last frame, so it has no frame time.")},
    {DRT_FRAME_INCOMPLETE, N_("Some of its GPU work was not measured, so it has no GPU time.")},
    {DRT_FRAME_DETAIL, N_("This is a detail frame: every command was timed, which slowed it. It "
                          "stays out of frame statistics and is no hitch.")},
    {DRT_FRAME_DISTURBED, N_("A detail frame beside it held it up, so it stays out of frame "
                             "statistics and is no hitch.")},
    {DRT_FRAME_TRACED,
     N_("A thread trace held it up, so it stays out of frame statistics and is no hitch.")},
    {DRT_FRAME_TRIMMED, N_("Its times were kept, but not its events.")},
    {0},
};

const char *drt_mode_get_label(DrtMode mode)
{
    return _(drt_settings[DRT_SETTING_SAMPLING_MODE].choices[mode].label);
}

const char *drt_mode_get_description(DrtMode mode)
{
    return _(drt_settings[DRT_SETTING_SAMPLING_MODE].choices[mode].description);
}

GListModel *drt_choice_list_new(DrtSettingId id)
{
    GtkStringList *list = gtk_string_list_new(NULL);
    for (uint32_t i = 0; i < drt_settings[id].choice_count; i++)
        gtk_string_list_append(list, _(drt_settings[id].choices[i].label));
    return G_LIST_MODEL(list);
}

char *drt_frame_dup_title(uint32_t number, const DrtFrameTime *frame)
{
    if (frame->flags & DRT_FRAME_STARTUP)
        return g_strdup_printf(_("Start-up %u"), number);
    if (frame->flags & DRT_FRAME_UNFINISHED)
        return g_strdup(_("Unfinished Frame"));
    return g_strdup_printf(_("Frame %u"), number);
}

char *drt_frames_dup_title(uint32_t first, uint32_t count)
{
    return g_strdup_printf(_("Frames %u–%u"), first, first + count - 1);
}

static GString *explain(const Flag *table, uint8_t flags)
{
    GString *text = g_string_new(NULL);
    for (const Flag *entry = table; entry->flag; entry++) {
        if (flags & entry->flag)
            g_string_append_printf(text, "%s%s", text->len ? " " : "", _(entry->explanation));
    }
    return text;
}

char *drt_frame_dup_explanation(const DrtFrameTime *frame)
{
    uint8_t flags = frame->flags;
    if (flags & DRT_FRAME_STARTUP)
        flags &= ~DRT_FRAME_FIRST;
    if (flags & (DRT_FRAME_DETAIL | DRT_FRAME_TRACED))
        flags &= ~DRT_FRAME_DISTURBED;
    return g_string_free(explain(frame_flags, flags), FALSE);
}

char *drt_event_dup_explanation(uint8_t flags)
{
    return g_string_free(explain(event_flags, flags), FALSE);
}

const char *drt_event_get_badge(uint8_t flags)
{
    for (const Flag *entry = event_flags; entry->flag; entry++) {
        if (flags & entry->flag)
            return _(entry->badge);
    }
    return NULL;
}

DrtText drt_format_offset(int64_t time_ns, int64_t origin_ns)
{
    DrtText offset = {""};
    if (time_ns != DRT_UNMEASURED)
        g_snprintf(offset.text, sizeof offset.text, "%s%s", time_ns < origin_ns ? "−" : "+",
                   drt_format_duration(ABS(time_ns - origin_ns)).text);
    return offset;
}

char *drt_date_dup_text(GDateTime *date)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) local = g_date_time_to_local(date);
    if (!local)
        return NULL;
    gboolean today = g_date_time_get_year(local) == g_date_time_get_year(now) &&
                     g_date_time_get_day_of_year(local) == g_date_time_get_day_of_year(now);
    /* Translators: these are formats for g_date_time_format(). */
    return g_date_time_format(local, today ? _("Today %H:%M") : _("%-e %b %Y %H:%M"));
}

char *drt_session_dup_date(const DrtSessionInfo *info)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(info->date, NULL);
    return date ? drt_date_dup_text(date) : NULL;
}

char *drt_describe_counters(const char *request, gboolean stable_clocks)
{
    g_auto(GStrv) items = g_strsplit(request ?: "", ",", -1);
    guint count = g_strv_length(items);
    if (count == 0)
        return stable_clocks ? g_strdup(_("Stable clocks")) : NULL;
    g_autofree char *text = g_strdup_printf(ngettext("%u counter", "%u counters", count), count);
    return g_strjoin(" · ", text, stable_clocks ? _("Stable clocks") : NULL, NULL);
}

const char *drt_unit_get_label(DrtUnit unit)
{
    static const char *const labels[DRT_UNITS] = {
        /* Translators: this and the rest are units of counters. */
        [DRT_UNIT_COUNT] = N_("count"),
        [DRT_UNIT_RATIO] = N_("ratio"),
        [DRT_UNIT_PERCENT] = N_("percent"),
        [DRT_UNIT_NANOSECONDS] = N_("time"),
        [DRT_UNIT_BYTES] = N_("bytes"),
        [DRT_UNIT_BYTES_PER_SECOND] = N_("bytes/s"),
        [DRT_UNIT_PER_SECOND] = N_("per second"),
        [DRT_UNIT_HERTZ] = N_("hertz"),
        [DRT_UNIT_CYCLES] = N_("cycles"),
        [DRT_UNIT_WATTS] = N_("watts"),
        [DRT_UNIT_VOLTS] = N_("volts"),
        [DRT_UNIT_AMPERES] = N_("amperes"),
        [DRT_UNIT_CELSIUS] = N_("°C"),
        [DRT_UNIT_RPM] = N_("rpm"),
    };
    return _(labels[unit]);
}

DrtText drt_format_slowdown(double slowdown)
{
    DrtText text = {""};
    if (slowdown >= 2)
        g_snprintf(text.text, sizeof text.text, "%.1f ×", slowdown);
    else if (slowdown > 1)
        g_snprintf(text.text, sizeof text.text, "+%s", drt_format_share(slowdown - 1).text);
    else if (slowdown > 0)
        g_strlcpy(text.text, _("No slower"), sizeof text.text);
    return text;
}

char *drt_join_facts(const char *const *facts, size_t count)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if (facts[i] && *facts[i])
            g_string_append_printf(text, "%s%s", text->len ? " · " : "", facts[i]);
    }
    return g_string_free(text, FALSE);
}

char *drt_sessions_dup_text(guint count, uint64_t size_bytes)
{
    return g_strdup_printf(ngettext("%s session, %s", "%s sessions, %s", count),
                           drt_format_count(count).text, drt_format_size(size_bytes).text);
}

GString *drt_file_name_stem(const char *path)
{
    g_autofree char *file = g_filename_display_basename(path);
    const char *dot = strrchr(file, '.');
    return g_string_new_len(file, dot && dot > file ? dot - file : -1);
}
