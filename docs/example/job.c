/* A struct with holes, for the manual's picture. */
struct job {
	char state;
	long id;
	unsigned kind : 5;
	const char *name;
	short retries;
	double due;
	char label[20];
	long owner;
	_Bool is_done;
} job;
