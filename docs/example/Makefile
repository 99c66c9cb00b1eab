prog: main.o libtrace.a
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)
	ctfmerge -o $@ $^

# Converting a library compresses its members' CTF.
libtrace.a: trace.o
	$(AR) rcs $@ $^
	ctfconvert --exclude-from-link $@

%.o: %.c
	$(CC) $(CFLAGS) -g -c -o $@ $<
	ctfconvert --exclude-from-link $@

.DELETE_ON_ERROR:
