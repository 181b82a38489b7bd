/* An .rgp file's code objects, as pipelines with the driver's statistics. */
#include "config.h"

#include "backends/amd/code-object.h"
#include "backends/amd/rgp-import.h"

#include <glib/gi18n-lib.h>

static const struct {
    const char *key;
    const char *stage; /* as in Vulkan */
    const char *name;
} shader_kinds[] = {
    {".task", "TASK", N_("Task")},
    {".mesh", "MESH", N_("Mesh")},
    {".vertex", "VERTEX", N_("Vertex")},
    {".hull", "TESSELLATION_CONTROL", N_("Tessellation control")},
    {".domain", "TESSELLATION_EVALUATION", N_("Tessellation evaluation")},
    {".geometry", "GEOMETRY", N_("Geometry")},
    {".pixel", "FRAGMENT", N_("Fragment")},
    {".compute", "COMPUTE", N_("Compute")},
};

/* Named as RADV names them in a recording. The wave's size has a place of its own. */
static const struct {
    const char *name;
    const char *description;
} figures[DRT_CODE_FIGURES] = {
    [DRT_CODE_VGPRS] = {"VGPRs", N_("Vector registers of each wave")},
    [DRT_CODE_SGPRS] = {"SGPRs", N_("Scalar registers of each wave")},
    [DRT_CODE_SCRATCH_BYTES] = {"Scratch size", N_("Bytes of private memory for each wave")},
    [DRT_CODE_LDS_BYTES] = {"LDS size", N_("Bytes of shared memory for each workgroup")},
    [DRT_CODE_STACK_BYTES] = {"Stack size", N_("Bytes of its stack frame")},
    [DRT_CODE_SIZE_BYTES] = {"Code size", N_("Bytes of machine code")},
};

static const DrtCodePart *find_shader(const DrtCodeObject *object, const char *key)
{
    for (uint32_t i = 0; i < object->shaders.count; i++) {
        if (g_str_equal(object->shaders.at[i].name, key))
            return &object->shaders.at[i];
    }
    return NULL;
}

/* 0 if the file does not tell. */
static uint64_t count_fitting_waves(const DrtRgpDevice *device, const DrtCodePart *part)
{
    const int64_t wave_size = part->figures[DRT_CODE_WAVE_SIZE];
    if (part->figures[DRT_CODE_VGPRS] <= 0 || (wave_size != 32 && wave_size != 64) ||
        !device->vgpr_granule)
        return 0;
    const uint64_t used = (uint64_t)part->figures[DRT_CODE_VGPRS]
                          << (device->level >= DRT_RGP_LEVEL_RDNA && wave_size == 64);
    const uint64_t granules = (used + device->vgpr_granule - 1) / device->vgpr_granule;
    return MIN(device->vgprs_per_simd / (granules * device->vgpr_granule), device->waves_per_simd);
}

static void write_executable(const DrtRgpImport *self, int64_t id, const char *name,
                             const DrtCodePart *part)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (DrtCodeFigure figure = 0; figure < DRT_CODE_FIGURES; figure++) {
        if (figures[figure].name && part->figures[figure] >= 0)
            g_string_append_printf(text, "%s\t%" G_GINT64_FORMAT "\t%s\n", figures[figure].name,
                                   part->figures[figure], _(figures[figure].description));
    }
    const uint64_t waves = count_fitting_waves(&self->rgp->device, part);
    if (waves)
        g_string_append_printf(text, "%s\t%" G_GUINT64_FORMAT "\t%s\n", _("Waves per SIMD"), waves,
                               _("The most that fit its vector registers; shared memory may allow "
                                 "fewer"));
    DrtRow row = {DRT_TABLE_EXECUTABLES, id};
    drt_row_set_text(&row, DRT_EXECUTABLE_NAME, name);
    if (part->figures[DRT_CODE_WAVE_SIZE] > 0)
        drt_row_set(&row, DRT_EXECUTABLE_SUBGROUP_SIZE, part->figures[DRT_CODE_WAVE_SIZE]);
    drt_row_set_blob(&row, DRT_EXECUTABLE_STATISTICS, text->str, (int64_t)text->len);
    drt_writer_add_row(self->log->writer, DRT_RGP_STREAM, &row);
}

/* "Vertex + Geometry", for the shaders that the hardware runs as one. */
static char *dup_stage_name(const DrtCodeObject *object, const DrtCodePart *stage)
{
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(shader_kinds); i++) {
        const DrtCodePart *shader = find_shader(object, shader_kinds[i].key);
        if (shader && g_str_equal(shader->link, stage->name))
            g_string_append_printf(name, "%s%s", name->len ? " + " : "", _(shader_kinds[i].name));
    }
    if (!name->len)
        g_string_assign(name, stage->name);
    return g_string_free(name, FALSE);
}

static void write_details(const DrtRgpImport *self, uint32_t id, const DrtCodeObject *object,
                          const DrtRgpPipeline *known)
{
    g_autoptr(GString) stages = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(shader_kinds) && !object->functions.count; i++) {
        if (find_shader(object, shader_kinds[i].key))
            g_string_append_printf(stages, "%s\t\t\t\t\n", shader_kinds[i].stage);
    }
    DrtRow row = {DRT_TABLE_PIPELINE_DETAILS, id};
    drt_row_set(&row, DRT_DETAILS_MADE_AS, DRT_COMPILED_PIPELINE);
    drt_row_set_text(&row, DRT_DETAILS_STAGES, stages->str);
    if (known && known->address) {
        g_autofree char *text = g_strdup_printf("%s\t0x%" G_GINT64_MODIFIER "x\n",
                                                _("Address on the GPU"), known->address);
        DrtRow state = {DRT_TABLE_PIPELINE_STATES, id};
        drt_row_set_text(&state, DRT_STATE_TEXT, text);
        drt_writer_add_row(self->log->writer, DRT_RGP_STREAM, &state);
        drt_row_set(&row, DRT_DETAILS_STATES + DRT_PART_CREATION, id);
    }
    drt_writer_add_row(self->log->writer, DRT_RGP_STREAM, &row);
}

static void write_pipeline(const DrtRgpImport *self, uint32_t id, const DrtCodeObject *object)
{
    const DrtRgpPipeline *known = g_hash_table_lookup(self->rgp->pipelines, &object->hash);
    const DrtPipelineKind kind = object->functions.count           ? DRT_PIPELINE_RAYTRACING
                                 : find_shader(object, ".compute") ? DRT_PIPELINE_COMPUTE
                                                                   : DRT_PIPELINE_GRAPHICS;
    drt_writer_add_pipeline(self->log->writer, DRT_RGP_STREAM,
                            &(DrtPipelineMessage){object->hash, id, kind},
                            known && known->name ? known->name : "");
    write_details(self, id, object, known);

    const DrtCodeParts *parts = object->functions.count ? &object->functions : &object->stages;
    for (uint32_t i = 0; i < parts->count; i++) {
        g_autofree char *name = dup_stage_name(object, &parts->at[i]);
        write_executable(self, DRT_PART_ID(id, i), name, &parts->at[i]);
    }
}

void drt_rgp_write_pipelines(DrtRgpImport *self)
{
    const GArray *files = self->rgp->code_objects;
    g_autofree DrtCodeObject *object = g_new(DrtCodeObject, 1);
    uint32_t written = 0;
    for (guint i = 0; i < files->len && (i % 256 || drt_log_advance(self->log, 0)); i++) {
        if (drt_code_object_read(object, g_array_index(files, DrtSlab, i)))
            write_pipeline(self, ++written, object);
        else
            drt_rgp_add_fault(self->rgp,
                              _("Code object %u has no readable description of its pipeline, and "
                                "was left out."),
                              i + 1);
    }
}
