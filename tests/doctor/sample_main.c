#include <stdio.h>

/* Leaves a trace, so that a test can show that it was never run. */
int main(void) { return fopen("was-run", "w") == NULL; }
