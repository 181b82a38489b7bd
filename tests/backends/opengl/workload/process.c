/* Scenes of what a program does around its drawing: its own queries, threads, forks and ends. */
#include "tests/backends/opengl/workload/scenes.h"

#include "engine/agent/include/drawtime.h"

#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define INVENTED_NAMES 12

static Stage open_painting(Profile profile)
{
    Stage stage = stage_open(profile, NULL);
    GL(UseProgram)(make_painter(&stage, "Painter"));
    return stage;
}

static void play_frames(const Stage *stage, int count)
{
    for (int frame = 0; frame < count; frame++) {
        paint();
        stage_swap(stage);
    }
}

static void print_errors_logged(void)
{
    GLenum type;
    unsigned count = 0;
    while (GL(GetDebugMessageLog)(1, 0, NULL, &type, NULL, NULL, NULL, NULL))
        count += type == GL_DEBUG_TYPE_ERROR;
    printf("errors logged %u\n", count);
}

static void use_invented_names(const Stage *stage)
{
    unsigned found = 0;
    for (GLuint name = INVENTED_NAMES + 1; name < 2 * INVENTED_NAMES; name++)
        found += GL(IsQuery)(name);
    printf("strange queries %u\n", found);
    GL(DeleteQueries)(2, (GLuint[]){2 * INVENTED_NAMES, 2 * INVENTED_NAMES + 1});
    for (GLuint name = 1; name <= INVENTED_NAMES; name++) {
        GL(BeginQuery)(GL_SAMPLES_PASSED, name);
        paint();
        GL(EndQuery)(GL_SAMPLES_PASSED);
    }
    stage_swap(stage);
    for (GLuint name = 1; name <= INVENTED_NAMES; name++) {
        GLuint samples = 0;
        GL(GetQueryObjectuiv)(name, GL_QUERY_RESULT, &samples);
        REQUIRE(samples == WIDTH * HEIGHT);
    }
}

/* It ends with frames in which a query buffer is bound, a timer runs and an error is pending. */
void scene_queries(void)
{
    Stage stage = open_painting(PROFILE_COMPATIBLE);
    GL(Enable)(GL_DEBUG_OUTPUT);
    play_frames(&stage, 2);
    use_invented_names(&stage);

    GLuint buffer, timer;
    const char filling[] = "The agent writes nothing here.";
    char after[sizeof filling];
    GL(GenBuffers)(1, &buffer);
    GL(BindBuffer)(GL_QUERY_BUFFER, buffer);
    GL(BufferData)(GL_QUERY_BUFFER, sizeof filling, filling, GL_DYNAMIC_READ);
    GL(GenQueries)(1, &timer);
    GL(BeginQuery)(GL_TIME_ELAPSED, timer);
    REQUIRE(!GL(GetError)());
    GL(LineWidth)(-1);
    for (int frame = 0; frame < FRAMES; frame++) {
        play_frames(&stage, 1);
        GL(Finish)();
    }
    GLint bound, running;
    GL(GetIntegerv)(GL_QUERY_BUFFER_BINDING, &bound);
    GL(GetQueryiv)(GL_TIME_ELAPSED, GL_CURRENT_QUERY, &running);
    GL(EndQuery)(GL_TIME_ELAPSED);
    GL(GetBufferSubData)(GL_QUERY_BUFFER, 0, sizeof after, after);
    REQUIRE((GLuint)bound == buffer && (GLuint)running == timer && !strcmp(after, filling));
    REQUIRE(GL(GetError)() == GL_INVALID_VALUE);
    print_errors_logged();
    print_picture();
    stage_close(&stage);
}

/* Frames long enough for the agent to look for results after each. It reads the flag that timers
 * have jumped only at the end. */
void scene_slow_es(void)
{
    Stage stage = open_painting(PROFILE_ES);
    for (int frame = 0; frame < 2 * FRAMES; frame++) {
        poll(NULL, 0, 10);
        play_frames(&stage, 1);
    }
    GLint flags[2];
    GL(GetIntegerv)(GPU_DISJOINT, &flags[0]);
    GL(GetIntegerv)(GPU_DISJOINT, &flags[1]);
    printf("disjoint %d times\n", flags[0] + flags[1]);
    stage_close(&stage);
}

/* As a window does that has nothing new to show. */
void scene_resting(void)
{
    Stage stage = open_painting(PROFILE_ES);
    play_frames(&stage, 2);
    print_executed();
    pause();
}

/* As Qt, GTK and Wine do. */
void scene_releasing(void)
{
    Stage stage = open_painting(PROFILE_ES);
    for (int frame = 0; frame < 2 * FRAMES; frame++) {
        REQUIRE(eglMakeCurrent(display, NULL, NULL, NULL));
        stage_enter(&stage);
        play_frames(&stage, 1);
    }
    stage_close(&stage);
    REQUIRE(!eglGetCurrentContext());
}

/* The second pause is one that the agent would not sit out, had there been no first. */
void scene_pausing(void)
{
    Stage stage = open_painting(PROFILE_ES);
    play_frames(&stage, 1);
    poll(NULL, 0, 900);
    play_frames(&stage, 1);
    poll(NULL, 0, 2300);
    play_frames(&stage, 1);
    stage_close(&stage);
}

static void play_crowd(int frames, int draws)
{
    Stage stage = open_painting(PROFILE_ES);
    GL(Viewport)(0, 0, 1, 1);
    for (int frame = 0; frame < frames; frame++) {
        for (int draw = 0; draw < draws; draw++)
            paint();
        stage_swap(&stage);
    }
    stage_close(&stage);
}

void scene_crowded(void)
{
    play_crowd(2 * FRAMES, CROWD_DRAWS);
}

void scene_teeming(void)
{
    play_crowd(2, TEEMING_DRAWS);
}

/* It takes its time between the draws of a pass. */
void scene_dawdling(void)
{
    Stage stage = open_painting(PROFILE_CORE);
    GL(Viewport)(0, 0, 1, 1);
    for (int frame = 0; frame < 70; frame++) {
        paint();
        poll(NULL, 0, 5);
        play_frames(&stage, 1);
    }
    stage_close(&stage);
}

/* Five frames that end in five ways, then work that is never flushed, and no tidying up. */
void scene_offscreen(void)
{
    open_painting(PROFILE_CORE);
    paint();
    GL(Flush)();
    GL(Flush)();
    paint();
    GL(Finish)();
    paint();
    GLsync fence = GL(FenceSync)(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    GL(ClientWaitSync)(fence, GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_MAX / 2);
    paint();
    print_picture();
    paint();
    REQUIRE(eglWaitClient());
    paint();
}

typedef struct {
    const Stage *shared;
    GLuint program;
} Job;

static void *work(void *data)
{
    const Job *job = data;
    Stage stage = stage_open(PROFILE_CORE, job->shared);
    GL(UseProgram)(job->program);
    for (int i = 0; i < FRAMES; i++) {
        paint();
        GL(Flush)();
    }
    /* It stays current, and so alive, until it is released. */
    REQUIRE(eglDestroyContext(display, stage.context));
    paint();
    REQUIRE(eglReleaseThread());
    return NULL;
}

/* Two threads draw with the main thread's program. Then a new context replaces the first. */
void scene_threads(void)
{
    Stage stage = open_painting(PROFILE_CORE);
    Job job = {&stage, make_painter(&stage, "Shared")};
    play_frames(&stage, 1);
    GL(Finish)();
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, work, &job));
    play_frames(&stage, FRAMES);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    stage_close(&stage);

    stage = open_painting(PROFILE_CORE);
    play_frames(&stage, FRAMES);
    REQUIRE(eglTerminate(display));
}

static void end_at_once(int status, void *data)
{
    _Exit(status);
}

/* Each child runs its thread's handlers, as exit() would, but not the driver's, which hang. */
void scene_forks(void)
{
    Stage stage = open_painting(PROFILE_CORE);
    for (int i = 0; i < 5 * FRAMES; i++) {
        play_frames(&stage, 2);
        pid_t child = fork();
        if (!child) {
            on_exit(end_at_once, NULL);
            exit(7);
        }
        int status;
        REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
    }
    stage_close(&stage);
}

/* Three draws a frame, with a program that has been deleted, until it is killed. */
void scene_endless(void)
{
    Stage stage = stage_open(PROFILE_CORE, NULL);
    GLuint program = make_painter(&stage, "Painter");
    GL(UseProgram)(program);
    GL(DeleteProgram)(program);
    for (;;) {
        paint();
        paint();
        play_frames(&stage, 1);
        if (executed.swaps == FRAMES)
            print_executed();
        poll(NULL, 0, 5);
    }
}

static void print_nodes(const DrawtimeNode *node, int depth)
{
    for (; node; node = node->next_sibling) {
        printf("%*s%s%s\n", depth, "", node->name, node->duration_ns > 0 ? " (timed)" : "");
        print_nodes(node->first_child, depth + 1);
    }
}

static void print_message(const char *message, void *data)
{
    printf("log: %s\n", message);
}

void scene_api(void)
{
    REQUIRE(!drawtime_get_gl_api());
    Stage stage = open_painting(PROFILE_CORE);
    const DrawtimeGlApi *api = drawtime_get_gl_api();
    if (!api) {
        puts("no profiler");
        return;
    }
    REQUIRE(api == drawtime_get_gl_api() && !api->get_frame(api));
    REQUIRE(api->set_setting(api, "sampling_mode", "submit"));
    REQUIRE(!api->set_setting(api, "sampling_mode", "never"));
    api->set_log_callback(api, print_message, NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        paint();
        api->begin_sample(api, "Scene");
        paint();
        paint();
        api->end_sample(api);
        api->mark_frame(api);
    }
    GL(Finish)();
    api->flush(api);
    api->set_log_callback(api, NULL, NULL);
    DrawtimeFrame *frame = api->get_frame(api);
    REQUIRE(frame && frame->gpu_ns > 0 && frame->frame_ns > 0);
    printf("frame %d has %d draws\n", (int)frame->number, (int)frame->draws);
    print_nodes(frame->first_submit, 0);
    api->free_frame(frame);
    stage_close(&stage);
}
