struct config {
	long traced;
	int port;
} snapshot;
