/* Chooses the machine on which programs are listed, launched and attached to.
 *
 * Signals:
 *   "changed" (void)
 *
 * Main thread. */
#pragma once

#include "engine/remote/machine.h"

#include <adwaita.h>

#define DRT_TYPE_MACHINE_BUTTON (drt_machine_button_get_type())
G_DECLARE_FINAL_TYPE(DrtMachineButton, drt_machine_button, DRT, MACHINE_BUTTON, AdwBin)

/* NULL is this machine. */
DrtMachine *drt_machine_button_get(DrtMachineButton *self);
