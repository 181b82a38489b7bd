/* One wave's instructions as a scene for the timeline. Any thread. */
#pragma once

#include "engine/analysis/wave-summary.h"
#include "ui/waves/cycle-lane.h"

/* A lane for each class, the costliest first. Cycle 0 is the wave's start. */
DrtScene *drt_instruction_scene_new(const DrtWave *wave, const DrtWaveInstructions *instructions,
                                    DrtWaveView view);
char *drt_instruction_scene_dup_tooltip(const DrtWaveInstructions *instructions, const DrtHit *hit);

/* Of a DrtInstructionClass, or DRT_BETWEEN_INSTRUCTIONS. */
uint32_t drt_instruction_class_get_hue(uint32_t type);
