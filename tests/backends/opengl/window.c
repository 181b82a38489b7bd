/* Draws in a GLX window, which grows half-way, and ends by closing the X connection. It is built
 * as a program that links OpenGL, as a plug-in that does, and with LOOKS_UP as a program that finds
 * it in the way that its argument names: "dlsym", "default" or "proc". With "release", the
 * first lets go of its context and window before it destroys that; with "vanish", it draws on
 * once the window has gone. */
#include <GL/glx.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define FRAMES 6

#ifdef LOOKS_UP
#define GL(name) ((typeof(&(name)))look_up(#name))

static const char *way;

/* As SDL does, it lets go of the library once and opens it again. */
static void *look_up(const char *name)
{
    static void *library;
    if (!library) {
        library = dlopen("libGL.so.1", RTLD_LAZY);
        if (dlsym(library, name))
            dlclose(library);
        library = dlopen("libGL.so.1", RTLD_LAZY | (strcmp(way, "default") ? 0 : RTLD_GLOBAL));
    }
    if (!strcmp(way, "proc"))
        return ((void *(*)(const char *))dlsym(library, "glXGetProcAddressARB"))(name);
    return dlsym(strcmp(way, "default") ? library : RTLD_DEFAULT, name);
}
#else
#define GL(name) name
#endif

int main(int argc, char **argv)
{
#ifdef LOOKS_UP
    way = argv[1];
#endif
    Display *display = XOpenDisplay(NULL);
    XVisualInfo *visual =
        GL(glXChooseVisual)(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None});
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, 64, 48, 0, visual->depth, InputOutput,
                                  visual->visual, CWColormap | CWBorderPixel, &attributes);
    XMapWindow(display, window);
    GLXContext context = GL(glXCreateContext)(display, visual, NULL, True);
    GL(glXMakeCurrent)(display, window, context);
    XFree(visual);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame == FRAMES / 2) {
            XResizeWindow(display, window, 80, 60);
            XSync(display, False);
            GL(glViewport)(0, 0, 80, 60);
        }
        GL(glClear)(GL_COLOR_BUFFER_BIT);
        GL(glRectf)(-1, -1, 0, 0);
        GL(glRectf)(0, 0, 1, 1);
        GL(glXSwapBuffers)(display, window);
    }
    printf("error %x\nexecuted %d draws 0 dispatches %d swaps\n", GL(glGetError)(), 2 * FRAMES,
           FRAMES);
    const int releases = argc > 1 && !strcmp(argv[1], "release");
    const int vanishes = argc > 1 && !strcmp(argv[1], "vanish");
    /* Mesa looks at the window when a frame begins. */
    if (vanishes) {
        GL(glClear)(GL_COLOR_BUFFER_BIT);
        GL(glFlush)();
    }
    if (releases)
        GL(glXMakeCurrent)(display, None, NULL);
    XDestroyWindow(display, window);
    if (releases)
        GL(glXDestroyContext)(display, context);
    if (vanishes) {
        GL(glViewport)(0, 0, 8, 8);
        GL(glClear)(GL_COLOR_BUFFER_BIT);
    }
    XCloseDisplay(display);
    return 0;
}
