/* What works on a machine, and the remedy for what does not. Main thread. */
#pragma once

#include "engine/remote/machine.h"

#include <adwaita.h>

#define DRT_TYPE_DOCTOR_DIALOG (drt_doctor_dialog_get_type())
G_DECLARE_FINAL_TYPE(DrtDoctorDialog, drt_doctor_dialog, DRT, DOCTOR_DIALOG, AdwWindow)

/* NULL is this machine. */
void drt_doctor_dialog_present(GtkWidget *parent, DrtMachine *machine);
