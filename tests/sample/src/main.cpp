/** @file
 *  @brief Fires a kiln.
 */
#include "kiln/Kiln.h"
#include "kiln/Oven.h"
#include <cstdio>
