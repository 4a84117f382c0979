/** @file
 *  @brief Heats <b>pots</b> & "tiles".
 */
#pragma once
#include <vector>
#include "kiln/Sensor.h"
#include "kiln/units.h"
#include "kiln/clay/util.h"

/// An oven.
class Oven {};
