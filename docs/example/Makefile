prog: main.o trace.o
	$(CC) $(LDFLAGS) -o $@ $^
	ctfmerge -o $@ $^

%.o: %.c
	$(CC) $(CFLAGS) -g -c -o $@ $<
	ctfconvert --exclude-from-link $@

.DELETE_ON_ERROR:
