/* A program without OpenGL. It prints what dlsym() tells it, which a preloaded library must not
 * change; or given a plug-in, it runs that one's main(). With IS_LIBRARY it is the library that it
 * links. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

const char *describe(void *handle, const char *name);

#ifdef IS_LIBRARY

/* It is no OpenGL, whatever it calls its functions. */
void glFlush(void);
void glFlush(void)
{
}

const char *describe(void *handle, const char *name)
{
    Dl_info info;
    void *found = dlsym(handle, name);
    if (!found)
        return dlerror() ? "missing" : "missing without an error";
    return dlerror() ? "an error" : dladdr(found, &info) ? basename(info.dli_fname) : "nowhere";
}

#else

/* The preloaded library defines these, so the program takes them to be there. */
__attribute__((weak)) void glClear(unsigned mask);
__attribute__((weak)) void *glXGetProcAddressARB(const char *name);

int main(int argc, char **argv)
{
    if (argc > 1) {
        int (*run)(int, char **) = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "main");
        return run(argc, argv);
    }
    /* From the library, the next definition is not its own. */
    const char *const names[] = {"describe", "glFlush", "getpid", "glXSwapBuffers",
                                 "eglMakeCurrent"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        printf("%s: %s, ", names[i], describe(RTLD_DEFAULT, names[i]));
        printf("%s, %s\n", describe(RTLD_NEXT, names[i]),
               dlsym(RTLD_NEXT, names[i]) ? "next" : "none");
    }
    if (glClear)
        glClear(0);
    if (glXGetProcAddressARB && glXGetProcAddressARB("glClear"))
        puts("It has OpenGL.");
    return 0;
}

#endif
