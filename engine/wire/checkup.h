/* A checkup is a program that does what a program of one API and architecture does at its start,
 * and writes how that went, for the doctor. It opens no device. A line is words between tabs:
 *
 *   no-loader  why
 *   loader     version
 *   agent      1 if the loader put it in, else 0
 *   device     name, driver, version, 1 if it is software, kinds of queue that draw or compute,
 *              those of them with timestamps, nanoseconds in a tick, 1 if it can be calibrated
 *   end
 *
 * Given a part of a driver's name, Vulkan's also opens each of that driver's devices, between
 * these:
 *
 *   opening    name
 *   opened
 *
 * It opens the loader itself, so that it can be built and can speak where there is none. It has one
 * thread. */
#pragma once

#include "engine/wire/loaded.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Adds a word to the line. */
static inline void drt_checkup_put_text(FILE *out, const char *text)
{
    fputc('\t', out);
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
}

static inline void drt_checkup_put_agent(FILE *out, const char *file_name)
{
    fprintf(out, "agent\t%d\n", drt_library_is_loaded(file_name));
}

/* The whole of main(). `examine` is called if the loader opens and has that function. */
static inline int drt_checkup_run(const char *loader_name, const char *function,
                                  void (*examine)(FILE *out, void *loader))
{
    /* Whatever a driver prints must not mix with the lines, and its crash must lose none. */
    FILE *out = fdopen(dup(STDOUT_FILENO), "we");
    if (!out || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 || setvbuf(out, NULL, _IOLBF, 0))
        return 1;

    void *loader = dlopen(loader_name, RTLD_NOW);
    if (loader && dlsym(loader, function)) {
        examine(out, loader);
    } else {
        const char *cause = dlerror();
        fputs("no-loader", out);
        drt_checkup_put_text(out, cause ? cause : "");
        fputc('\n', out);
    }
    fputs("end\n", out);
    _exit(ferror(out));
}
