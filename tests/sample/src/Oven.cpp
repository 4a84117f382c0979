/** @file
 *  @brief The oven.
 */
#include "kiln/Oven.h"
#include "AVeryLongHeaderNameThatDoxygenHasToShortenBecauseItsMangledFormRunsPastOneHundredAndTwentyEightCharactersInEitherOfTheLetterCaseStyles.h"
#include <string>
