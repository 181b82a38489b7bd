#include "backends/opengl/offer.h"

#include "backends/opengl/abilities.h"
#include "backends/opengl/context.h"
#include "engine/agent/text.h"
#include "engine/counters/naming.h"

#include <stdio.h>
#include <string.h>

#define NAME_BYTES 256
#define DESCRIPTION_BYTES 1024
/* A driver with more than this lists the events of its hardware blocks, by number. */
#define MOST_LISTED 256

const GLenum drt_gl_counter_targets[DRT_GL_TARGETS] = {
    GL_VERTICES_SUBMITTED,
    GL_PRIMITIVES_SUBMITTED,
    GL_VERTEX_SHADER_INVOCATIONS,
    GL_GEOMETRY_SHADER_INVOCATIONS,
    GL_GEOMETRY_SHADER_PRIMITIVES_EMITTED,
    GL_CLIPPING_INPUT_PRIMITIVES,
    GL_CLIPPING_OUTPUT_PRIMITIVES,
    GL_FRAGMENT_SHADER_INVOCATIONS,
    GL_TESS_CONTROL_SHADER_PATCHES,
    GL_TESS_EVALUATION_SHADER_INVOCATIONS,
    GL_COMPUTE_SHADER_INVOCATIONS,
    GL_SAMPLES_PASSED,
};

static bool add(DrtGlOffer *offer, const DrtCounter *counter, DrtGlCounter own)
{
    offer->is_cut |= offer->counters.count == DRT_MAX_COUNTERS;
    if (!drt_array_push(&offer->counters, own))
        return false;
    const bool is_taken = drt_counting_offer(&offer->counting, counter);
    offer->counters.count -= !is_taken;
    return is_taken;
}

static void add_from_driver(DrtGlOffer *offer, const DrtCounter *counter, DrtGlSource source,
                            DrtGlPlace place)
{
    if (drt_array_push(&offer->places, place) &&
        !add(offer, counter, (DrtGlCounter){source, offer->places.count - 1}))
        offer->places.count--;
}

uint32_t drt_gl_list_targets(const DrtGlContext *context)
{
    /* A statistic needs its stage. */
    static const uint8_t versions[DRT_GL_TARGETS] = {0, 0, 0, 32, 32, 0, 0, 0, 40, 40, 43, 15};
    const bool has_statistics = context->can.version >= 46 ||
                                drt_gl_has_extension(context, "GL_ARB_pipeline_statistics_query");
    uint32_t targets = 0;
    for (uint32_t i = has_statistics ? 0 : DRT_CORE_STATISTICS; i < DRT_GL_TARGETS; i++)
        targets |= (uint32_t)(context->can.version >= versions[i]) << i;
    return context->can.is_es ? 0 : targets;
}

static void add_queries(DrtGlOffer *offer, const DrtGlTable *gl, uint32_t targets)
{
    for (uint32_t i = 0; i < DRT_GL_TARGETS; i++) {
        GLint bits = 0;
        if (targets >> i & 1)
            gl->GetQueryiv(drt_gl_counter_targets[i], GL_QUERY_COUNTER_BITS, &bits);
        if (bits > 0)
            add(offer, i < DRT_CORE_STATISTICS ? &drt_statistics[i] : &drt_samples_passed,
                (DrtGlCounter){DRT_GL_FROM_QUERY, i});
    }
}

static void add_amd_counter(DrtGlOffer *offer, const DrtGlTable *gl, const char *group, GLuint id,
                            uint32_t flags)
{
    const uint32_t set = offer->sets.count - 1;
    char name[NAME_BYTES] = "", prefix[DRT_MAX_ID_BYTES], own_id[DRT_MAX_ID_BYTES];
    GLenum type = 0;
    gl->GetPerfMonitorCounterStringAMD(offer->sets.at[set].id, id, sizeof name - 1, NULL, name);
    gl->GetPerfMonitorCounterInfoAMD(offer->sets.at[set].id, id, GL_COUNTER_TYPE_AMD, &type);
    drt_counter_make_id("hw.", name, own_id, sizeof own_id);
    if (drt_catalogue_find_id(offer->counting.catalogue, own_id) != DRT_NO_COUNTER) {
        drt_counter_make_id("hw.", group, prefix, sizeof prefix / 2);
        drt_text_append(prefix, sizeof prefix, "", "_");
        drt_counter_make_id(prefix, name, own_id, sizeof own_id);
    }

    DrtCounterTraits traits = {.flags = flags};
    if (type == GL_FLOAT || type == GL_PERCENTAGE_AMD) {
        traits.unit = type == GL_FLOAT ? DRT_UNIT_RATIO : DRT_UNIT_PERCENT;
        traits.type = DRT_COUNTER_REAL;
        traits.aggregation = DRT_AGGREGATE_NONE;
    } else if (type != GL_UNSIGNED_INT && type != GL_UNSIGNED_INT64_AMD) {
        return;
    }
    add_from_driver(offer, &(DrtCounter){own_id, name, group, .traits = traits}, DRT_GL_FROM_AMD,
                    (DrtGlPlace){set, id, type});
}

static void add_amd_group(DrtGlOffer *offer, const DrtGlTable *gl, GLuint id, uint32_t flags,
                          GLint most)
{
    char name[NAME_BYTES] = "";
    GLint count = 0, most_at_once = 0;
    gl->GetPerfMonitorGroupStringAMD(id, sizeof name - 1, NULL, name);
    gl->GetPerfMonitorCountersAMD(id, &count, &most_at_once, 0, NULL);
    /* That group holds facts about the chip, which would be added up as if they were counts. */
    if (count <= 0 || most_at_once <= 0 || !strcmp(name, "GPIN"))
        return;
    offer->is_cut |= count > most;
    count = DRT_MIN(count, most);
    GLuint *ids = count ? calloc(count, sizeof *ids) : NULL;
    if (ids && drt_array_push(&offer->sets, (DrtGlSet){id, most_at_once})) {
        gl->GetPerfMonitorCountersAMD(id, &(GLint){0}, &most_at_once, count, ids);
        for (GLint i = 0; i < count; i++)
            add_amd_counter(offer, gl, name, ids[i], flags);
    }
    free(ids);
}

static void add_amd(DrtGlOffer *offer, const DrtGlTable *gl)
{
    GLint count = 0;
    gl->GetPerfMonitorGroupsAMD(&count, 0, NULL);
    GLuint *groups = count > 0 ? calloc(count, sizeof *groups) : NULL;
    if (!groups)
        return;
    gl->GetPerfMonitorGroupsAMD(&(GLint){0}, count, groups);
    int64_t total = 0;
    for (GLint i = 0; i < count; i++) {
        GLint counters = 0;
        gl->GetPerfMonitorCountersAMD(groups[i], &counters, &(GLint){0}, 0, NULL);
        total += counters;
    }
    /* If they do not all fit, each group has its share, so that no block of the chip is missing. */
    const bool fit = total <= (int64_t)(DRT_MAX_COUNTERS - offer->counters.count);
    for (GLint i = 0; i < count; i++) {
        const GLint room = (GLint)(DRT_MAX_COUNTERS - offer->counters.count);
        add_amd_group(offer, gl, groups[i], total > MOST_LISTED ? DRT_COUNTER_RAW : 0,
                      fit ? room : room / (count - i));
    }
    free(groups);
}

/* The extension has no units, but Mesa ends each description with one. Its kinds mislead: a mean
 * frequency is an event there. What is not surely a count is never added up. */
static DrtCounterTraits get_intel_traits(const char *description, GLenum kind, GLenum type)
{
    static const struct {
        const char *words;
        DrtUnit unit;
        bool is_sum;
    } units[] = {
        {"Unit: percent.", DRT_UNIT_PERCENT},      {"Unit: Hz.", DRT_UNIT_HERTZ},
        {"Unit: ns.", DRT_UNIT_NANOSECONDS, true}, {"Unit: cycles.", DRT_UNIT_CYCLES, true},
        {"Unit: bytes.", DRT_UNIT_BYTES, true},
    };
    const bool is_real = type == GL_PERFQUERY_COUNTER_DATA_FLOAT_INTEL ||
                         type == GL_PERFQUERY_COUNTER_DATA_DOUBLE_INTEL;
    DrtUnit unit = is_real ? DRT_UNIT_RATIO : DRT_UNIT_COUNT;
    bool is_sum =
        kind == GL_PERFQUERY_COUNTER_EVENT_INTEL || kind == GL_PERFQUERY_COUNTER_DURATION_RAW_INTEL;
    for (size_t i = 0; i < DRT_COUNT(units); i++) {
        if (strstr(description, units[i].words)) {
            unit = units[i].unit;
            is_sum = units[i].is_sum;
        }
    }
    is_sum &= !is_real && type != GL_PERFQUERY_COUNTER_DATA_BOOL32_INTEL;
    return (DrtCounterTraits){.unit = unit,
                              .type = is_real ? DRT_COUNTER_REAL : DRT_COUNTER_INTEGER,
                              .aggregation = is_sum ? DRT_AGGREGATE_SUM : DRT_AGGREGATE_NONE};
}

static void add_intel_counter(DrtGlOffer *offer, const DrtGlTable *gl, const char *group, GLuint id)
{
    const DrtGlSet *set = &offer->sets.at[offer->sets.count - 1];
    char name[NAME_BYTES] = "", description[DESCRIPTION_BYTES] = "", own_id[DRT_MAX_ID_BYTES];
    GLuint size_bytes = 0, kind = 0;
    DrtGlPlace place = {offer->sets.count - 1};
    gl->GetPerfCounterInfoINTEL(set->id, id, sizeof name - 1, name, sizeof description - 1,
                                description, &place.slot, &size_bytes, &kind, &place.type,
                                &(GLuint64){0});
    size_bytes = drt_gl_get_value_bytes(place.type);
    if (!size_bytes || (uint64_t)place.slot + size_bytes > set->limit)
        return;

    drt_counter_make_id("hw.", name, own_id, sizeof own_id);
    const uint32_t known = drt_catalogue_find_id(offer->counting.catalogue, own_id);
    if (known == DRT_NO_COUNTER) {
        add_from_driver(offer,
                        &(DrtCounter){own_id, name, group, description,
                                      .traits = get_intel_traits(description, kind, place.type)},
                        DRT_GL_FROM_INTEL, place);
        return;
    }
    const uint32_t first = offer->counters.at[known].index;
    place.next = offer->places.at[first].next;
    if (drt_array_push(&offer->places, place))
        offer->places.at[first].next = offer->places.count;
}

static void add_intel(DrtGlOffer *offer, const DrtGlTable *gl)
{
    GLuint id = 0;
    gl->GetFirstPerfQueryIdINTEL(&id);
    /* Having none is an error. */
    if (!id)
        gl->GetError();
    while (id && offer->sets.count < DRT_MAX_COUNTERS) {
        char name[NAME_BYTES] = "";
        GLuint size_bytes = 0, count = 0, next = 0;
        gl->GetPerfQueryInfoINTEL(id, sizeof name - 1, name, &size_bytes, &count, &(GLuint){0},
                                  &(GLuint){0});
        /* Those are for Intel's own tools, which program the hardware themselves. */
        if (strncmp(name, "Intel_Raw_", strlen("Intel_Raw_")) != 0 &&
            drt_array_push(&offer->sets, (DrtGlSet){id, size_bytes})) {
            for (GLuint counter = 1; counter <= count; counter++)
                add_intel_counter(offer, gl, name, counter);
        }
        gl->GetNextPerfQueryIdINTEL(id, &next);
        id = next;
    }
}

uint32_t drt_gl_get_value_bytes(GLenum type)
{
    switch (type) {
    case GL_UNSIGNED_INT64_AMD:
    case GL_PERFQUERY_COUNTER_DATA_UINT64_INTEL:
    case GL_PERFQUERY_COUNTER_DATA_DOUBLE_INTEL:
        return 8;
    case GL_UNSIGNED_INT:
    case GL_FLOAT:
    case GL_PERCENTAGE_AMD:
    case GL_PERFQUERY_COUNTER_DATA_UINT32_INTEL:
    case GL_PERFQUERY_COUNTER_DATA_FLOAT_INTEL:
    case GL_PERFQUERY_COUNTER_DATA_BOOL32_INTEL:
        return 4;
    default:
        return 0;
    }
}

const DrtGlPlace *drt_gl_offer_find_place(const DrtGlOffer *offer, uint32_t number, uint32_t set)
{
    const DrtGlPlace *place = &offer->places.at[drt_gl_offer_get(offer, number)->index];
    while (place && place->set != set)
        place = place->next ? &offer->places.at[place->next - 1] : NULL;
    return place;
}

static bool takes_turns(DrtCounting *counting, uint32_t number)
{
    return drt_gl_offer_get((DrtGlOffer *)counting, number)->source != DRT_GL_FROM_QUERY;
}

static uint32_t count_in_set(const DrtGlOffer *offer, const uint32_t *numbers, uint32_t count,
                             uint32_t set)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++)
        found += drt_gl_offer_find_place(offer, numbers[i], set) != NULL;
    return found;
}

/* The first of Intel's queries that has them all, or the count of sets. */
static uint32_t find_common_set(const DrtGlOffer *offer, const uint32_t *numbers, uint32_t count)
{
    uint32_t set = 0;
    while (set < offer->sets.count && count_in_set(offer, numbers, count, set) < count)
        set++;
    return set;
}

static bool fits(DrtCounting *counting, const uint32_t *numbers, uint32_t count)
{
    const DrtGlOffer *offer = (DrtGlOffer *)counting;
    if (offer->driver == DRT_GL_FROM_INTEL)
        return find_common_set(offer, numbers, count) < offer->sets.count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t set = offer->places.at[drt_gl_offer_get(offer, numbers[i])->index].set;
        if (count_in_set(offer, numbers, count, set) > offer->sets.at[set].limit)
            return false;
    }
    return true;
}

static bool prepare_pass(DrtCounting *counting, DrtCounterPass *counter_pass)
{
    const DrtGlOffer *offer = (DrtGlOffer *)counting;
    DrtGlCounterPass *pass = counter_pass->data =
        calloc(1, sizeof *pass + counter_pass->counters.count * sizeof *pass->numbers);
    if (!pass)
        return false;
    for (size_t i = 0; i < counter_pass->counters.count; i++) {
        const uint32_t number = counter_pass->counters.at[i].number;
        if (takes_turns(counting, number))
            pass->numbers[pass->count++] = number;
        else
            pass->targets |= 1u << drt_gl_offer_get(offer, number)->index;
    }
    if (offer->driver == DRT_GL_FROM_INTEL)
        pass->set = find_common_set(offer, pass->numbers, pass->count);
    return true;
}

bool drt_gl_offer_init(DrtGlOffer *offer, const DrtGlContext *context)
{
    *offer = (DrtGlOffer){{takes_turns, fits, prepare_pass}};
    if (!drt_counting_init(&offer->counting))
        return false;
    /* Counters are read with the timestamps. */
    if (!context->can.timestamp_bits)
        return true;
    add_queries(offer, &context->gl, drt_gl_list_targets(context));

    /* Intel's driver has both, and describes its counters only in its own. */
    if (drt_gl_has_extension(context, "GL_INTEL_performance_query"))
        add_intel(offer, &context->gl);
    offer->driver = offer->places.count ? DRT_GL_FROM_INTEL : DRT_GL_FROM_AMD;
    if (!offer->places.count && drt_gl_has_extension(context, "GL_AMD_performance_monitor"))
        add_amd(offer, &context->gl);
    return true;
}

void drt_gl_offer_finish(DrtGlOffer *offer)
{
    drt_counting_finish(&offer->counting);
    drt_array_finish(&offer->counters);
    drt_array_finish(&offer->places);
    drt_array_finish(&offer->sets);
}
