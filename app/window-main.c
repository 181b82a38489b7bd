/* The window's program, which `drawtime` executes. */
#include "app/backends.h"
#include "ui/application.h"

int main(int argc, char **argv)
{
    drt_app_init(argv);
    return drt_ui_main(argc, argv);
}
