/* One wave's instructions: their totals by class, beside a timeline with a lane for each class.
 *
 * Main thread. */
#pragma once

#include "ui/waves/wave-scene.h"
#include "widgets/timeline-view.h"

#include <adwaita.h>

#define DRT_TYPE_INSTRUCTION_VIEW (drt_instruction_view_get_type())
G_DECLARE_FINAL_TYPE(DrtInstructionView, drt_instruction_view, DRT, INSTRUCTION_VIEW, AdwBin)

void drt_instruction_view_show(DrtInstructionView *self, const DrtWaveTrace *trace,
                               const DrtWave *wave, DrtWaveInstructions *instructions);
DrtTimelineView *drt_instruction_view_get_timeline(DrtInstructionView *self);
void drt_instruction_view_fit(DrtInstructionView *self);
