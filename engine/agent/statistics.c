#include "engine/agent/statistics.h"

#define STATISTICS_GROUP "Pipeline statistics"

const DrtCounter drt_statistics[DRT_STATISTICS] = {
    {"pipeline.input_vertices", "Input vertices", STATISTICS_GROUP,
     "Vertices that the input assembler read"},
    {"pipeline.input_primitives", "Input primitives", STATISTICS_GROUP,
     "Primitives that the input assembler put together"},
    {"pipeline.vertex_invocations", "Vertex invocations", STATISTICS_GROUP,
     "Runs of the vertex shader"},
    {"pipeline.geometry_invocations", "Geometry invocations", STATISTICS_GROUP,
     "Runs of the geometry shader"},
    {"pipeline.geometry_primitives", "Geometry primitives", STATISTICS_GROUP,
     "Primitives that the geometry shader made"},
    {"pipeline.clipping_invocations", "Clipping invocations", STATISTICS_GROUP,
     "Primitives that reached clipping"},
    {"pipeline.clipping_primitives", "Clipping primitives", STATISTICS_GROUP,
     "Primitives that came out of clipping"},
    {"pipeline.fragment_invocations", "Fragment invocations", STATISTICS_GROUP,
     "Runs of the fragment shader; some drivers count helper invocations too"},
    {"pipeline.tessellation_control_patches", "Tessellation control patches", STATISTICS_GROUP,
     "Patches that the tessellation control shader took"},
    {"pipeline.tessellation_evaluation_invocations", "Tessellation evaluation invocations",
     STATISTICS_GROUP, "Runs of the tessellation evaluation shader"},
    {"pipeline.compute_invocations", "Compute invocations", STATISTICS_GROUP,
     "Runs of the compute shader"},
    {"pipeline.task_invocations", "Task invocations", STATISTICS_GROUP, "Runs of the task shader"},
    {"pipeline.mesh_invocations", "Mesh invocations", STATISTICS_GROUP, "Runs of the mesh shader"},
};

const DrtCounter drt_samples_passed = {"pipeline.samples_passed", "Samples passed",
                                       STATISTICS_GROUP,
                                       "Samples that passed the depth and stencil tests"};
