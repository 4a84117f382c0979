#include "api/wheel.h"
int main(void) { return wheel().teeth; }
