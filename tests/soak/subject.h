/* The real programs that are killed, attached to and recorded for long. Each draws light frames at
 * its own pace until a signal ends it, and only one runs at a time. Main thread. */
#pragma once

#include "tests/engine/record/harness.h"

typedef struct {
    const char *api;
    const char *program; /* in the build */
    const char *arguments;
} Subject;

enum {
    SUBJECT_VULKAN,
    SUBJECT_OPENGL,
    SUBJECT_OPENCL,
    SUBJECT_COUNT
};

extern const Subject subjects[SUBJECT_COUNT];

/* In place of g_test_init(). */
void subjects_init(int *argc, char ***argv);

/* A shell script that becomes the program, after making a link in the folder that holds its pid. */
char *subject_dup_script(const Subject *subject, const char *folder);
/* From that link; 0 while there is none. */
int subject_read_pid(const char *folder);
/* The same, but a program that has not begun never will. */
int subject_settle_pid(const char *folder);

/* `drawtime ARGUMENT... -- PROGRAM` */
DrtTestRun *subject_start(const Subject *subject, const char *folder, const char *const *arguments);
/* These two fail if it dies. The second attaches in this process, and records a few frames. */
void subject_wait_for_agent(int pid);
void subject_assert_draws(int pid);
void subject_end(int pid);

/* 0 while there is no such file. One that is there must open. */
uint32_t count_frames(const char *session_path);
