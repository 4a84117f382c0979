#pragma once
#include "../core/gear.h"
#ifdef TRACE
#include "../core/trace.h"
#endif
Gear wheel();
