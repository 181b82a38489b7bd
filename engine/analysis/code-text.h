/* Turns a shader's code into text that is safe to show.
 *
 * SPIR-V comes from strangers, and its tools trust their input. So spirv-dis and spirv-cross run as
 * processes of their own, with limits on their time, memory and output.
 *
 * Any thread but the main one: it waits for them. */
#pragma once

#include "engine/analysis/pipeline-details.h"

#define DRT_CODE_TOOL_SECONDS 20
#define DRT_CODE_TOOL_MEMORY_MB 2048
#define DRT_CODE_TOOL_OUTPUT_MB 64

/* Valid UTF-8, without control characters other than newline and tab. The bytes are those of
 * drt_code_dup_bytes(). An error's message is for the user. */
char *drt_code_dup_text(const DrtCode *code, GBytes *bytes, GCancellable *cancellable,
                        GError **error);
