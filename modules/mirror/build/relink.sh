# shellcheck shell=sh disable=SC2154
# Sourced by the builders of every kind of tree. The derivation sets $out and $programs.

# Drop what no program reads, and the programs that were not asked for.
prune() {
  for folder in include man mysql-test share/doc share/info share/locale share/man lib/x86_64-linux-gnu/gconv; do
    rm -rf "${out:?}/$folder"
  done
  find "$out" -name '*.a' -exec rm {} +
  [ -n "$programs" ] || return 0
  for program in "$out"/bin/* "$out"/sbin/*; do
    case " $programs " in
      *" ${program##*/} "*) ;;
      *) rm -rf "$program" ;;
    esac
  done
}

# relink_programs LOADER LIBRARY_PATH FILE... An RPATH, unlike a RUNPATH, also serves the libraries and plugins that a program loads,
# and without default directories a missing library is an error instead of a silent loan from the host.
relink_programs() {
  new_loader=$1 new_path=$2
  shift 2
  for program; do
    if [ ! -L "$program" ] && patchelf --print-interpreter "$program" >/dev/null 2>&1; then
      chmod u+w "$program"
      patchelf --set-interpreter "$new_loader" "$program"
      patchelf --force-rpath --set-rpath "$new_path" --no-default-lib "$program"
      "$new_loader" --list "$program" >/dev/null
    fi
  done
}

relink() { relink_programs "$1" "$2" "$out"/bin/* "$out"/sbin/*; }
