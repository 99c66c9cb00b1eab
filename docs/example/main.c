#include "config.h"

struct server {
	struct config config;
	unsigned busy : 1;
} server = {.config.port = 80};

int main(void)
{
	return trace(server.busy);
}
