/** @file
 *  @brief Reads the temperature.
 */
#pragma once
#include "units.h"
#include <sys/types.h>
#if 0
#include "kiln/Schedule.h"
#endif
#include "kiln/raw_io.h"
