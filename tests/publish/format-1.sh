#!/bin/sh
# Makes format-1.tar.xz: sources, and the folders that reportgen 0.1.0 wrote from them.
# Usage: format-1.sh PATH-OF-THAT-REPORTGEN
set -e
archive="$(cd "$(dirname "$0")" && pwd)/format-1.tar.xz"
cd "$(mktemp -d)"
export REPORTGEN_CACHE="$PWD/cache"
all=html,md,json,script,ipynb,pdf

printf 'x,y\n1,2\n2,3\n3,7\n4,8\n5,9\n6,14\n' > points.csv
printf '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>' > dot.svg
printf -- '---\nembed-resources: false\n---\nAardvarks. ![A dot](dot.svg)\n\n::: solution\nZebras.\n:::\n' > lab.md
printf -- '---\ndata: {path: points.csv, sample: 4}\nvariants: {count: 2}\n---\nAardvarks.\n' > hw.md
printf 'title: Course\nchapters: [one.md, two.md]\n' > course.yaml
printf 'Aardvarks.\n' > one.md
printf 'Quaggas.\n' > two.md

"$1" build lab.md --to $all -o plain
"$1" build hw.md --to $all -o variants
"$1" build lab.md hw.md --solutions --to $all -o key
"$1" build course.yaml --to $all -o site
rm -r cache
tar --owner=0 --group=0 --numeric-owner --sort=name -cJf "$archive" -- *
