/* OpenGL programs through the command line: how the agent gets in, counters, shaders, memory, and
 * one API on another. */
#include "tests/app/cli-harness.h"

#define HERE "$G_TEST_BUILDDIR/tests/app/opengl"
#define PAINTER HERE "/painter "
#define RECORD "drawtime record -o s --mode drawcall "
#define WITH_VENDOR(name) "export __EGL_VENDOR_LIBRARY_FILENAMES=$PWD/v.json DRT_VENDOR=" name "; "
#define PREPARATION                                                                                \
    "printf '{\"file_format_version\": \"1.0.0\", \"ICD\": {\"library_path\": \"%s\"}}' " HERE     \
    "/libvendor.so >v.json"
#define ZINK "export MESA_LOADER_DRIVER_OVERRIDE=zink LIBGL_ALWAYS_SOFTWARE=1; "

/* The counters of one frame's rows of a kind, with "/" after each row. */
#define ROWS(frame, kind, values)                                                                  \
    "[ \"$(drawtime export s --format csv | grep '^" frame ",[^,]*,[^,]*," kind ",' | "            \
    "cut -d, -f9- | tr '\\n' /)\" = '" values "' ]; "
#define STATISTICS RECORD "--counters pipeline.input_vertices,pipeline.samples_passed "

static const ShellCase counter_cases[] = {
    {"statistics", STATISTICS PAINTER "plain 2", 0, NULL,
     ROWS("1", "draw", "3,256/6,256/9,256/") ROWS("1", "pass", "18,768/")},
    {"passes",
     "drawtime record -o s --mode renderpass --counters pipeline.input_vertices " PAINTER "plain 2",
     0, NULL, ROWS("1", "pass", "18/")},
    {"own-queries", STATISTICS PAINTER "queries 2", 0, NULL,
     ROWS("1", "draw", "3,256/,256/9,/") ROWS("1", "pass", ",/")},
    {"query-in-list", STATISTICS PAINTER "list 2", 0, NULL, ROWS("0", "draw", "3,256/,/6,/9,/")},
    /* Only two of the first group fit at once, and the percentage is not added up. */
    {"amd", WITH_VENDOR("amd") RECORD "--counters 'hw.*' " PAINTER "error 2", 0, NULL,
     ROWS("0", "draw", "12884901891,6,,62.5,15/25769803782,12,,62.5,30/38654705673,18,,62.5,45/")
         ROWS("0", "pass", "77309411346,36,,,90/") ROWS("1", "draw", ",,9,,/,,18,,/,,27,,/")},
    {"amd-own", WITH_VENDOR("amd") RECORD "--counters hw.fetches " PAINTER "amd", 0,
     "the program collects them itself", ROWS("5", "draw", "//")},
    /* The second query has its turn once the first one's results are in. */
    {"intel", WITH_VENDOR("intel") RECORD "--counters 'hw.*' " PAINTER "error 12", 0, NULL,
     ROWS("0", "draw", "300,6,3000,,/600,12,6000,,/900,18,9000,,/")
         ROWS("0", "pass", "1800,36,,,/") "drawtime export s --format csv | grep ',,,62.5,576$'"},
    {"intel-own", WITH_VENDOR("intel") RECORD "--counters hw.vs_threads " PAINTER "intel", 0,
     "the program collects them itself", ROWS("5", "draw", "//")},
    {"intel-busy", WITH_VENDOR("busy") RECORD "--counters hw.vs_threads " PAINTER "error 2", 0,
     "would not start them", ROWS("0", "draw", "///")},
    /* What the first profiler left unread must not keep the hardware from the second. */
    {"attach-twice",
     WITH_VENDOR("intel") "drawtime run " PAINTER "error 0 & trap 'kill $!' EXIT; "
                          "drawtime attach $! -o t --frames 2 --counters "
                          "hw.vs_threads,pipeline.input_vertices && "
                          "drawtime attach $! -o s --frames 12 --mode drawcall --counters "
                          "hw.slm_bytes_read",
     0, NULL, "drawtime export s --format csv | grep ',draw,.*,576$'"},
    {"listed",
     WITH_VENDOR("intel") "drawtime counters hw.eu_active hw.gpu_core_clocks >one && "
                          "drawtime counters hw.eu_active hw.vs_threads >two",
     0, NULL,
     "grep ', OpenGL 4' one; grep 'Unit percent' one; grep 'Passes: 1' one; grep 'Passes: 2' two"},
};

#define RESOURCE(name, size)                                                                       \
    "grep '\"name\":\"" name "\"' resources | grep '\"bytes\":" size "[,}]'; "

static const ShellCase content_cases[] = {
    {"source", RECORD PAINTER "plain 2 && drawtime copy --no-shaders s -o t", 0, NULL,
     "printf '#version 130\\nvoid main() { gl_FragColor = vec4(0.25); }\\n' >given; "
     "drawtime pipelines s Paint --code glsl --stage fragment | cmp - given; "
     "drawtime pipelines s Paint --code spirv 2>&1 | grep 'source text'; "
     "drawtime pipelines t Paint --code glsl 2>&1 | grep 'left out'"},
    {"no-source", RECORD "--shaders=none " PAINTER "plain 2", 0, NULL,
     "drawtime pipelines s Paint --code glsl 2>&1 | grep 'left out'"},
    {"memory", RECORD PAINTER "memory 3", 0, NULL,
     "drawtime report s --json | tr -d ' \\n' | tr '{' '\\n' >resources; " RESOURCE(
         "Mesh", "5000") RESOURCE("Stream", "5000") RESOURCE("Mipmapped", "10924")
         RESOURCE("Compressed", "2048") RESOURCE("Packed", "400") RESOURCE("Half", "800") RESOURCE(
             "Depth", "1600") "drawtime report s | grep '2 buffers (10.0.kB), 5 images (15.8.kB)'"},
};

/* Leaves a line for each stream. */
#define STREAMS                                                                                    \
    "drawtime report s --json | tr -d ' \\n' | tr '{' '\\n' | grep '\"inner\"' >streams; "
#define IS_NESTED                                                                                  \
    STREAMS "grep '\"api\":\"OpenGL\".*\"inner\":false,\"frames\":5,' streams; "                   \
            "grep '\"api\":\"Vulkan\".*\"inner\":true' streams; "                                  \
            "drawtime report s | grep 'OpenGL on .*shown above'; "

static const ShellCase entry_cases[] = {
    {"kept", "LD_PRELOAD=libm.so.6 ASAN_OPTIONS=a=1 drawtime run -- drawtime run -- printenv >out",
     0, NULL,
     "grep '^LD_PRELOAD=/[^:]*/libdrawtime-preload.so:libm.so.6$' out; "
     "grep '^ASAN_OPTIONS=verify_asan_link_order=0:a=1$' out"},
    {"chosen",
     "DRAWTIME_APIS=' Vulkan,' drawtime run printenv >one && "
     "DRAWTIME_DISABLE=1 drawtime run printenv >none",
     0, NULL, "grep ^XDG_CONFIG_DIRS= one; ! grep ^LD_PRELOAD= one none"},
    {"unknown", "DRAWTIME_APIS=metal drawtime run true", 125, "names \"metal\"", NULL},
    {"space-in-path",
     "mkdir -p 'a b/app'; cp $G_TEST_BUILDDIR/app/drawtime 'a b/app'; "
     "ln -s $G_TEST_BUILDDIR/engine $G_TEST_BUILDDIR/backends 'a b'; "
     "'a b/app/drawtime' record -o s " PAINTER "plain 2 2>err",
     0, NULL, "drawtime report s | grep '^Frames *2$'; ! grep preloaded err"},
    {"doctor", "VK_DRIVER_FILES=/nowhere drawtime doctor --json | tr -d ' \\n' >out", 0, NULL,
     "grep '\"opengl-agent\",\"health\":\"works\"' out; "
     "grep '\"drivers\",\"health\":\"limited\"' out"},
    {"zink/launch", ZINK RECORD "--frames 5 --kill " PAINTER "plain 0", 0, NULL,
     IS_NESTED "drawtime export s --format csv --stream 1 | grep '^[2-9]' >inner; "
               "grep ,submit, inner; ! grep ,draw, inner"},
    {"zink/alone", ZINK "DRAWTIME_APIS=vulkan " RECORD PAINTER "plain 2", 0, NULL,
     "drawtime export s --format csv | grep ,draw,vkCmd"},
    {"zink/delay", ZINK RECORD "--delay 1 --frames 5 --kill " PAINTER "plain 0", 0, NULL,
     IS_NESTED},
    {"zink/attach",
     ZINK "drawtime run " PAINTER "plain 0 & trap 'kill $!' EXIT; "
          "until drawtime list | grep \"^ *$! .*OpenGL\"; do sleep 0.05; done; "
          "drawtime list >list; echo $! >pid; drawtime attach $! -o s --frames 5 2>err",
     0, NULL, IS_NESTED "[ $(grep -c \"^ *$(cat pid) \" list) = 1 ]; ! grep Cannot err"},
};

/* It compares its pictures with the right ones. apitrace counts one draw in each frame of
 * "build". */
#define GLMARK(program)                                                                            \
    "scenes='-s 320x240 --validate -b build -b texture'; " program                                 \
    " $scenes >bare && " RECORD program " $scenes >recorded && drawtime record -o t " program      \
    " -s 64x64 -b build:nframes=7"
#define IS_UNCHANGED(api)                                                                          \
    "cmp bare recorded; [ $(grep -c 'Validation: Success' recorded) = 2 ]; "                       \
    "drawtime report t >out; grep '^API *" api " [0-9]' out; grep '^Draws *7$' out"

static const ShellCase real_cases[] = {
    {"glx", GLMARK("glmark2"), 0, NULL, IS_UNCHANGED("OpenGL")},
    {"es", GLMARK("glmark2-es2"), 0, NULL, IS_UNCHANGED("OpenGL ES")},
    /* Without its cache, llvmpipe takes far longer over a first draw than over a link. */
    {"first-draw",
     "MESA_SHADER_CACHE_DISABLE=true " RECORD
     "glmark2 -s 64x64 -b build:nframes=3 -b texture:nframes=3",
     0, NULL,
     "drawtime report s --json >out; grep '\"first-use\"' out; grep '\"pipelines\" *: 2,' out;"
     "grep -A 999 '\"render_targets\"' out | grep -c 'Render pass 64.*64 (.*)' | grep -x 2"},
};

int main(int argc, char **argv)
{
    drt_test_start_display();
    try_own_namespaces();
    g_test_init(&argc, &argv, NULL);
    add_shell_cases("/opengl/counters", PREPARATION, counter_cases, G_N_ELEMENTS(counter_cases));
    add_shell_cases("/opengl/contents", "true", content_cases, G_N_ELEMENTS(content_cases));
    add_shell_cases("/opengl/entry", "true", entry_cases, G_N_ELEMENTS(entry_cases));
    add_shell_cases("/opengl/glmark2", "true", real_cases, G_N_ELEMENTS(real_cases));
    return g_test_run();
}
