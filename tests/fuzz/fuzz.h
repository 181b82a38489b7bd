/* Fuzz targets: each hands any bytes to some parsers and uses what they make of them. A crash, a
 * warning or a broken promise is a fault. libfuzzer.c and quick.c both run the same table.
 *
 * Main thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name;
    /* Once, before any run: sets the target up, and adds good inputs with fuzz_add_seed(). */
    void (*prepare)(GPtrArray *seeds);
    /* Whether the input was taken as good, as every seed must be. */
    bool (*run)(const uint8_t *bytes, size_t size_bytes);
    int quick_runs;
    /* For the files in cases/NAME, if those are not inputs. */
    bool (*replay)(const uint8_t *bytes, size_t size_bytes);
} FuzzTarget;

/* Ended by NULL. The agent's and the engine's are two programs, as in the product. */
extern const FuzzTarget *const fuzz_targets[];

/* Keeps the targets from the user's files. */
void fuzz_init(void);
/* Of GBytes. */
GPtrArray *fuzz_prepare(const FuzzTarget *target);

void fuzz_add_seed(GPtrArray *seeds, const void *bytes, size_t size_bytes);
void fuzz_add_text_seed(GPtrArray *seeds, const char *text);
/* For a target that serves several parsers: its first byte says which. */
void fuzz_add_tagged_seed(GPtrArray *seeds, uint8_t tag, const void *bytes, size_t size_bytes);

/* A path in a private folder, which lasts. The second puts the bytes there. */
const char *fuzz_get_path(const char *name);
const char *fuzz_write(const char *name, const void *bytes, size_t size_bytes);

/* Up to the first NUL, in memory of just that size. */
char *fuzz_dup_text(const uint8_t *bytes, size_t size_bytes);

/* True of about one input in so many, and always of the same ones. */
bool fuzz_is_one_in(unsigned count, const uint8_t *bytes, size_t size_bytes);

/* The same for checks that are slow, but true of all while the variable is set: for seeds, cases
 * and a finished corpus. */
bool fuzz_goes_deep(unsigned count, const uint8_t *bytes, size_t size_bytes);
extern bool fuzz_is_always_deep;
