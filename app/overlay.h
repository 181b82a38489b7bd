/* The overlay's painter: puts the analysis' figures into the widgets' drawing. */
#pragma once

#include "engine/record/backends.h"

extern const DrtOverlayPainter drt_app_overlay_painter;
