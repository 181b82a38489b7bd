/* libmpack gives tokens and allocates nothing, so a count in the file costs no memory. */
#include "backends/amd/code-object.h"

#include "engine/wire/each.h"

#include <gelf.h>
#include <mpack.h>

#define NOTE_OWNER "AMDGPU"
#define NOTE_METADATA 32
#define MAX_SECTIONS 64
#define MAX_SYMBOLS 4096

typedef struct {
    mpack_tokbuf_t state;
    const char *rest;
    size_t rest_bytes;
    bool has_failed;
} Unpacker;

typedef char Name[DRT_CODE_NAME_BYTES];

static const char *const figure_keys[DRT_CODE_FIGURES] = {
    [DRT_CODE_VGPRS] = ".vgpr_count",
    [DRT_CODE_SGPRS] = ".sgpr_count",
    [DRT_CODE_SCRATCH_BYTES] = ".scratch_memory_size",
    [DRT_CODE_LDS_BYTES] = ".lds_size",
    [DRT_CODE_STACK_BYTES] = ".stack_frame_size_in_bytes",
    [DRT_CODE_WAVE_SIZE] = ".wavefront_size",
};

/* Nil after a fault. */
static mpack_token_t next(Unpacker *self)
{
    mpack_token_t token = {0};
    self->has_failed = self->has_failed || !self->rest_bytes ||
                       mpack_read(&self->state, &self->rest, &self->rest_bytes, &token) != MPACK_OK;
    return self->has_failed ? (mpack_token_t){MPACK_TOKEN_NIL} : token;
}

static uint64_t count_followers(mpack_token_t token)
{
    if (token.type == MPACK_TOKEN_ARRAY || token.type == MPACK_TOKEN_MAP)
        return (uint64_t)token.length << (token.type == MPACK_TOKEN_MAP);
    return token.type > MPACK_TOKEN_MAP && token.length > 0;
}

static void skip(Unpacker *self, uint64_t values)
{
    while (values > 0 && !self->has_failed) {
        values += count_followers(next(self)) - 1;
        self->has_failed |= values > self->rest_bytes;
    }
}

/* Anything else is passed over, as if it were empty. */
static mpack_token_t take(Unpacker *self, mpack_token_type_t type)
{
    const mpack_token_t token = next(self);
    if (token.type == type)
        return token;
    skip(self, count_followers(token));
    return (mpack_token_t){MPACK_TOKEN_NIL};
}

static void take_name(Unpacker *self, Name name)
{
    const mpack_token_t chunk =
        take(self, MPACK_TOKEN_STR).length ? next(self) : (mpack_token_t){MPACK_TOKEN_NIL};
    const size_t length = MIN(chunk.length, sizeof(Name) - 1);
    for (size_t i = 0; i < length; i++)
        name[i] = g_ascii_isprint(chunk.data.chunk_ptr[i]) ? chunk.data.chunk_ptr[i] : '?';
    name[length] = '\0';
}

static uint64_t take_number(Unpacker *self, uint64_t otherwise)
{
    const mpack_token_t token = take(self, MPACK_TOKEN_UINT);
    return token.type == MPACK_TOKEN_UINT ? mpack_unpack_uint(token) : otherwise;
}

/* Steps through a map's pairs, of which `left` remain. The caller takes or skips the value. */
static bool take_key(Unpacker *self, uint32_t *left, Name key)
{
    if (!*left)
        return false;
    --*left;
    take_name(self, key);
    return !self->has_failed;
}

static void read_part(Unpacker *self, DrtCodePart *part)
{
    Name key;
    for (uint32_t left = take(self, MPACK_TOKEN_MAP).length; take_key(self, &left, key);) {
        DrtCodeFigure figure = 0;
        while (figure < DRT_CODE_FIGURES && g_strcmp0(key, figure_keys[figure]) != 0)
            figure++;
        if (figure < DRT_CODE_FIGURES) {
            const uint64_t number = take_number(self, UINT64_MAX);
            part->figures[figure] = number <= UINT32_MAX ? (int64_t)number : -1;
        } else if (g_str_equal(key, ".entry_point")) {
            take_name(self, part->link);
        } else if (g_str_equal(key, ".hardware_mapping")) {
            const uint32_t count = take(self, MPACK_TOKEN_ARRAY).length;
            if (count)
                take_name(self, part->link);
            skip(self, count ? count - 1 : 0);
        } else {
            skip(self, 1);
        }
    }
}

static void read_parts(Unpacker *self, DrtCodeParts *parts)
{
    Name key;
    for (uint32_t left = take(self, MPACK_TOKEN_MAP).length; take_key(self, &left, key);) {
        DrtCodePart part;
        memset(part.figures, -1, sizeof part.figures);
        g_strlcpy(part.name, key, sizeof part.name);
        g_strlcpy(part.link, key, sizeof part.link);
        read_part(self, &part);
        self->has_failed |= parts->count == DRT_MAX_CODE_PARTS;
        if (!self->has_failed)
            parts->at[parts->count++] = part;
    }
}

static void read_pipeline(Unpacker *self, DrtCodeObject *object)
{
    Name key;
    for (uint32_t left = take(self, MPACK_TOKEN_MAP).length; take_key(self, &left, key);) {
        if (g_str_equal(key, ".shaders")) {
            read_parts(self, &object->shaders);
        } else if (g_str_equal(key, ".hardware_stages")) {
            read_parts(self, &object->stages);
        } else if (g_str_equal(key, ".shader_functions")) {
            read_parts(self, &object->functions);
        } else if (g_str_equal(key, ".internal_pipeline_hash")) {
            const uint32_t count = take(self, MPACK_TOKEN_ARRAY).length;
            object->hash = count ? take_number(self, 0) : 0;
            skip(self, count ? count - 1 : 0);
        } else {
            skip(self, 1);
        }
    }
}

static bool read_metadata(DrtCodeObject *object, const char *bytes, size_t size_bytes)
{
    Unpacker self = {.rest = bytes, .rest_bytes = size_bytes};
    mpack_tokbuf_init(&self.state);
    Name key;
    for (uint32_t left = take(&self, MPACK_TOKEN_MAP).length; take_key(&self, &left, key);) {
        if (!g_str_equal(key, "amdpal.pipelines")) {
            skip(&self, 1);
        } else if (take(&self, MPACK_TOKEN_ARRAY).length) {
            read_pipeline(&self, object);
            return !self.has_failed;
        }
    }
    return false;
}

static bool read_notes(DrtCodeObject *self, Elf_Data *data)
{
    GElf_Nhdr note;
    size_t owner = 0;
    size_t content = 0;
    for (size_t at = 0; (at = gelf_getnote(data, at, &note, &owner, &content)) > 0;) {
        const char *bytes = data->d_buf;
        if (note.n_type == NOTE_METADATA && note.n_namesz >= sizeof NOTE_OWNER &&
            memcmp(bytes + owner, NOTE_OWNER, sizeof NOTE_OWNER) == 0)
            return read_metadata(self, bytes + content, note.n_descsz);
    }
    return false;
}

static void set_size(DrtCodeParts *parts, const char *symbol, uint64_t size_bytes)
{
    DRT_FOR_EACH (DrtCodePart, part, parts->at, parts->count) {
        if (g_str_equal(part->link, symbol))
            part->figures[DRT_CODE_SIZE_BYTES] = (int64_t)size_bytes;
    }
}

static void read_symbols(DrtCodeObject *self, Elf *elf, Elf_Data *data, size_t names)
{
    GElf_Sym symbol;
    for (int i = 0; i < MAX_SYMBOLS && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        if (name && symbol.st_size > 0 && symbol.st_size <= UINT32_MAX) {
            set_size(&self->stages, name, symbol.st_size);
            set_size(&self->functions, name, symbol.st_size);
        }
    }
}

static Elf_Data *find_section(Elf *elf, uint32_t type, GElf_Shdr *header)
{
    for (size_t i = 1; i < MAX_SECTIONS; i++) {
        Elf_Scn *section = elf_getscn(elf, i);
        if (section && gelf_getshdr(section, header) && header->sh_type == type)
            return elf_getdata(section, NULL);
    }
    return NULL;
}

bool drt_code_object_read(DrtCodeObject *self, DrtSlab file)
{
    self->hash = 0;
    self->shaders.count = self->stages.count = self->functions.count = 0;
    elf_version(EV_CURRENT);
    /* libelf wants it aligned, and may write to it. */
    g_autofree char *image = g_memdup2(file.bytes, file.size_bytes);
    Elf *elf = elf_memory(image, file.size_bytes);
    GElf_Shdr header;
    Elf_Data *notes = find_section(elf, SHT_NOTE, &header);
    const bool is_read = notes && read_notes(self, notes);
    Elf_Data *symbols = is_read ? find_section(elf, SHT_SYMTAB, &header) : NULL;
    if (symbols)
        read_symbols(self, elf, symbols, header.sh_link);
    elf_end(elf);
    return is_read;
}
