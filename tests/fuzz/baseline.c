/* The ABI gate's baselines: reading one, judging it, and writing it again. */
#include "tests/fuzz/driver.h"

void fuzz(struct bytes input, uint8_t mode)
{
	(void)input;
	if (mode % 2)
		run(ctfdiff_main, "--abi --json in in");
	else if (run(ctfdiff_main, "--abi --write-baseline=out in") == 0)
		run(ctfdiff_main, "--abi in out");
}
