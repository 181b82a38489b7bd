/* The window's words for things that several views name. Any thread. */
#pragma once

#include "engine/analysis/units.h"
#include "engine/record/launch.h"
#include "engine/session/session.h"

#include <gtk/gtk.h>

const char *drt_mode_get_label(DrtMode mode);
const char *drt_mode_get_description(DrtMode mode);
/* The labels of a setting's choices, by number. */
GListModel *drt_choice_list_new(DrtSettingId id);

/* What a launch counts, in short: "5 counters · Stable clocks". NULL if it is as by default. */
char *drt_describe_counters(const char *request, gboolean stable_clocks);
/* "percent", "bytes/s". */
const char *drt_unit_get_label(DrtUnit unit);

/* "Frame 12", "Start-up 3". */
char *drt_frame_dup_title(uint32_t number, const DrtFrameTime *frame);
/* "Frames 12–40". */
char *drt_frames_dup_title(uint32_t first, uint32_t count);

/* Why a frame lacks numbers, or what an event's flags mean: sentences, or an empty string. */
char *drt_frame_dup_explanation(const DrtFrameTime *frame);
char *drt_event_dup_explanation(uint8_t flags);
/* A word or two for the most telling flag, or NULL. */
const char *drt_event_get_badge(uint8_t flags);

/* A time from an origin, with its sign: "+1.20 ms". Empty if unmeasured. */
DrtText drt_format_offset(int64_t time_ns, int64_t origin_ns);
/* "+12.0 %", "3.4 ×", "No slower". Empty for 0. */
DrtText drt_format_slowdown(double slowdown);
/* Those that are neither NULL nor empty, with " · " between them. */
#define DRT_JOIN_FACTS(...)                                                                        \
    drt_join_facts((const char *[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))
char *drt_join_facts(const char *const *facts, size_t count);

/* "12 sessions, 1.2 GB". */
char *drt_sessions_dup_text(guint count, uint64_t size_bytes);
/* "Today 08:15", "2 Jan 2027 08:15", in local time. */
char *drt_date_dup_text(GDateTime *date);
/* Likewise, when it was recorded; or NULL. */
char *drt_session_dup_date(const DrtSessionInfo *info);

/* A file's name without its folder and its ending, to make another of. */
GString *drt_file_name_stem(const char *path);
