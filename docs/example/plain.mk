# A build that knows nothing of CTF.
plain: main.c libplain.a
	$(CC) -o $@ main.c -L. -lplain

libplain.a: trace.c
	$(CC) -c -o plain-trace.o trace.c
	$(AR) rcs $@ plain-trace.o
