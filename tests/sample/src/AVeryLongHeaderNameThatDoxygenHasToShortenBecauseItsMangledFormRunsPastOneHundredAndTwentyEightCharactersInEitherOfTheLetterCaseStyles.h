/** @file
 *  @brief A long name.
 */
#pragma once
#include "kiln/units.h"
