#!/usr/bin/env bash
# Prints the licences and notices of all that is linked into the plugin, which must travel with a binary.
set -euo pipefail
cd "$(dirname "$0")/.."

modules=$(for os in linux darwin windows; do
  GOOS=$os go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/kubectl-nodefit
done | sort -u)

# Some packagings of Go keep its licence elsewhere; the one that the release workflow installs has it here.
if [[ -f $(go env GOROOT)/LICENSE ]]; then
  modules+=$'\n'"go $(go env GOROOT)"
fi

shopt -s nullglob nocaseglob
while read -r module dir; do
  files=("$dir"/licen[cs]e* "$dir"/copying* "$dir"/notice*)
  if ((${#files[@]} == 0)); then
    echo "$module has no licence file" >&2
    exit 1
  fi
  printf '==== %s\n\n' "$module"
  cat "${files[@]}"
  echo
done <<<"$modules"
