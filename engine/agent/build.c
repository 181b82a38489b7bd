#include "engine/agent/build.h"

#include <link.h>
#include <stdio.h>
#include <sys/stat.h>

#define MAX_ID_BYTES 32
#define TEXT_BYTES (2 * MAX_ID_BYTES + 1)

static size_t pad(size_t size_bytes, size_t alignment)
{
    return (size_bytes + alignment - 1) / alignment * alignment;
}

static void find_id(const unsigned char *notes, size_t size_bytes, size_t alignment, char *text)
{
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= size_bytes;) {
        memcpy(&note, notes + at, sizeof note);
        const size_t name = at + sizeof note;
        if (note.n_namesz > size_bytes || note.n_descsz > size_bytes)
            return;
        const size_t value = pad(name + note.n_namesz, alignment);
        if (value + note.n_descsz > size_bytes)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            for (size_t i = 0; i < note.n_descsz && i < MAX_ID_BYTES; i++)
                snprintf(text + 2 * i, 3, "%02x", notes[value + i]);
        }
        at = pad(value + note.n_descsz, alignment);
    }
}

/* A tool that edits executables may leave notes that are not in memory. */
static bool is_loaded(const struct dl_phdr_info *object, const ElfW(Phdr) * part)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *whole = &object->dlpi_phdr[i];
        if (whole->p_type == PT_LOAD && whole->p_flags & PF_R && whole->p_vaddr <= part->p_vaddr &&
            part->p_vaddr + part->p_memsz <= whole->p_vaddr + whole->p_filesz)
            return true;
    }
    return false;
}

/* The first object is the executable. */
static int read_first(struct dl_phdr_info *object, size_t size_bytes, void *text)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        if (part->p_type == PT_NOTE && is_loaded(object, part))
            find_id((const unsigned char *)(object->dlpi_addr + part->p_vaddr), part->p_memsz,
                    part->p_align == 8 ? 8 : 4, text);
    }
    return 1;
}

void drt_stream_describe_build(DrtStream *stream)
{
    char text[TEXT_BYTES] = "";
    struct stat file;
    dl_iterate_phdr(read_first, text);
    if (!*text && stat("/proc/self/exe", &file) == 0)
        snprintf(text, sizeof text, "size %lld, time %lld", (long long)file.st_size,
                 (long long)file.st_mtime);
    DrtRow row = {DRT_TABLE_SETUPS};
    drt_row_set_text(&row, DRT_SETUP_BUILD, text);
    drt_stream_keep_row(stream, &row);
}
