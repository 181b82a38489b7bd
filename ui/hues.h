/* Gives each pass of a session its colour, once and for all views.
 *
 * A pass gets the hue that its key asks for, so that runs look alike, unless another pass has
 * taken that one and there is a free one. Any thread. */
#pragma once

#include "engine/session/model.h"

typedef struct DrtHues DrtHues;

DrtHues *drt_hues_new(void);
void drt_hues_free(DrtHues *self);

/* What is in no pass is coloured by its kind. */
uint32_t drt_hues_get(DrtHues *self, DrtColourKey key, DrtKind kind);
