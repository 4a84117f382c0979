/** @file
 *  @brief Enamel.
 */
#pragma once
#include "kiln/limits.h"
