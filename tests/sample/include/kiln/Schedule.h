/** @file
 *  @brief A firing schedule.
 */
#pragma once
#include "kiln/Step.h"
#include <vector>
#include "kiln/units.h"
