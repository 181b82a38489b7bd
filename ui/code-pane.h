/* One of a pipeline's shaders, as GLSL, as SPIR-V or as the driver lists it.
 *
 * The text is made on a thread of its own, and only while the pane is in sight. Main thread. */
#pragma once

#include "engine/analysis/pipeline-details.h"
#include "ui/pane.h"

#define DRT_TYPE_CODE_PANE (drt_code_pane_get_type())
G_DECLARE_FINAL_TYPE(DrtCodePane, drt_code_pane, DRT, CODE_PANE, DrtPane)

/* It keeps to the stage and the form that the user last chose. */
void drt_code_pane_set_details(DrtCodePane *self, DrtPipelineDetails *details);
/* As drt_code_view_search(). */
void drt_code_pane_search(DrtCodePane *self, const char *text);
