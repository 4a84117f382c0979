/** @file
 *  @brief Glaze helpers.
 */
#pragma once
#include "kiln/limits.h"
#include <string>
