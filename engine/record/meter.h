/* The counters of one stream while it is recorded: what its device offers, what the user's request
 * comes to there, and the samplers, whose news it writes to the session. It never waits for a
 * source. The recorder's thread. */
#pragma once

#include "engine/record/gpu.h"
#include "engine/record/sink.h"
#include "engine/session/formula-files.h"

#include <sys/types.h>

typedef struct DrtMeter DrtMeter;

/* What all of a recording's meters share. */
typedef struct {
    DrtSink *sink;
    int64_t origin_ns;
    DrtFormulaFiles *formulas;
    char *request;
} DrtMeterContext;

typedef struct {
    uint32_t stream;
    DrtStreamMessage message;
    pid_t pid;
    char *device;
    char *driver;
    DrtGpu *gpu;                    /* once it is started */
    uint32_t pass_count;            /* of the agent's plan */
    gboolean has_hardware_counters; /* the driver's are asked for, or planned */
} DrtMeterFacts;

/* The context is borrowed. */
DrtMeter *drt_meter_new(const DrtMeterContext *context, uint32_t stream,
                        const DrtStreamMessage *message, const DrtStreamDescription *about);
void drt_meter_free(DrtMeter *self);

const DrtMeterFacts *drt_meter_get_facts(const DrtMeter *self);

/* Checked messages. The texts are the id, name, group and description. */
void drt_meter_add_counter(DrtMeter *self, const DrtCounterMessage *message,
                           const char *const *texts);
void drt_meter_set_plan(DrtMeter *self, const DrtCounterPlanMessage *message);

void drt_meter_start(DrtMeter *self);

/* For a started one, after the context's request or formulas have changed. */
void drt_meter_choose(DrtMeter *self);

/* Writes what the samplers have found. FALSE once it was stopped and has nothing more to write. */
gboolean drt_meter_update(DrtMeter *self);

void drt_meter_stop(DrtMeter *self);
void drt_meter_wait(DrtMeter *self, gint64 until_us);
