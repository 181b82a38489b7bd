#include "engine/record/error.h"

G_DEFINE_QUARK(drt - record - error, drt_record_error)
