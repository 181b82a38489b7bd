#include "config.h"

#include "engine/wire/each.h"
#include "ui/waves/instruction-scene.h"

#include <glib/gi18n.h>

uint32_t drt_instruction_class_get_hue(uint32_t type)
{
    static const uint32_t hues[DRT_WAVE_SHARES] = {
        [DRT_INSTRUCTION_VECTOR_ALU] = DRT_HUE_GREEN,
        [DRT_INSTRUCTION_MATRIX] = DRT_HUE_LIME,
        [DRT_INSTRUCTION_SCALAR_ALU] = DRT_HUE_BLUE,
        [DRT_INSTRUCTION_VECTOR_MEMORY] = DRT_HUE_PURPLE,
        [DRT_INSTRUCTION_IMAGE] = DRT_HUE_PINK,
        [DRT_INSTRUCTION_SCALAR_MEMORY] = DRT_HUE_VIOLET,
        [DRT_INSTRUCTION_SHARED_MEMORY] = DRT_HUE_TEAL,
        [DRT_INSTRUCTION_RAY] = DRT_HUE_YELLOW,
        [DRT_INSTRUCTION_EXPORT] = DRT_HUE_YELLOW,
        [DRT_INSTRUCTION_BRANCH] = DRT_HUE_BROWN,
        [DRT_INSTRUCTION_BARRIER] = DRT_HUE_RED,
        [DRT_INSTRUCTION_WAIT] = DRT_HUE_ORANGE,
    };
    return hues[type];
}

static DrtTimeRange get_instruction_time(const void *items, guint index)
{
    const DrtInstruction *instruction = (const DrtInstruction *)items + index;
    return (DrtTimeRange){instruction->start, instruction->start + instruction->cycles};
}

static void describe_instruction(const void *items, guint index, DrtSpan *span, DrtScene *for_text)
{
    const DrtInstruction *instruction = (const DrtInstruction *)items + index;
    span->hue = drt_instruction_class_get_hue(instruction->type);
    span->tone = for_text ? DRT_TONE_STRONG : DRT_TONE_SOLID;
    if (for_text)
        span->label = drt_scene_intern(for_text, drt_format_count(instruction->cycles).text);
    if (for_text && instruction->stall_cycles)
        span->detail = _("stalled");
}

DrtScene *drt_instruction_scene_new(const DrtWave *wave, const DrtWaveInstructions *instructions,
                                    DrtWaveView view)
{
    DrtScene *scene = drt_scene_new();
    scene->cycles_name = _("Wave’s cycle");
    DrtSceneTrack *track = drt_scene_add_track(scene, 1, "", NULL);
    DrtWaveShare shares[DRT_WAVE_SHARES];
    const uint32_t count = drt_wave_costs_rank(&instructions->costs, shares);
    DRT_FOR_EACH (const DrtWaveShare, share, shares, count) {
        if (share->type != DRT_BETWEEN_INSTRUCTIONS)
            drt_cycle_lane_fill(
                scene,
                drt_cycle_lane_add(scene, track, _(drt_instruction_classes[share->type].name)),
                &(DrtCycleLane){instructions->instructions, instructions->firsts[share->type],
                                instructions->firsts[share->type + 1], get_instruction_time,
                                describe_instruction, wave->start},
                view);
    }
    return scene;
}

char *drt_instruction_scene_dup_tooltip(const DrtWaveInstructions *instructions, const DrtHit *hit)
{
    const DrtInstruction *instruction = &instructions->instructions[hit->span->id];
    const DrtInstructionClassType *type = &drt_instruction_classes[instruction->type];
    if (hit->span->count > 1)
        return drt_cycle_lane_describe_run(hit->span);
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("%s: %s\n%s, from cycle %s"), _(type->name), _(type->description),
                    drt_format_cycles(instruction->cycles, 0).text,
                    drt_format_count(hit->span->time.start_ns).text);
    if (instruction->stall_cycles)
        g_string_append_printf(text, _("\nReady but not issued for %s"),
                               drt_format_cycles(instruction->stall_cycles, 0).text);
    return g_string_free(text, FALSE);
}
