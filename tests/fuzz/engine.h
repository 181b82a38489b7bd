/* The targets outside the profiled program, and what they share. Main thread. */
#pragma once

#include "engine/counters/catalogue.h"
#include "engine/formats/log-formats.h"
#include "tests/fuzz/fuzz.h"

extern const FuzzTarget fuzz_messages, fuzz_link, fuzz_blobs, fuzz_session, fuzz_formulas,
    fuzz_mangohud, fuzz_presentmon, fuzz_vulkanprofiler, fuzz_sensors, fuzz_oa_sets,
    fuzz_oa_recording, fuzz_rgp, fuzz_sqtt, fuzz_shaders, fuzz_words, fuzz_system;

/* Does what the window and the verbs would. Returns the first error. */
GError *fuzz_read_session(DrtSession *session);
/* Some of that: `parts` has a bit for each. */
#define FUZZ_PARTS 10
GError *fuzz_read_parts(DrtSession *session, uint32_t parts);

/* Gives the format a file of that name. Now and then a session is made of it, which must not be a
 * damaged one. */
bool fuzz_import(const DrtLogFormat *format, const char *name, const uint8_t *bytes,
                 size_t size_bytes);

/* Sessions with something in each table, made on the first call. */
#define FUZZ_SAMPLE_COUNT 5
const char *fuzz_get_sample(unsigned number);

/* Each derived counter, over extreme values. */
void fuzz_evaluate(const DrtCatalogue *catalogue);

void fuzz_record_messages(const char *path);
GByteArray *fuzz_make_rgp(int layout);
