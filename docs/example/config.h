#pragma once

struct config {
	char verbose;
#ifdef TRACING
	long traced;
#endif
	int port;
};

int trace(int events);
