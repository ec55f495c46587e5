#!/usr/bin/env bash
# collect.sh FOLDER PROGRAM...: makes FOLDER the root of an image that can run these programs, on Debian.
set -euo pipefail

folder=$1
shift
mkdir -p "$folder"/{etc,usr/bin,var/lib/dpkg/status.d}
cp --dereference "$@" "$folder/usr/bin"

needs=$(for program in "$@"; do ldd "$program" 2>/dev/null || true; done)
if grep 'not found' <<<"$needs" >&2; then exit 1; fi
mapfile -t libraries < <(grep -o '/[^ ]*' <<<"$needs" | sort -u)
((${#libraries[@]} == 0)) || cp --dereference --parents "${libraries[@]}" "$folder"

# Licences, and the records that vulnerability scanners read. dpkg may know a file with or without /usr.
owners=$(realpath "$@" "${libraries[@]}" | sed 'p; s|^/usr||' | xargs dpkg-query --search 2>/dev/null || true)
sed '/^diversion/d; /^$/d; s/ .*//' <<<"$owners" | sort -u | while read -r package; do
  dpkg-query --status "${package%:}" >"$folder/var/lib/dpkg/status.d/${package%%:*}"
  install -D --mode 644 "/usr/share/doc/${package%%:*}/copyright" -t "$folder/usr/share/doc/${package%%:*}"
done
cp --dereference /etc/os-release "$folder/etc"

echo 'reckon:x:65532:65532::/:/bin/false' >"$folder/etc/passwd"
echo 'reckon:x:65532:' >"$folder/etc/group"
echo 'hosts: files dns' >"$folder/etc/nsswitch.conf"
chmod -R a+rX "$folder"
