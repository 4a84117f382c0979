/** @file
 *  @brief Everything a client needs.
 */
#pragma once
#include "kiln/Oven.h"
#include "kiln/Schedule.h"
#include "kiln/glaze/util.h"
#include "kiln/Core"
