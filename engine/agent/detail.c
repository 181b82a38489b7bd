#include "engine/agent/detail.h"

/* After this many frames with some detail, one that is not whole has to do. */
#define MAX_TRIES 4
#define NEWCOMER_FRAMES 8

enum {
    BEGAN_DETAIL = 1 << 0,
    BEGAN_NEWCOMER = 1 << 1,
    SUBMITTED_DETAIL = 1 << 2,
    SUBMITTED_PLAIN = 1 << 3,
};

/* Many threads get here, so the cache line is written only for news. */
static void see(DrtDetailWindow *window, uint32_t bits)
{
    if (bits & ~window->seen)
        window->seen |= bits;
}

void drt_detail_request(DrtDetailWindow *window, uint32_t frames)
{
    window->wanted = frames;
}

void drt_detail_open(DrtDetailWindow *window, uint32_t frames)
{
    window->wanted = frames;
    window->is_open = true;
}

void drt_detail_choose_level(DrtDetailWindow *window, bool is_reusable, const DrtRecording *last,
                             DrtRecordingOptions *options)
{
    if (is_reusable && !last)
        see(window, BEGAN_NEWCOMER);
    bool is_lasting = is_reusable && (last ? last->submit_count > 1 : !window->has_newcomers);
    bool is_detail = !is_lasting && window->is_open;
    if (is_detail)
        see(window, BEGAN_DETAIL);
    options->level = is_lasting || is_detail ? DRT_MODE_DRAWCALL : DRT_MODE_RENDERPASS;
    options->command_limit = is_lasting ? DRT_FIRST_COMMANDS : 0;
}

bool drt_detail_add_submission(DrtDetailWindow *window, const DrtSubmission *submission)
{
    uint32_t bits = 0;
    bool is_as_meant = true;
    for (size_t i = 0; i < submission->parts.count; i++) {
        const DrtRecording *recording = submission->parts.at[i].recording;
        const DrtRecordingOptions *options = &recording->state.options;
        bool is_detail =
            options->is_auto && options->level == DRT_MODE_DRAWCALL && !options->command_limit;
        if (!recording->state.has_work)
            continue;
        if (recording->submit_count > 1)
            is_as_meant &= !is_detail || recording->submit_count < 100 ||
                           drt_counts_total(&recording->state.counts) <= DRT_FIRST_COMMANDS;
        else if (is_detail)
            bits |= SUBMITTED_DETAIL;
        else if (options->level != DRT_MODE_DRAWCALL)
            bits |= SUBMITTED_PLAIN;
    }
    see(window, bits);
    return is_as_meant;
}

void drt_detail_disturb(DrtDetailWindow *window)
{
    see(window, BEGAN_DETAIL);
}

uint8_t drt_detail_end_frame(DrtDetailWindow *window)
{
    uint32_t seen = window->seen ? atomic_exchange(&window->seen, 0) : 0;
    window->newcomer_frames = seen & BEGAN_NEWCOMER ? window->newcomer_frames + 1 : 0;
    if (window->has_newcomers != (window->newcomer_frames >= NEWCOMER_FRAMES))
        window->has_newcomers = !window->has_newcomers;

    window->tries += window->is_open && seen & SUBMITTED_DETAIL;
    bool is_detail =
        seen & SUBMITTED_DETAIL && (!(seen & SUBMITTED_PLAIN) || window->tries >= MAX_TRIES);
    uint32_t wanted = window->wanted;
    if (is_detail && window->is_open) {
        window->tries = 0;
        if (wanted && atomic_compare_exchange_strong(&window->wanted, &wanted, wanted - 1))
            wanted--;
    }
    if (window->is_open != (wanted > 0))
        window->is_open = wanted > 0;

    if (is_detail)
        return DRT_FRAME_DETAIL;
    return seen & (BEGAN_DETAIL | SUBMITTED_DETAIL) ? DRT_FRAME_DISTURBED : 0;
}
