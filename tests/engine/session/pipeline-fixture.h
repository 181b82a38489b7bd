/* Pipelines and a shader for the hand-written session of fixture.h. The test's thread. */
#pragma once

#include "tests/engine/session/fixture.h"

#define GLASS 3

/* A fragment shader that sets its output, "sparkle", to 0.5. */
extern const uint32_t glass_spirv[];
extern const size_t glass_spirv_bytes;

/* Five frames with two draws of "Opaque", 3 ms together. The last two also have a draw of "Glass",
 * of 4 ms. Only Glass has details: that shader, named "étoile.frag", its state, statistics and a
 * listing. */
Fixture *fixture_new_with_pipelines(void);

/* Gives a pipeline one fragment shader. */
void fixture_add_shader(Fixture *self, uint32_t pipeline, const void *code, size_t size_bytes);
