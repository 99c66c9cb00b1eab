/* A program that crashes, for the README's core dump. */
#include <stdlib.h>

struct request {
	enum { GET, PUT } method;
	struct {
		unsigned short port;
		unsigned is_local : 1;
	} peer;
	char path[8];
} * request;

int main(void)
{
	request = &(struct request){PUT, {8080, 1}, "/upload"};
	abort();
}
