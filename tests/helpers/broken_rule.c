/* Stands in for the rules that bind what no address led to, as if a compiler fitted none. */
#include "merge/bind/binder.h"

void bind_by_name(struct binder *binder)
{
	(void)binder;
}
