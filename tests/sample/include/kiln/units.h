/** @file
 *  @brief Degrees and minutes.
 */
#pragma once
#include <cstdint>
