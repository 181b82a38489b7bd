/* The scenes. Each is a whole run of the program, and is described where it is defined. */
#pragma once

#include "tests/workloads/steps.h"

/* By file, in scenes/. On the command line a name has hyphens. */
// clang-format off
#define SCENES(X)                                                                                  \
    /* basics */                                                                                   \
    X(known) X(plain) X(heavy) X(heavy_prerecorded) X(heavy_dispatch) X(self_timed) X(huge_pass)   \
    X(heavy_tiles) X(impatient) X(own_queries) X(hazard)                                           \
    /* counted */                                                                                  \
    X(changing_draws) X(many_draws) X(every_queue) X(labelled_queries) X(inherited_queries)        \
    X(own_counters) X(empty_buffers)                                                               \
    /* draws */                                                                                    \
    X(draws) X(draws_by_extension) X(multi_draws) X(byte_count_draw) X(mesh_draws) X(dispatches)   \
    /* transfers, barriers, rays */                                                                \
    X(transfers) X(transfers2) X(barriers) X(barriers2) X(ray_tracing)                             \
    /* programmable */                                                                             \
    X(shader_objects) X(generated_commands)                                                        \
    /* pipelines */                                                                                \
    X(pipeline_states) X(pipeline_libraries) X(deferred_pipeline) X(many_pipelines)                \
    X(indirect_arguments)                                                                          \
    /* reuse */                                                                                    \
    X(prerecorded) X(rerecorded) X(simultaneous) X(batches) X(batches2) X(secondaries)             \
    X(secondaries_repeated) X(secondaries_nested)                                                  \
    /* passes */                                                                                   \
    X(subpasses) X(multiview) X(multiview_dynamic) X(suspended) X(suspended_repeated)              \
    X(lifetimes)                                                                                   \
    /* queues */                                                                                   \
    X(queues) X(queues_timeline) X(queues_lower_waits) X(queue_threads) X(recording_threads)       \
    X(twin_queues) X(queues_apart) X(last_signal)                                                  \
    X(transfer_repeats) X(late_signal) X(never_signalled) X(lost_device)                           \
    /* memory */                                                                                   \
    X(resources) X(leak) X(churn) X(targets)                                                       \
    /* names */                                                                                    \
    X(odd_names) X(deep_labels) X(spanning_labels) X(unbalanced_labels) X(late_names)              \
    X(queue_labels) X(reused_handles)                                                              \
    /* devices */                                                                                  \
    X(constant_chain) X(constant_single_features) X(unknown_structure) X(no_extensions)            \
    X(two_devices) X(two_instances) X(probe_instance)                                              \
    /* frames */                                                                                   \
    X(marked_frames) X(presenting) X(presenting_beside)                                            \
    /* process */                                                                                  \
    X(abrupt_exit) X(reload) X(sweep) X(forking) X(guest) X(flood) X(endless) X(spent) X(steady)
// clang-format on

#define SCENE(name) void scene_##name(void)
#define DECLARE_SCENE(name) SCENE(name);
SCENES(DECLARE_SCENE)

/* A test steers a scene through gates: a gate is open once a file of its name exists in the
 * folder given on the command line. With no folder, all are open. */
bool gate_is_open(const char *name);
/* Prints "gate NAME" and waits. */
void gate_pass(const char *name);

int64_t now_ns(void);
