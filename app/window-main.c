/* The window's program, which `drawtime` executes. */
#include "ui/application.h"

int main(int argc, char **argv)
{
    return drt_ui_main(argc, argv);
}
