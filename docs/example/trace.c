#define TRACING /* main.c lacks this, so the two files disagree on struct config */
#include "config.h"

static struct config snapshot;

int trace(int events)
{
	snapshot.traced += events;
	return snapshot.port;
}
