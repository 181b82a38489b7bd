/* Scenes of passes, programs and kinds of draw. */
#include "tests/backends/opengl/workload/scenes.h"

#include <string.h>

static void push(const char *label)
{
    GL(PushDebugGroup)(GL_DEBUG_SOURCE_APPLICATION, 0, -1, label);
}

static GLuint make_framebuffer(void)
{
    GLuint framebuffer;
    GL(GenFramebuffers)(1, &framebuffer);
    GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    return framebuffer;
}

static GLuint make_gbuffer(void)
{
    GLuint framebuffer = make_framebuffer();
    GL(ObjectLabel)(GL_FRAMEBUFFER, framebuffer, 7, "GBuffer and more than its length");
    GL(FramebufferTexture2D)
    (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, make_texture(GL_RGBA8, 128, 64), 1);
    GL(FramebufferTexture2D)
    (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D, make_texture(GL_RG8, 64, 32), 0);
    GLuint depth;
    GL(GenRenderbuffers)(1, &depth);
    GL(BindRenderbuffer)(GL_RENDERBUFFER, depth);
    GL(RenderbufferStorage)(GL_RENDERBUFFER, GL_DEPTH24_STENCIL8, 64, 32);
    GL(FramebufferRenderbuffer)
    (GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER, depth);
    return framebuffer;
}

/* One framebuffer, with another texture for each cascade. */
static void draw_shadows(GLuint framebuffer, const GLuint *maps)
{
    push("Shadows");
    for (int i = 0; i < 2; i++) {
        push(i ? "Far" : "Near");
        GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
        GL(FramebufferTexture2D)(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, maps[i], 0);
        GL(Clear)(GL_DEPTH_BUFFER_BIT);
        paint();
        GL(PopDebugGroup)();
    }
    GL(PopDebugGroup)();
}

static void play_game(Profile profile)
{
    Stage stage = stage_open(profile, NULL);
    GLuint stone = make_painter(&stage, "Stone");
    GLuint glass = make_painter(&stage, "Glass");
    GLuint counter = make_counter(&stage);
    GLuint maps[] = {make_texture(GL_DEPTH_COMPONENT16, 32, 32),
                     make_texture(GL_DEPTH_COMPONENT16, 16, 16)};
    GLuint shadows = make_framebuffer();
    GLuint gbuffer = make_gbuffer();
    GLuint buffer;
    GL(GenBuffers)(1, &buffer);
    GL(BindBufferBase)(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    GL(BufferData)(GL_SHADER_STORAGE_BUFFER, 16, NULL, GL_DYNAMIC_DRAW);

    for (int frame = 0; frame < FRAMES; frame++) {
        GL(UseProgram)(stone);
        draw_shadows(shadows, maps);
        GL(BindFramebuffer)(GL_FRAMEBUFFER, gbuffer);
        for (int i = 0; i < 2; i++) {
            push(i ? "Window" : "Wall");
            GL(UseProgram)(i ? glass : stone);
            DRAW(GL(DrawArraysInstanced)(GL_TRIANGLES, 0, 3, 2));
            GL(BufferSubData)(GL_SHADER_STORAGE_BUFFER, 4, 4, &frame);
            GL(PopDebugGroup)();
            /* With no work between, this ends no pass. */
            GL(BindFramebuffer)(GL_FRAMEBUFFER, 0);
            GL(BindFramebuffer)(GL_FRAMEBUFFER, gbuffer);
        }
        GL(UseProgram)(counter);
        for (int i = 0; i < 2; i++, executed.dispatches++) {
            GL(DispatchCompute)(4, 2, 1);
            GL(BufferSubData)(GL_SHADER_STORAGE_BUFFER, 8, 4, &frame);
        }
        GL(MemoryBarrier)(GL_SHADER_STORAGE_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT);
        GL(BindFramebuffer)(GL_DRAW_FRAMEBUFFER, 0);
        GL(UseProgram)(glass);
        paint();
        GL(Flush)();
        paint();
        GL(BlitFramebuffer)(0, 0, 64, 32, 8, 8, 40, 24, GL_COLOR_BUFFER_BIT, GL_LINEAR);
        stage_swap(&stage);
    }
    GL(BindFramebuffer)(GL_FRAMEBUFFER, 0);
    print_picture();
    stage_close(&stage);
}

void scene_game(void)
{
    play_game(PROFILE_CORE);
}

void scene_game_es(void)
{
    play_game(PROFILE_ES);
}

static void draw_primitive(void)
{
    DRAW(GL(Begin)(GL_TRIANGLES));
    GL(Vertex2f)(-1, -1);
    GL(Vertex2f)(3, -1);
    GL(Vertex2f)(-1, 3);
    GL(End)();
}

/* Heavy enough to stand out on two busy cores, and on a GPU. */
static void play_heavy(Profile profile, void (*draw)(void))
{
    Stage stage = stage_open(profile, NULL);
    GLuint program = make_painter(&stage, "Painter");
    if (profile == PROFILE_COMPATIBLE) {
        GLuint shaders[2];
        GL(GetAttachedShaders)(program, 2, NULL, shaders);
        GLint type;
        GL(GetShaderiv)(shaders[0], GL_SHADER_TYPE, &type);
        GL(DetachShader)(program, shaders[type != GL_VERTEX_SHADER]);
        GL(LinkProgram)(program);
    }
    GL(UseProgram)(program);
    int rounds = strstr((const char *)GL(GetString)(GL_RENDERER), "llvmpipe") ? 100 : 20000;
    /* Or a driver may leave out what is covered. */
    GL(Enable)(GL_BLEND);
    GL(BlendFunc)(GL_SRC_ALPHA, GL_SRC_ALPHA);
    for (int frame = 0; frame < 2 * FRAMES; frame++) {
        for (int i = 0; i < HEAVY_SCENE_DRAWS; i++) {
            GL(Uniform1i)(0, i == HEAVY_DRAW ? rounds : 0);
            draw();
        }
        /* On a busy machine, what is still queued takes longer than the agent waits at the end. */
        if (frame == 2 * FRAMES - 1)
            GL(Finish)();
        stage_swap(&stage);
    }
    stage_close(&stage);
}

void scene_heavy(void)
{
    play_heavy(PROFILE_CORE, paint);
}

void scene_heavy_immediate(void)
{
    play_heavy(PROFILE_COMPATIBLE, draw_primitive);
}

static GLuint make_separate(const Stage *stage, GLenum type, const char *label)
{
    GLuint program = GL(CreateShaderProgramv)(type, 1, &(const char *){get_source(stage, type)});
    GL(ObjectLabel)(GL_PROGRAM, program, -1, label);
    return program;
}

/* The same two shaders as a program, as one that is deleted in use, and as a program pipeline. */
void scene_programs(void)
{
    Stage stage = stage_open(PROFILE_CORE, NULL);
    GLuint whole = make_painter(&stage, "Whole");
    GLuint deleted = make_painter(&stage, "Deleted");
    GLuint parts[] = {make_separate(&stage, GL_VERTEX_SHADER, "Place"),
                      make_separate(&stage, GL_FRAGMENT_SHADER, "Shade")};
    GLuint pipeline;
    GL(GenProgramPipelines)(1, &pipeline);
    GL(UseProgramStages)(pipeline, GL_VERTEX_SHADER_BIT, parts[0]);
    GL(UseProgramStages)(pipeline, GL_FRAGMENT_SHADER_BIT, parts[1]);
    GL(DeleteProgram)(parts[0]);
    GL(BindProgramPipeline)(pipeline);

    paint();
    GL(UseProgram)(whole);
    GL(UseProgram)(whole);
    paint();
    GL(UseProgram)(deleted);
    GL(DeleteProgram)(deleted);
    paint();
    GL(UseProgram)(0);
    GL(ObjectLabel)(GL_PROGRAM_PIPELINE, pipeline, -1, "Named");
    paint();
    stage_swap(&stage);
    print_picture();
    stage_close(&stage);
}

static GLuint create_texture(GLenum target)
{
    GLuint texture;
    GL(CreateTextures)(target, 1, &texture);
    return texture;
}

/* Calls that do not say all: storage with no target, mipmaps with no name, and pixels at the start
 * of a buffer. */
void scene_textures(void)
{
    Stage stage = stage_open(PROFILE_CORE, NULL);
    GL(TextureStorage2D)(create_texture(GL_TEXTURE_CUBE_MAP), 1, GL_RGBA8, 16, 16);
    GL(TextureStorage3D)(create_texture(GL_TEXTURE_3D), 2, GL_RGBA8, 8, 8, 8);
    GL(TextureStorage2D)(create_texture(GL_TEXTURE_1D_ARRAY), 2, GL_RGBA8, 8, 4);
    create_texture(GL_TEXTURE_2D);

    /* Only a binding gives these their targets, and the second is no longer bound. */
    GLuint cubes[2];
    GL(GenTextures)(2, cubes);
    GL(BindTexture)(GL_TEXTURE_CUBE_MAP, cubes[1]);
    GL(BindTexture)(GL_TEXTURE_CUBE_MAP, cubes[0]);
    GL(TextureStorage2D)(cubes[0], 1, GL_RGBA8, 4, 4);
    GL(TextureStorage2D)(cubes[1], 1, GL_RGBA8, 4, 4);
    GLuint sampled;
    GL(GenTextures)(1, &sampled);
    GL(BindTexture)(GL_TEXTURE_2D_MULTISAMPLE, sampled);
    GL(TextureStorage2DMultisample)(sampled, 4, GL_RGBA8, 4, 4, GL_TRUE);

    /* Both are loaded before either gets its mipmaps. */
    GLuint pair[2];
    GL(GenTextures)(2, pair);
    for (int i = 0; i < 4; i++) {
        GL(BindTexture)(GL_TEXTURE_2D, pair[i % 2]);
        if (i < 2)
            GL(TexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
        else
            GL(GenerateMipmap)(GL_TEXTURE_2D);
    }

    GL(BindTexture)(GL_TEXTURE_2D, create_texture(GL_TEXTURE_2D));
    GL(TexImage2D)(GL_TEXTURE_2D, 1, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    GLuint buffers[2];
    GL(GenBuffers)(2, buffers);
    GL(BindBuffer)(GL_PIXEL_UNPACK_BUFFER, buffers[0]);
    GL(BufferData)(GL_PIXEL_UNPACK_BUFFER, 64, NULL, GL_STREAM_DRAW);
    GL(DeleteBuffers)(1, &buffers[1]);
    GL(TexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA8, 4, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    GL(Clear)(GL_COLOR_BUFFER_BIT);
    stage_swap(&stage);
    print_picture();
    stage_close(&stage);
}

void scene_legacy(void)
{
    Stage stage = stage_open(PROFILE_COMPATIBLE, NULL);
    GLuint painter = make_painter(&stage, "Painter");
    enum {
        TRIANGLE = 1,
        VERTEX,
        BIND,
        AT_ONCE
    };
    draw_primitive();

    GL(NewList)(TRIANGLE, GL_COMPILE);
    push("Compiled");
    draw_primitive();
    executed.draws--;
    GL(Clear)(GL_COLOR_BUFFER_BIT);
    GL(Flush)();
    GL(PopDebugGroup)();
    GL(EndList)();
    GL(NewList)(VERTEX, GL_COMPILE);
    GL(Vertex2f)(0, 0);
    GL(EndList)();
    GL(NewList)(BIND, GL_COMPILE);
    GL(UseProgram)(painter);
    GL(EndList)();

    DRAW(GL(CallList)(TRIANGLE));
    DRAW(GL(Begin)(GL_POINTS));
    GL(CallList)(VERTEX);
    GL(End)();
    DRAW(GL(NewList)(AT_ONCE, GL_COMPILE_AND_EXECUTE));
    GL(Rectf)(0, 0, 1, 1);
    GL(Rectf)(-1, -1, 0, 0);
    GL(EndList)();
    DRAW(GL(CallList)(BIND));
    paint();
    stage_swap(&stage);

    /* A query that was compiled into a list would now be written again, under this name. */
    for (GLuint name = 1; name < 8; name++) {
        GL(BeginQuery)(GL_SAMPLES_PASSED, name);
        GL(EndQuery)(GL_SAMPLES_PASSED);
    }
    DRAW(GL(CallLists)(2, GL_UNSIGNED_BYTE, (GLubyte[]){TRIANGLE, AT_ONCE}));
    print_picture();
    stage_close(&stage);
}

void scene_split_list(void)
{
    Stage stage = stage_open(PROFILE_COMPATIBLE, NULL);
    GL(NewList)(1, GL_COMPILE);
    GL(Begin)(GL_POINTS);
    GL(EndList)();
    for (int frame = 0; frame < FRAMES; frame++) {
        DRAW(GL(CallList)(1));
        GL(Vertex2f)(0, 0);
        GL(End)();
        stage_swap(&stage);
    }
    print_picture();
    stage_close(&stage);
}
