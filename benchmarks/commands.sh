# What the lattice and spectral benchmarks share. They take [gpu|cpu] [PATTERN], and run the cases
# whose names match. KEEL names the program, if not build/bin/keel. PROFILE names a file that takes
# each swept case's kernels.
set -euo pipefail
keel=$(realpath "${KEEL:-$(dirname "$0")/../../build/bin/keel}")
device=${1:-gpu}
pattern=${2:-.}
profile=$(realpath "${PROFILE:-/dev/null}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
launcher=()

run() { "${launcher[@]}" "$keel" "$@" --device "$device" --share-gpu; }
value() { sed -n "s/^  \"$1\": \([^,]*\),\?$/\1/p" summary.json; }
since() { awk -v start="$1" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'; }

kernels_heading() { printf '\n%-30s %10s %7s  %s\n' case kernels/s share 'slowest kernel: of the time, share'; }

# kernels NAME ARGUMENT...: the time in a command's kernels, and their share of the copy bandwidth.
kernels() {
  [[ $1 =~ $pattern ]] || return 0
  run "${@:2}" --profile >profile.txt
  { echo "== $1" && cut -c 1-170 profile.txt; } >>"$profile"
  sed '1,/ of copy  kernel/d; /^The first rank/d' profile.txt | tr -d % | awk -v name="$1" '
    NF { seconds += $1; share += $2 * $6 / 100 }
    NR == 1 { kernel = $7; gsub(/[a-z]+::|,$/, "", kernel) }
    NR == 1 { slowest = sprintf("%.36s: %.0f%%, %.0f%%", kernel, $2, $6) }
    END { printf "%-30s %10.4f %6.0f%%  %s\n", name, seconds, share, slowest }'
}

files_heading() { printf '\n%-30s %10s %8s %8s\n' case MB s 'dd/s'; }

# file NAME IN OUT ARGUMENT...: a whole command's time, against that of dd reading IN and copying OUT.
file() {
  [[ $1 =~ $pattern ]] || return 0
  local start=$EPOCHREALTIME
  run "${@:4}" >/dev/null
  local seconds
  seconds=$(since "$start")
  start=$EPOCHREALTIME
  dd if="$2" of=/dev/null bs=4M status=none
  dd if="$3" of=copy bs=4M conv=fsync status=none
  printf '%-30s %10.0f %8.2f %8.2f\n' "$1" "$(du -cbL "$2" "$3" | awk 'END { print $1 / 1e6 }')" \
    "$seconds" "$(since "$start")"
  rm copy
}
