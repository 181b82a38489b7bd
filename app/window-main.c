/* The window's program, which `drawtime` executes. */
#include "app/backends.h"
#include "ui/application.h"

int main(int argc, char **argv)
{
    drt_backends_set(&drt_app_backends);
    return drt_ui_main(argc, argv);
}
