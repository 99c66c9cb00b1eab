enum mode { OFF = -1, ON = 1 };
typedef struct node {
	struct node *next;
	const char *name;
	unsigned busy : 3;
	enum mode mode;
	short grid[2][3];
	union {
		long number;
		double ratio;
	};
} node_t;
struct config {
	int port;
} config;
node_t root;

int visit(node_t *node, int (*step)(void *, ...))
{
	return step(node);
}
