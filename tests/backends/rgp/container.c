#include "tests/backends/rgp/container.h"

#include <elf.h>

#define GL2C 0x26
#define TICKS(us) (CALIBRATED_TICKS + (us) * (TIMESTAMP_HZ / 1000000))
#define CALIBRATED_NS 1000000

#define PUT(to, type, ...)                                                                         \
    g_byte_array_append(to, (const guint8 *)(const type[]){__VA_ARGS__},                           \
                        sizeof((const type[]){__VA_ARGS__}))

static GByteArray *put_text(GByteArray *to, const char *text)
{
    return g_byte_array_append(to, (const guint8 *)text, strlen(text));
}

static GByteArray *pad(GByteArray *to, size_t size_bytes)
{
    while (to->len < size_bytes)
        PUT(to, uint8_t, 0);
    return to;
}

static GByteArray *fresh(void)
{
    return g_byte_array_new();
}

void container_add(GByteArray *file, uint8_t type, uint16_t major, GByteArray *body)
{
    PUT(file, uint32_t, type, (uint32_t)major << 16, 16 + body->len, 0);
    g_byte_array_append(file, body->data, body->len);
    g_byte_array_unref(body);
}

GByteArray *container_new(uint32_t level)
{
    GByteArray *file =
        PUT(fresh(), uint32_t, 0x50303042, 1, 5, 1, 56, 3, 2, 1, 28, 1, 126, 0, 0, 0);
    GByteArray *cpu = pad(put_text(pad(fresh(), 16), "Some CPU\n"), 72);
    container_add(file, 7, 0, pad(PUT(cpu, uint64_t, 1000000000), 96));

    GByteArray *device = PUT(fresh(), uint64_t, 2, SHADER_HZ, 1000000000);
    PUT(device, uint32_t, 0x73bf, 0, 1024, 128, 4, 18, 2, 16, 4, 16, 128, 128, 8, 2, level);
    PUT(pad(device, 112), uint64_t, UINT64_C(16) << 30);
    pad(put_text(pad(device, 136), "NAVI21"), 408);
    container_add(file, 0, 0, pad(PUT(device, uint64_t, TIMESTAMP_HZ), 752));
    return file;
}

static GByteArray *make_code_object(void)
{
    /* clang-format off */
    static const char metadata[] =
        "\x82\xae" "amdpal.version" "\x92\x02\x01\xb0" "amdpal.pipelines" "\x91\x83"
        "\xa8.shaders\x83"
        "\xa7.vertex\x81\xb1.hardware_mapping\x91\xa3.gs"
        "\xa9.geometry\x81\xb1.hardware_mapping\x91\xa3.gs"
        "\xa6.pixel\x81\xb1.hardware_mapping\x91\xa3.ps"
        "\xb0.hardware_stages\x82"
        "\xa3.gs\x82\xab.vgpr_count\x18\xab.sgpr_count\xcc\x80"
        "\xa3.ps\x83\xac.entry_point\xa2ps\xab.vgpr_count\x44\xaf.wavefront_size\x40"
        "\xb7.internal_pipeline_hash\x92\xcf\xfe\xdc\xba\x98\x76\x54\x32\x10\x00";
    /* clang-format on */
    enum {
        NOTE_BYTES = 20 + (sizeof metadata + 3) / 4 * 4,
        SYMBOLS = sizeof(Elf64_Ehdr) + 4 * sizeof(Elf64_Shdr),
        NAMES = SYMBOLS + sizeof(Elf64_Sym),
        NOTE = NAMES + 4
    };
    GByteArray *elf = PUT(fresh(), Elf64_Ehdr,
                          {ELFMAG "\2\1\1", ET_REL, EM_AMDGPU, EV_CURRENT,
                           .e_shoff = sizeof(Elf64_Ehdr), .e_ehsize = sizeof(Elf64_Ehdr),
                           .e_shentsize = sizeof(Elf64_Shdr), .e_shnum = 4, .e_shstrndx = 1});
    PUT(elf, Elf64_Shdr, {0}, {0, SHT_STRTAB, .sh_offset = NAMES, .sh_size = 4},
        {0, SHT_SYMTAB, .sh_offset = SYMBOLS, .sh_size = sizeof(Elf64_Sym), .sh_link = 1},
        {0, SHT_NOTE, .sh_offset = NOTE, .sh_size = NOTE_BYTES, .sh_addralign = 4});
    PUT(elf, Elf64_Sym, {1, .st_size = 532});
    PUT(elf, char, 0, 'p', 's', 0);
    pad(put_text(PUT(elf, uint32_t, 7, NOTE_BYTES - 20, 32), "AMDGPU"), NOTE + 20);
    return pad(g_byte_array_append(elf, (const guint8 *)metadata, sizeof metadata),
               NOTE + NOTE_BYTES);
}

void container_add_pipeline(GByteArray *file)
{
    g_autoptr(GByteArray) elf = make_code_object();
    container_add(
        file, 9, 0,
        g_byte_array_append(PUT(fresh(), uint32_t, 0, 0, 0, 1, elf->len), elf->data, elf->len));
    container_add(file, 10, 1,
                  PUT(PUT(fresh(), uint32_t, 0, 0, 40, 1), uint64_t, 0, 0x8000, PIPELINE_HASH,
                      PIPELINE_HASH, 0));
    GByteArray *names = PUT(PUT(fresh(), uint32_t, 0, 0, 88, 1), uint64_t, PIPELINE_HASH,
                            PIPELINE_HASH, PIPELINE_HASH);
    container_add(file, 11, 0, pad(put_text(names, "Terrain"), 16 + 88));
}

static void put_event(GByteArray *to, uint32_t kind, uint32_t queue, uint32_t position,
                      uint64_t object, uint64_t start_ticks, uint64_t end_ticks)
{
    PUT(to, uint32_t, kind, 0, 0, 0, queue, position);
    PUT(to, uint64_t, object, CALIBRATED_NS + 3000, start_ticks, end_ticks);
}

void container_add_queues(GByteArray *file)
{
    GByteArray *body = PUT(fresh(), uint32_t, 3, 3 * 24, 9, 9 * 56);
    PUT(body, uint64_t, 1, 1, 0x0101, 2, 2, 0x0202, 3, 3, 0x0303);
    put_event(body, 0, 0, 0, 0xa, TICKS(10), TICKS(30));
    put_event(body, 0, 0, 1, 0xb, TICKS(25), TICKS(50));
    put_event(body, 1, 0, 0, 0x51, 0, 0);
    put_event(body, 0, 2, 0, 0xc, TICKS(20), TICKS(40));
    put_event(body, 1, 2, 0, 0x52, 0, 0);
    put_event(body, 2, 1, 0, 0x51, 0, 0);
    put_event(body, 2, 1, 0, 0x52, 0, 0);
    put_event(body, 0, 1, 0, 0xd, TICKS(60), TICKS(70));
    put_event(body, 3, 0, 0, 0, TICKS(80), 0);
    container_add(file, 5, 1, body);
    container_add(file, 6, 0, PUT(fresh(), uint64_t, CALIBRATED_NS, CALIBRATED_TICKS, 0));
}

/* Two instances of the requests, two of the misses, and one of an event without a name. */
static void put_raw(GByteArray *body, CounterLayout layout)
{
    static const uint32_t events[] = {0x03, 0x03, 0x2b, 0x2b, 0x77};
    const uint32_t first = SAMPLES * 8 + G_N_ELEMENTS(events) * (layout == RAW_1 ? 16 : 20);
    for (uint32_t i = 0; i < G_N_ELEMENTS(events); i++) {
        if (layout == RAW_1)
            PUT(body, uint32_t, GL2C, i % 2, first + i * SAMPLES * 2, events[i]);
        else
            PUT(body, uint32_t, GL2C, i % 2, events[i], first + i * SAMPLES * 2, 2);
    }
    for (uint32_t i = 0; i < G_N_ELEMENTS(events) * SAMPLES; i++) {
        const uint32_t sample = i % SAMPLES;
        const uint16_t values[] = {L2_REQUESTS(sample) - 7, 7, 1, L2_MISSES(sample) - 1, 60000};
        PUT(body, uint16_t, values[i / SAMPLES]);
    }
}

static void put_derived(GByteArray *body)
{
    PUT(put_text(PUT(body, uint32_t, 29, 20, 5, 0, 1), "Cache"), uint32_t, 0);
    PUT(put_text(PUT(body, uint32_t, 49, 24, 12, 5, 2, 1), "L2 cache hitHits."), uint32_t, 0, 1);
    put_text(PUT(body, uint32_t, 34, 24, 10, 0, 0, 4), "Fetch size");
    put_text(PUT(body, uint32_t, 28, 20, 8, 0, 5), "Requests");
    put_text(PUT(body, uint32_t, 24, 20, 4, 0, 5), "Hits");
    for (uint32_t i = 0; i < 4 * SAMPLES; i++) {
        const uint32_t sample = i % SAMPLES;
        const double hits = L2_REQUESTS(sample) - L2_MISSES(sample);
        const double values[] = {100 * hits / L2_REQUESTS(sample), 60000, L2_REQUESTS(sample),
                                 hits};
        PUT(body, double, values[i / SAMPLES]);
    }
}

void container_add_counters(GByteArray *file, CounterLayout layout)
{
    GByteArray *body = fresh();
    if (layout == RAW_1)
        PUT(body, uint32_t, 0, SAMPLES, 5, SAMPLE_CYCLES);
    else if (layout == RAW_2)
        PUT(body, uint32_t, 0, 40, SAMPLES, 5, 20, SAMPLE_CYCLES);
    else
        PUT(body, uint32_t, 44, 0, SAMPLES, 1, 2, 2, SAMPLE_CYCLES);
    for (uint64_t i = 0; i < SAMPLES; i++)
        PUT(body, uint64_t, layout == RAW_1 ? 99 + i * SAMPLE_CYCLES : TICKS(6 + 2 * i));
    if (layout == DERIVED)
        put_derived(body);
    else
        put_raw(body, layout);
    container_add(file, layout == DERIVED ? 128 : 8, layout == DERIVED ? 0 : 1 + layout, body);
}

void container_add_stream(GByteArray *file, uint32_t engine, const void *bytes, size_t size_bytes)
{
    container_add(file, 1, 0, PUT(fresh(), uint32_t, engine, 7, 1, 0));
    container_add(
        file, 2, 0,
        g_byte_array_append(PUT(fresh(), uint32_t, file->len + 24, size_bytes), bytes, size_bytes));
}
