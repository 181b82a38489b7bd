/* What a session holds about one pipeline beside its times: its stages, its state, and what the
 * driver made of it. All text is valid UTF-8 from the program or the driver, and is not translated
 * unless it says so.
 *
 * Load on the session's thread. The result is immutable and may go to any thread. */
#pragma once

#include "engine/session/session.h"
#include "engine/wire/tables.h"

typedef struct {
    const char *name;
    const char *value;
    const char *description; /* may be empty */
} DrtFact;

typedef struct {
    const char *id;    /* for scripts: "input", or the driver's name for an executable */
    const char *title; /* translated, for a part of the state */
    const DrtFact *facts;
    uint32_t fact_count;
} DrtFactGroup;

GArray *drt_fact_groups_new(void);
/* Takes the array of DrtFact. */
void drt_fact_groups_add(GArray *groups, const char *id, const char *title, GArray *facts);

typedef struct {
    const char *kind;  /* as Vulkan's bit is named: "VERTEX", "CLOSEST_HIT" */
    const char *title; /* "Vertex", "Closest hit" */
    const char *name;  /* these three may be empty */
    const char *entry;
    const char *constants;
    uint64_t hash;        /* of its code; 0 if the program gave an identifier or a binary */
    int64_t size_bytes;   /* of that; unmeasured if the session lacks it */
    const char *language; /* if the code came as text: "GLSL"; else empty */
} DrtShaderStage;

typedef enum {
    DRT_CODE_GLSL,     /* made from SPIR-V; or the program's own source, in any such language */
    DRT_CODE_ASSEMBLY, /* of SPIR-V */
    DRT_CODE_LISTING,  /* the driver's */
} DrtCodeForm;

/* A text that can be shown; see code-text.h. */
typedef struct {
    DrtCodeForm form;
    const char *owner;           /* a stage's title, or an executable's name */
    const char *name;            /* "GLSL", "SPIR-V", or the driver's: "Assembly" */
    const DrtShaderStage *stage; /* NULL for a listing */
    int64_t blob;                /* for drt_session_dup_blob() */
} DrtCode;

static inline bool drt_code_is_spirv(const DrtCode *code)
{
    return code->stage && !*code->stage->language;
}

typedef struct {
    uint32_t pipeline;
    bool is_described;  /* not in a session of format 1 */
    int64_t created_ns; /* may be unmeasured, or before the session's start */
    const DrtShaderStage *stages;
    uint32_t stage_count;
    const DrtFactGroup *states;
    uint32_t state_count;
    const DrtFactGroup *executables; /* with their statistics */
    uint32_t executable_count;
    const DrtCode *codes;
    uint32_t code_count;
} DrtPipelineDetails;

DrtPipelineDetails *drt_pipeline_details_load(DrtSession *session, uint32_t stream,
                                              uint32_t pipeline, GError **error);
DrtPipelineDetails *drt_pipeline_details_ref(DrtPipelineDetails *self);
void drt_pipeline_details_unref(DrtPipelineDetails *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtPipelineDetails, drt_pipeline_details_unref)

/* NULL only with an error. */
GBytes *drt_code_dup_bytes(const DrtCode *self, DrtSession *session, GError **error);

/* Why it has no state, no code, or no statistics or listings, and what to do: translated sentences.
 */
const char *drt_pipeline_explain_no_state(const DrtPipelineDetails *self);
const char *drt_pipeline_explain_no_code(const DrtPipelineDetails *self, const DrtStream *stream);
const char *drt_pipeline_explain_no_statistics(const DrtPipelineDetails *self);
