#!/bin/sh
# Has a release write one file of each kind, for test_releases.py to open ever after.
# Usage: make.sh BUILD FOLDER, where BUILD holds that release's programs.
set -eu
cd "$(dirname "$0")"
PATH=$1:$PATH
mkdir "$2"
gcc -g -fdebug-prefix-map="$PWD"=/src -shared -fPIC -nostdlib -o "$2/lib.so" a.c b.c \
	-Wl,--build-id=none,-z,max-page-size=16,-z,noseparate-code,-z,norelro
cd "$2"
for format in gnu freebsd illumos netbsd btf; do
	ctfconvert --format=$format --strip-debug -o $format.so lib.so || echo "no $format"
done
ctfconvert --raw -o gnu.ctf lib.so
ctfconvert --kernel -o kernel.ctfa lib.so
ctfdump --json gnu.so >gnu.json
if [ -f btf.so ]; then
	ctfdiff --abi --write-baseline lib.abi lib.so
	gcc -g -fdebug-prefix-map="${PWD%/*}"=/src -c -o module.o ../b.c
	gcc -g -c -o base.o ../a.c
	btfconvert --btf_encode_detached=base.btf base.o
	btfconvert --btf_encode_detached=split.btf --btf_base=base.btf --btf_features=global_var module.o
	btfconvert -J --btf_base=base.btf --btf_features=distilled_base,global_var module.o
	objcopy --strip-debug module.o distilled.o
	rm base.o module.o
fi
rm lib.so
chmod a-x ./*
