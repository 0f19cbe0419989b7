# shellcheck shell=bash disable=SC2034,SC2154
# Works out what a nix command line refers to. Sourced by nix-mirror, which sets $scripts.

# How many values follow an option of nix.
values_of() {
  case $1 in
    --arg | --argstr | --option | --override-flake | --override-input | --redirect) values=2 ;;
    -[Ifjot] | --apply | --builders | --cores | --eval-store | --expr | --extra-* | --file | --from | --include | \
      --inputs-from | --keep | --log-format | --max-jobs | --name | --out-link | --profile | --system | --template | \
      --timeout | --to | --unset | --write-to) values=1 ;;
    *) values=0 ;;
  esac
}

# Sets: store; arguments (all but --store), split after the verb into before and after; verb; targets; flake (the
# first target's, or empty if the call evaluates none); evaluation (options that change what it yields); rebuild.
read_call() {
  local values words=() split=0 standalone=
  store='' arguments=() evaluation=() rebuild='' flake=''
  while (($#)); do
    values_of "$1"
    case $1 in
      -- | -c | --command) break ;;
      --store)
        (($# > 1)) || fail "--store needs a folder"
        store=$2
        shift 2
        continue
        ;;
      --rebuild) rebuild=yes ;;
      --impure) evaluation+=("$1") ;;
      --expr | --file | -f | --help | --all) standalone=yes ;;
      -*) ;;
      *)
        words+=("$1")
        [[ ${#words[@]} != 1 && ! ${words[*]} =~ ^(flake|profile|store|derivation)\ [a-z-]+$ ]] ||
          split=$((${#arguments[@]} + 1))
        ;;
    esac
    arguments+=("${@:1:values+1}")
    shift $((values < $# ? values + 1 : $#))
  done
  arguments+=("$@")
  before=("${arguments[@]:0:split}") after=("${arguments[@]:split}")

  case ${words[0]:-} in
    flake | profile | store | derivation) verb=${words[*]:0:2} targets=("${words[@]:2}") ;;
    *) verb=${words[0]:-} targets=("${words[@]:1}") ;;
  esac
  case $verb in
    "flake lock" | "flake update") fail "\`$verb\` would lock the flake to this machine's folders" \
      "Use plain \`nix $verb\` for nixpkgs, and \`nix-mirror refresh\` for the mirror package set." ;;
    run) targets=("${targets[0]:-.}") ;;
    build | shell | develop | print-dev-env | eval | copy | log | path-info | why-depends | show-derivation | \
      "derivation show" | "profile install" | "profile add" | "flake check" | "flake show" | "flake metadata" | \
      "flake archive")
      ((${#targets[@]})) || targets=(.)
      ;;
    *) return 0 ;;
  esac
  [[ -z $standalone ]] || return 0
  local target
  for target in "${targets[@]}"; do
    # A store path, or a link to one, is built already.
    [[ $target != *"#"* && ! -e $target/flake.nix && $(realpath -qm -- "$target") == /nix/store/* ]] ||
      flake=${flake:-${target%%#*}}
  done
}

# The folder with the flake's flake.nix, or nothing if Nix is to report that there is none.
flake_folder() {
  local folder=${flake#path:}
  if [[ $flake == git+* ]]; then
    folder=$(nix flake prefetch --json "$flake" 2>/dev/null | sed -nE 's/.*"storePath": ?"([^"]*)".*/\1/p') || return 0
    [[ ! $flake =~ [?\&]dir=([^\&]*) ]] || folder+=/${BASH_REMATCH[1]}
  fi
  folder=$(realpath -qe -- "$folder") || return 0
  while [[ -n $folder && ! -f $folder/flake.nix ]]; do folder=${folder%/*}; done
  echo "$folder"
}

# Older Nix cannot spell every folder's name in a flake reference.
reference_to() {
  if [[ $1 == *[^a-zA-Z0-9/._-]* ]]; then echo "path:$(nix-store --add "$1")"; else echo "path:$1"; fi
}

inputs_of() {
  FLAKE=$1/flake.nix nix eval --raw --impure \
    --expr 'with builtins; toString (attrNames (import (/. + getEnv "FLAKE")).inputs or { nixpkgs = 0; })'
}

# innobench's own flake is given the mirror set that it holds, since those locks belong to its revision. Another flake
# is given this script's innobench, and its mirror set.
override_inputs() {
  local folder project mirror name names=(nixpkgs) inputs
  folder=$(flake_folder)
  project=$(realpath "$scripts/..")
  overrides=(--no-write-lock-file)
  [[ -z $folder ]] || inputs=$(inputs_of "$folder") || exit 2
  if [[ -d $folder/modules/mirror ]]; then
    project=$folder
    read -ra names <<<"$inputs"
  elif [[ -n $folder ]]; then
    names=()
    [[ " $inputs " != *" nixpkgs "* ]] || names+=(nixpkgs)
    if [[ " $inputs " == *" innobench "* ]]; then
      for name in $(inputs_of "$project"); do names+=("innobench/$name"); done
      overrides+=(--override-input innobench "path:$(own_source)")
    fi
  fi
  mirror=$(reference_to "$project/modules/mirror")
  for name in "${names[@]}"; do
    overrides+=(--override-input "$name" "$mirror")
  done
  if [[ $project != /nix/store/* ]]; then
    INNOBENCH_REVISION=$(git -C "$project" describe --always --dirty --abbrev=40 --exclude='*' 2>/dev/null) || true
    export INNOBENCH_REVISION
  fi
}

# derivations_of INSTALLABLE FUNCTION. Failures stay silent here, since nix reports them in the call itself.
derivations_of() {
  nix eval --raw "${evaluation[@]}" "${overrides[@]}" "$1" 2>/dev/null \
    --apply "value: with builtins; concatStringsSep \"\" (map (path: path + \"\\n\") (($2) value))"
}

needed_derivations() {
  local target source name system=x86_64-linux package='package: [ package.drvPath ]'
  for target in "${targets[@]}"; do
    source=${target%%#*} name=default
    [[ $target != *"#"?* ]] || name=${target#*#}
    case $verb in
      run) derivations_of "$source#apps.$system.$name" 'app: attrNames (getContext app.program)' ||
        derivations_of "$source#$name" "$package" ;;
      develop | print-dev-env) derivations_of "$source#devShells.$system.$name" "$package" ||
        derivations_of "$source#$name" "$package" ;;
      "flake check") [[ " ${arguments[*]} " == *" --no-build "* ]] ||
        derivations_of "$source#checks.$system" 'checks: catAttrs "drvPath" (attrValues checks)' ;;
      build | shell | copy | profile*) [[ " ${arguments[*]} " == *" --dry-run "* ]] ||
        derivations_of "$source#${name%^*}" "$package" ;;
    esac || true
  done
}
