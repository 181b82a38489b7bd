#include "backends/drm/fdinfo.h"

/* Longer prefixes come first. */
static const struct {
    const char *prefix;
    size_t offset;
} engine_keys[] = {
    {"drm-engine-capacity-", offsetof(DrtDrmEngine, capacity)},
    {"drm-engine-", offsetof(DrtDrmEngine, busy_ns)},
    {"drm-cycles-", offsetof(DrtDrmEngine, cycles)},
    {"drm-total-cycles-", offsetof(DrtDrmEngine, total_cycles)},
};

typedef struct {
    gboolean is_there;
    uint64_t all_bytes;
    uint64_t local_bytes;
} Memory;

const DrtDrmEngine *drt_drm_client_find_engine(const DrtDrmClient *client, const char *name)
{
    for (uint32_t i = 0; i < client->engine_count; i++) {
        if (g_str_equal(client->engines[i].name, name))
            return &client->engines[i];
    }
    return NULL;
}

static const char *after(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

static void take_engine_key(DrtDrmClient *client, const char *key, uint64_t number)
{
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(engine_keys) && !after(key, engine_keys[kind].prefix))
        kind++;
    if (kind == G_N_ELEMENTS(engine_keys))
        return;

    const char *name = after(key, engine_keys[kind].prefix);
    DrtDrmEngine *engine = (DrtDrmEngine *)drt_drm_client_find_engine(client, name);
    if (!engine) {
        if (client->engine_count == DRT_MAX_DRM_ENGINES)
            return;
        engine = &client->engines[client->engine_count++];
        g_strlcpy(engine->name, name, sizeof engine->name);
    }
    /* Added, because amdgpu gives two kinds of engine the same name. */
    G_STRUCT_MEMBER(uint64_t, engine, engine_keys[kind].offset) += number;
    engine->has_time |= engine_keys[kind].offset == offsetof(DrtDrmEngine, busy_ns);
}

static void add_memory(Memory *memory, const char *region, uint64_t number, const char *unit)
{
    uint64_t bytes = number << (strstr(unit, "MiB") ? 20 : strstr(unit, "KiB") ? 10 : 0);
    memory->is_there = TRUE;
    memory->all_bytes += bytes;
    if (after(region, "vram") || after(region, "local"))
        memory->local_bytes += bytes;
}

gboolean drt_fdinfo_parse(const char *text, DrtDrmClient *client)
{
    *client = (DrtDrmClient){0};
    gboolean has_id = FALSE;
    /* "drm-memory-" is amdgpu's older word for the same, and newer kernels give both. */
    Memory resident = {0}, older = {0};

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        const char *key = *line, *region = NULL;
        char *value = strchr(key, ':');
        if (!value)
            continue;
        *value = '\0';
        value = g_strstrip(value + 1);
        if (g_str_equal(key, "drm-pdev"))
            g_strlcpy(client->pci_slot, value, sizeof client->pci_slot);
        if (!g_ascii_isdigit(*value))
            continue;
        char *unit = NULL;
        uint64_t number = g_ascii_strtoull(value, &unit, 10);

        if (g_str_equal(key, "drm-client-id")) {
            client->id = number;
            has_id = TRUE;
        } else if ((region = after(key, "drm-resident-"))) {
            add_memory(&resident, region, number, unit);
        } else if ((region = after(key, "drm-memory-"))) {
            add_memory(&older, region, number, unit);
        } else {
            take_engine_key(client, key, number);
        }
    }

    const Memory *memory = resident.is_there ? &resident : &older;
    client->has_memory = memory->is_there;
    client->resident_bytes = memory->all_bytes;
    client->local_bytes = memory->local_bytes;
    for (uint32_t i = 0; i < client->engine_count; i++)
        client->engines[i].capacity = MAX(client->engines[i].capacity, 1);
    return has_id;
}
