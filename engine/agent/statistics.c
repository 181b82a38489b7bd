#include "engine/agent/statistics.h"

#include "engine/wire/translatable.h"

#define STATISTICS_GROUP N_("Pipeline statistics")

const DrtCounter drt_statistics[DRT_STATISTICS] = {
    {"pipeline.input_vertices", N_("Input vertices"), STATISTICS_GROUP,
     N_("Vertices that the input assembler read")},
    {"pipeline.input_primitives", N_("Input primitives"), STATISTICS_GROUP,
     N_("Primitives that the input assembler put together")},
    {"pipeline.vertex_invocations", N_("Vertex invocations"), STATISTICS_GROUP,
     N_("Runs of the vertex shader")},
    {"pipeline.geometry_invocations", N_("Geometry invocations"), STATISTICS_GROUP,
     N_("Runs of the geometry shader")},
    {"pipeline.geometry_primitives", N_("Geometry primitives"), STATISTICS_GROUP,
     N_("Primitives that the geometry shader made")},
    {"pipeline.clipping_invocations", N_("Clipping invocations"), STATISTICS_GROUP,
     N_("Primitives that reached clipping")},
    {"pipeline.clipping_primitives", N_("Clipping primitives"), STATISTICS_GROUP,
     N_("Primitives that came out of clipping")},
    {"pipeline.fragment_invocations", N_("Fragment invocations"), STATISTICS_GROUP,
     N_("Runs of the fragment shader; some drivers count helper invocations too")},
    {"pipeline.tessellation_control_patches", N_("Tessellation control patches"), STATISTICS_GROUP,
     N_("Patches that the tessellation control shader took")},
    {"pipeline.tessellation_evaluation_invocations", N_("Tessellation evaluation invocations"),
     STATISTICS_GROUP, N_("Runs of the tessellation evaluation shader")},
    {"pipeline.compute_invocations", N_("Compute invocations"), STATISTICS_GROUP,
     N_("Runs of the compute shader")},
    {"pipeline.task_invocations", N_("Task invocations"), STATISTICS_GROUP,
     N_("Runs of the task shader")},
    {"pipeline.mesh_invocations", N_("Mesh invocations"), STATISTICS_GROUP,
     N_("Runs of the mesh shader")},
};

const DrtCounter drt_samples_passed = {"pipeline.samples_passed", N_("Samples passed"),
                                       STATISTICS_GROUP,
                                       N_("Samples that passed the depth and stencil tests")};
