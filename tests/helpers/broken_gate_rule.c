/* Stands in for the ABI gate's rule for enums, as if nobody had written one. */
#include "inspect/abi/judge.h"

void judge_enum(struct judge *judge, subject_id id)
{
	(void)judge;
	(void)id;
}
