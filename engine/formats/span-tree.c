#include "engine/formats/span-tree.h"

#define NO_PIECE (-1)

static int64_t advance(DrtSpanTree *self, int64_t time_ns)
{
    if (time_ns == DRT_UNMEASURED)
        return time_ns;
    return self->cursor_ns = MAX(self->cursor_ns, time_ns);
}

static void pause_from(DrtSpanTree *self, uint32_t first, int64_t time_ns)
{
    for (DrtOpenSpan *span = self->spans + first; span < self->spans + self->count; span++) {
        if (span->piece == NO_PIECE)
            continue;
        DrtEvent *piece = &g_array_index(self->events, DrtEvent, span->piece);
        span->paused_ns = advance(self, time_ns);
        if (span->paused_ns == DRT_UNMEASURED || piece->start_ns == DRT_UNMEASURED)
            piece->start_ns = piece->duration_ns = DRT_UNMEASURED;
        else
            piece->duration_ns = span->paused_ns - piece->start_ns;
        span->piece = NO_PIECE;
        if (span->event.kind != DRT_KIND_PIPELINE)
            span->event.flags |= DRT_EVENT_CONTINUED;
    }
}

/* Opens a piece for each of the first `count` spans that has none. */
static void resume(DrtSpanTree *self, uint32_t count, int64_t time_ns)
{
    for (uint32_t i = 0; i < count; i++) {
        DrtOpenSpan *span = &self->spans[i];
        if (span->piece != NO_PIECE)
            continue;
        DrtEvent piece = span->event;
        /* A pass has gone on meanwhile, with work of its own. */
        bool went_on = piece.kind == DRT_KIND_PASS && piece.flags & DRT_EVENT_CONTINUED;
        piece.start_ns = advance(self, went_on ? span->paused_ns : time_ns);
        piece.depth = i;
        span->piece = (int)self->events->len;
        g_array_append_val(self->events, piece);
    }
}

DrtOpenSpan *drt_span_tree_find(DrtSpanTree *self, DrtKind kind)
{
    for (uint32_t i = self->count; i-- > 0;) {
        if (self->spans[i].event.kind == kind)
            return &self->spans[i];
    }
    return NULL;
}

void drt_span_tree_begin(DrtSpanTree *self, const DrtEvent *event)
{
    /* Labels that never end leave room for the work in them. */
    if (self->count >= (event->kind == DRT_KIND_LABEL ? DRT_MAX_DEPTH - 16 : DRT_MAX_DEPTH)) {
        self->too_deep[event->kind]++;
        return;
    }
    bool is_in_buffer = drt_span_tree_find(self, DRT_KIND_COMMAND_BUFFER) != NULL;
    uint32_t place = self->count;
    if (event->kind == DRT_KIND_SUBMIT)
        place = 0;
    else if (event->kind == DRT_KIND_COMMAND_BUFFER && !is_in_buffer)
        place = MIN(place, 1);
    else if (event->kind == DRT_KIND_LABEL && place &&
             self->spans[place - 1].event.kind == DRT_KIND_PIPELINE)
        place--;
    pause_from(self, place, event->start_ns);
    memmove(self->spans + place + 1, self->spans + place,
            (self->count++ - place) * sizeof *self->spans);
    self->spans[place] = (DrtOpenSpan){*event, NO_PIECE};
    if (event->kind != DRT_KIND_LABEL || is_in_buffer)
        resume(self, place + 1, event->start_ns);
}

void drt_span_tree_end(DrtSpanTree *self, DrtKind kind, int64_t time_ns)
{
    if (self->too_deep[kind]) {
        self->too_deep[kind]--;
        return;
    }
    DrtOpenSpan *span = drt_span_tree_find(self, kind);
    if (!span)
        return;
    uint32_t place = span - self->spans;
    if (kind == DRT_KIND_PASS && span->piece == NO_PIECE && time_ns > self->cursor_ns &&
        drt_span_tree_find(self, DRT_KIND_SUBMIT))
        resume(self, place + 1, span->paused_ns);
    pause_from(self, place, time_ns);
    memmove(span, span + 1, (--self->count - place) * sizeof *span);
}
