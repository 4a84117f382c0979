/** @file
 *  @brief Clay helpers.
 */
#pragma once
#include "../units.h"
